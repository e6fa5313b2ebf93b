"""The engine that plays any game: the referee, packs, the house bots and the review."""
