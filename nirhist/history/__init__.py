"""The crawl, and queries over what it stored."""
