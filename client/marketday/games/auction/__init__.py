"""The Auction, as players see and hear it."""
