"""Compare models on identifying the products on receipts."""
