"""Telling a key meant for this prompt from one left over from the last."""

from math import inf

_REACTION = 0.3
"""Nobody reads a new prompt and answers it sooner."""
_FIRST_REPEAT = 0.75
"""A held key starts to repeat within this time, on every common system."""
_REPEAT = 0.15
"""From then on it repeats faster than this."""


class KeyGuard:
    """A terminal does not say that a key is held, so the times of the presses have to tell.

    Moving the highlight proves that the player is awake, and nothing is held back after it.
    """

    def __init__(self) -> None:
        self.aimed = False
        self._offered = self._moved = self._pressed = self._pressed_before = -inf

    def offered(self, time: float) -> None:
        self._offered = time

    def pressed(self, time: float) -> None:
        """Note every key and click, those between prompts too."""
        self._pressed_before, self._pressed = self._pressed, time

    def moved(self) -> None:
        """Note that the latest press made a move."""
        self._moved, self.aimed = self._pressed, False

    def may_choose(self) -> bool:
        """Return whether the latest press may take one of several moves."""
        return self.aimed or self._pressed - self._moved >= _REACTION

    def may_spend(self) -> bool:
        return self.aimed or (
            self._pressed - self._offered >= _REACTION
            and self._pressed - self._moved >= _FIRST_REPEAT
            and self._pressed - self._pressed_before >= _REPEAT
        )
