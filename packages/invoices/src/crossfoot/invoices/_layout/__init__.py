"""Where things stand on a page, and what kind of document it is."""
