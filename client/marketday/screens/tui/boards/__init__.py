"""The board of any game. Drawing is pure: a scene goes in, and cells come out."""
