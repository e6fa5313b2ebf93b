"""The authority on every game: rules, tables, journal and house bots. None of it is public API."""

__all__: list[str] = []
