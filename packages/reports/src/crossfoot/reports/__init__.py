"""Versioned evaluation reports as JSON, text, Markdown and HTML."""
