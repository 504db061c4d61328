"""Product search through Brave, SearXNG or a local catalogue."""
