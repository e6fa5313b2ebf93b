"""Matches between bots, without a network.

planning   from a command's arguments to a match; names tells its bots apart
match      what is to be played, game by game, and what is reported of each
play       playing those games, in which a bot may forfeit
pool       worker processes on this machine
cluster    the same on Dask's machines; bundle, the files that are sent there
summary    a match's result
compare    a sequential test of whether one bot is better than another
"""
