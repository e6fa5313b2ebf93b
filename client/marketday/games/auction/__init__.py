"""The Auction, for every screen."""
