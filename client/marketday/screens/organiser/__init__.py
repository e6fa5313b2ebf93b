"""The organiser's end of a tournament, in English: a full screen, or lines of text."""
