"""A folder for each game: its words, description, lesson, skins and training features."""
