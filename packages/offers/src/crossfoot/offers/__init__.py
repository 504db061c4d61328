"""Extract the items in a supplier's message."""
