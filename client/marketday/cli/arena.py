"""`marketday arena`."""


def arena() -> None:
    """Play a match between bots, without a network."""
