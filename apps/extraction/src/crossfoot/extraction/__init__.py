"""Evaluate the extraction of supplier offers and invoice fields."""
