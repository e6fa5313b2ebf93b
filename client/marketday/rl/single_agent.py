"""A game as a Gymnasium environment, with one agent among bots."""

from collections.abc import Mapping, Sequence
from os import PathLike
from random import Random
from typing import Any

import numpy as np
from gymnasium import Env, spaces
from numpy.typing import NDArray

from marketday.rl.encoding import action_number
from marketday.rl.table import RENDER_MODES, TrainingTable
from marketday_protocol.errors import MarketDayError
from marketday_protocol.model import Scalar
from marketday_server.arena.runners.specs import BotArgument

Features = NDArray[np.float32]


def gym_env(
    game: str,
    opponents: Sequence[BotArgument] = ("steady", "steady", "steady"),
    *,
    seat: int | None = None,
    options: Mapping[str, Scalar] | None = None,
    pack: str | PathLike[str] | None = None,
    skip_forced: bool = False,
    render_mode: str | None = None,
) -> "SingleAgentEnv":
    """An environment in which the agent plays `opponents`, who sit clockwise from it.

    Without `seat`, the agent moves on a seat with each game. Raises MarketDayError.
    """
    seats = len(opponents) + 1
    table = TrainingTable(game, seats, opponents, options, pack, skip_forced, render_mode)
    if seat is not None and seat not in range(seats):
        raise MarketDayError(f"Set seat to a number from 0 to {seats - 1}, or to None to rotate.")
    return SingleAgentEnv(table, seat, render_mode)


class SingleAgentEnv(Env[Features, Any]):
    metadata = {"render_modes": list(RENDER_MODES), "render_fps": 1}  # noqa: RUF012

    def __init__(self, table: TrainingTable, seat: int | None, render_mode: str | None) -> None:
        self.render_mode = render_mode
        self.observation_space = spaces.Box(0, 1, (len(table.encoding.feature_names),), np.float32)
        self.action_space = spaces.Discrete(len(table.encoding.actions))
        self._table = table
        self._rotates = seat is None
        self._seat = -1 if seat is None else seat

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Features, dict[str, Any]]:
        super().reset(seed=seed)
        if self._rotates:
            self._seat = (self._seat + 1 if seed is None else seed) % self._table.seats
        self._table.deal(Random(self.np_random.bytes(16)), first_opponent=self._seat + 1)
        return self._observe()

    def step(self, action: object) -> tuple[Features, float, bool, bool, dict[str, Any]]:
        """Play an action. A number outside the mask forfeits: the game ends with no reward.

        Raises MarketDayError, and changes nothing, if the action is not one whole number.
        """
        table = self._table
        if table.result is None:
            number, mask = action_number(action), self.action_masks()
            if not (0 <= number < len(mask) and mask[number]):
                features, info = self._observe()
                return features, 0.0, True, False, info | {"forfeited": True}
            table.step(number)
        features, info = self._observe()
        return features, table.reward(self._seat), *table.ending(), info

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions are legal now."""
        return self._table.encoding.mask(self._table.legal(self._seat)).astype(bool)

    def render(self) -> Any:
        return self._table.render()

    def close(self) -> None:
        self._table.close()

    def _observe(self) -> tuple[Features, dict[str, Any]]:
        seen, result = self._table.observe(self._seat), self._table.result
        info: dict[str, Any] = {"seat": self._seat, "action_mask": seen["action_mask"]}
        if result:
            info["total"] = result.totals[self._seat]
        return seen["observation"], info
