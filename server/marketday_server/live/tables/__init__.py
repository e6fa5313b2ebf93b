"""Tables and the lobby. They take typed requests and send typed notices, and know no sockets."""
