"""What the `invoices`, `read` and `record` commands share."""
