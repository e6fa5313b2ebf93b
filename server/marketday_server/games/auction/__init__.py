"""The Auction: its rules, default pack, house bots and analysis."""
