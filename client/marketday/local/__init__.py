"""Where the client and the server meet in one process."""
