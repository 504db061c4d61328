"""What bookkeeping adds to one page: e-invoices, bundles of invoices, and duplicates."""
