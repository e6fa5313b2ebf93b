"""The room: the people who use this server, and the places that they can go to."""
