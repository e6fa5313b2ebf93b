"""The screen between a tournament's games."""
