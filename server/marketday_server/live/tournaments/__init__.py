"""Live tournaments, played at the lobby's tables."""
