"""The receipts suite."""
