"""Live tournaments, played at the lobby's tables. Imports run down this list.

dispatch     routes a client's requests here, or on to the tables
directory    all of a server's tournaments: opening, finding, restoring and unloading
tournament   one tournament: its members, its phases and the organiser's controls
featured     what its watchers are shown, live or as a replay
games        its games: starting tables, forfeits and results
ranking      the standings, the champion and a drawn final
attendance   who is there to be seated, and what counts as an outage
"""
