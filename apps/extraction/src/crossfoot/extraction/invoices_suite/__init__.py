"""The invoices evaluation: its cases, its policy and its tables."""
