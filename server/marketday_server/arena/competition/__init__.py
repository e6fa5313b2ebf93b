"""The parts that the arena and the live tournament share. An entrant is an index into the names."""
