"""A user's bot at a live table."""
