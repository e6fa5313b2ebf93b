"""The Pet Shop, for every screen."""
