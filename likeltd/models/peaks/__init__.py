"""The gamma model of peak heights."""
