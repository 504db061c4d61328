"""Words, amounts and dates, read from a line of text alone."""
