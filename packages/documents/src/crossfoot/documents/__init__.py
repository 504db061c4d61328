"""Text, OCR and page images from receipts and invoices."""
