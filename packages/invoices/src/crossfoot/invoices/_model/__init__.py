"""A model as the second witness."""
