"""Running users' bots: in the arena, at a live table, and again at a recorded move."""
