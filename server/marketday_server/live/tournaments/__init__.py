"""Live tournaments, played at the lobby's tables. Imports run down this list.

directory    all of a server's tournaments: finding them, and routing requests to them
tournament   one tournament: its members, its phases, its standings and the organiser's controls
featured     what its watchers are shown, live or as a replay
games        its games: starting tables, forfeits and results
attendance   who is there to be seated, and what counts as an outage
"""
