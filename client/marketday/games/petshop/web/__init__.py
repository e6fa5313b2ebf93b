"""The Pet Shop on a page."""
