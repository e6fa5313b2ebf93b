"""The plain client: lines of text, for screen readers, pipes and simple terminals.

arrival     finds a table and takes a place at it
sitting     runs the stay: news goes to the narrator, and typed lines to the commands
place       what the player has been told so far, which all of them share
console     lines in and out, and `terminal` where they are being typed
"""
