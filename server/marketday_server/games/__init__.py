"""A folder for each game: its rules, default pack, house bots and analysis."""
