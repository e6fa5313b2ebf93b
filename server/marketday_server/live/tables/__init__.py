"""Tables and the lobby. They take typed requests and send typed notices, and know no sockets.

Each line imports only those below it:

dispatch    checks each request and carries it out
joining     the requests that bring a client to a table
lobby       finds, restores and unloads tables
scripted    a table that plays a lesson or a finished game from a script
table       one table, which stores and announces each change to itself
live_game   a table's game, with its updates
resources   what all tables share: journal, outbox, timers, house bots and limits
"""
