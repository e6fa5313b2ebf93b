"""The shell of sockets round the tables."""
