"""Identify the product behind a receipt line."""
