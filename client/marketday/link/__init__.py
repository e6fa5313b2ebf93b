"""The client's side of the wire: finding a server, and holding a place at one of its tables."""
