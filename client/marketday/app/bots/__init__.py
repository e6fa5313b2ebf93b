"""A user's bot at a live table.

series      taking a seat, for one game after another
tournament  the same for a tournament's games
player      playing one game in it; notes, putting the bot's notes in its record
threaded    the bot's blocking calls, kept off the event loop
"""
