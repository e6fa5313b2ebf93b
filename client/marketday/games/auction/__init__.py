"""The Auction: its words, description, lesson, skins and training features."""
