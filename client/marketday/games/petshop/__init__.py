"""The Pet Shop, as players see and hear it."""
