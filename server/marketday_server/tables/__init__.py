"""Tables and the lobby. They take typed requests and post typed notices, and know no sockets."""
