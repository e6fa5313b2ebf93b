"""The sockets, and everything else between a client and the tables."""
