"""The total, and its split into net and tax."""
