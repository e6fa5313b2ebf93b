"""The Pet Shop: its rules, default pack, house bots and analysis."""
