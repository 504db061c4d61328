"""The receipts evaluation: its cases, its policy and its tables."""
