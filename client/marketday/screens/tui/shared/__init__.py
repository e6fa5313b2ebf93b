"""Parts that several screens use, and that know of games and tables."""
