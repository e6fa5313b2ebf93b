"""A game as a PettingZoo environment in which agents take turns."""

from collections.abc import Mapping, Sequence
from os import PathLike
from random import Random
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from marketday.rl.encoding import Observation
from marketday.rl.table import RENDER_MODES, TrainingTable
from marketday_protocol.errors import MarketDayError
from marketday_protocol.model import Scalar
from marketday_server.arena.runners.specs import BotArgument


def env(
    game: str,
    *,
    seats: int = 4,
    opponents: Sequence[BotArgument] = (),
    options: Mapping[str, Scalar] | None = None,
    pack: str | PathLike[str] | None = None,
    skip_forced: bool = False,
    render_mode: str | None = None,
) -> AECEnv:
    """An environment whose agents are player_0, player_1 and so on, by seat.

    The bots in `opponents` take the last seats, and are not agents. `options` are house rules,
    and `pack` is a pack's file. Raises MarketDayError.
    """
    table = TrainingTable(game, seats, opponents, options, pack, skip_forced, render_mode)
    return _MultiAgentEnv(table, seats - len(opponents), render_mode)


class _MultiAgentEnv(AECEnv):  # type: ignore[misc]
    def __init__(self, table: TrainingTable, agents: int, render_mode: str | None) -> None:
        super().__init__()
        self.metadata = {
            "name": f"marketday_{table.pack.tag.name}_v1",
            "render_modes": list(RENDER_MODES),
            "is_parallelizable": False,
        }
        self.render_mode = render_mode
        self.possible_agents = table.names[:agents]
        self._table = table
        self._rng = Random()
        features, actions = len(table.encoding.feature_names), len(table.encoding.actions)
        self.action_spaces = {agent: spaces.Discrete(actions) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, 1, (features,), np.float32),
                action_mask=spaces.Box(0, 1, (actions,), np.int8),
            )
            for agent in self.possible_agents
        }
        self.reset()

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._rng = Random(int(seed))
        self._table.deal(self._rng, first_opponent=len(self.possible_agents))
        self.agents = list(self.possible_agents)
        self.agent_selection = self.agents[0]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._select_agent_or_end()

    def observe(self, agent: str) -> Observation:
        return self._table.observe(self._table.names.index(agent))

    def step(self, action: object) -> None:
        """Raises MarketDayError for an illegal action, and then nothing has changed."""
        if not self.agents:
            raise MarketDayError("The game is over: call reset().")
        if self._table.result:
            self._was_dead_step(action)
        else:
            self._table.step(action)
            self._select_agent_or_end()

    def render(self) -> str | None:
        return self._table.render()

    def close(self) -> None:
        self._table.close()

    def _select_agent_or_end(self) -> None:
        table = self._table
        if table.result is None:
            self.agent_selection = table.names[table.to_move]
            return
        for seat, agent in enumerate(self.agents):
            self.rewards[agent] = table.reward(seat)
            self.terminations[agent], self.truncations[agent] = table.ending()
            self.infos[agent] = {"total": table.result.totals[seat]}
        self._accumulate_rewards()
