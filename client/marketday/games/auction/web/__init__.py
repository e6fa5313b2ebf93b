"""The Auction on a page."""
