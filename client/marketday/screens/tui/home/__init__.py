"""The home screen, and the forms that open from it."""
