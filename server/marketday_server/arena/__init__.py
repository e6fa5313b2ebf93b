"""Matches between bots, without a network.

match      what is to be played, game by game
play       one game, in which a bot may forfeit
worker     the process in which bots run, and slate, what outlives it
pool       workers on this machine; cluster and parcel, on Dask's machines
standings  win rates, intervals and ratings
"""
