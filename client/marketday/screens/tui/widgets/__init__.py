"""General widgets, themes and terminal handling. They know nothing of the games."""
