"""The screen after a game."""
