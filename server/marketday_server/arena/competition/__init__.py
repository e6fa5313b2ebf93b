"""What the arena and the live tournament share. An entrant is its place in a list of names."""
