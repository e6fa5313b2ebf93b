"""The commands and hosting: the part of the client that imports the server."""
