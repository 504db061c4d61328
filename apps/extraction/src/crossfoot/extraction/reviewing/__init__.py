"""The review page for offers and invoices."""
