"""Tables and the lobby. They take typed requests and send typed notices, and know no sockets.

Each group imports only those below it:

dispatch, slow_requests     route each request, and do its slow part beforehand
joining, rematch, seat_changes, host_requests, player_requests
                            check a request, and then change a table
lobby                       finds, restores and unloads tables
scripted                    a table that plays a lesson or a finished game from a script
table                       one table, which stores and announces each change to itself
live_game                   a table's game, with its pacer, clock, updates and transcript
resources                   what all tables share: journal, outbox, timers, bots and limits
"""
