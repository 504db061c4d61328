"""The review page for receipt lines, of a run or of a folder."""
