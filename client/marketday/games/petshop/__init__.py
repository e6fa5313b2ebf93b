"""The Pet Shop: its words, description, lesson, skins and training features."""
