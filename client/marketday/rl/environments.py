"""A game as a PettingZoo environment for agents in turn, and as a Gymnasium one for one agent."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from gymnasium import Env, spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv

from marketday.rl.encoding import Observation, action_number, encoding
from marketday_protocol.bot_runner import BotFailure, BotRunner
from marketday_protocol.errors import MarketDayError
from marketday_protocol.games import named_game
from marketday_protocol.model import Event, GameOver, Move, Scalar
from marketday_protocol.record import Turn
from marketday_server.arena.runners.runner import open_runner
from marketday_server.arena.runners.specs import BotArgument
from marketday_server.arena.runners.submissions import one_bot
from marketday_server.engine.referee import Referee, checked_pack, deal_offline

RENDER_MODES = ("ansi", "human")
_TIME_LIMIT = 60
"""An opponent in a process has this many seconds a move, so that one which hangs is named."""
Features = NDArray[np.float32]


class TrainingTable:
    """A table that can be pickled and copied. Call `deal` first. Raises MarketDayError."""

    def __init__(
        self,
        game: str | PathLike[str],
        seats: int,
        opponents: Sequence[BotArgument],
        options: Mapping[str, Scalar] | None,
        pack: str | PathLike[str] | None,
        skip_forced: bool,
        render_mode: str | None,
    ) -> None:
        if isinstance(opponents, str):
            raise MarketDayError(f'Give opponents as a list, as in ["{opponents}"].')
        game, self._options = named_game(game).name, dict(options or {})
        self.pack = checked_pack(game, seats, self._options, None if pack is None else Path(pack))
        if len(opponents) >= seats:
            raise MarketDayError(f"Give opponents as a list of at most {seats - 1} bots.")
        if render_mode not in (None, *RENDER_MODES):
            raise MarketDayError(
                f'Set render_mode to "ansi", "human" or None, not {render_mode!r}.'
            )
        self.seats = seats
        self.names = [f"player_{seat}" for seat in range(seats)]
        self.encoding = encoding(self.pack)
        self.render_mode = render_mode
        self._skip_forced = skip_forced
        self._bots = [
            (spec.name, open_runner(spec, _TIME_LIMIT)) for spec in map(one_bot, opponents)
        ]
        self._opponents: dict[int, tuple[str, BotRunner]] = {}
        self._referee: Referee | None = None
        self._events: list[Event] = []
        self._narrowed: list[Move] = []
        """The moves that the agent's last action stood for, if it must choose among them."""

    def __getstate__(self) -> dict[str, Any]:
        """Put the game's record in place of its referee, whose rules cannot be pickled."""
        return vars(self) | {"_referee": self._referee and self._referee.record()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if record := state["_referee"]:
            self._referee = Referee(record.terms, record.proof)
            for turn in record.turns():
                self._referee.play(turn)

    @property
    def referee(self) -> Referee:
        if self._referee is None:
            raise MarketDayError("No game has been dealt: call reset().")
        return self._referee

    @property
    def to_move(self) -> int:
        """Return the seat of the agent that is next. The game must not be over."""
        return self.referee.public.to_move[0]

    @property
    def result(self) -> GameOver | None:
        return self.referee.public.result

    def deal(self, rng: Random, first_opponent: int) -> None:
        """Start a game, with the opponents clockwise from `first_opponent`."""
        game, secret = self.pack.tag.name, rng.randbytes(16).hex()
        self._referee = deal_offline(game, self.names, secret, self._options, self.pack)
        self._events, self._narrowed = list(self._referee.events()), []
        self._opponents = {
            seat % self.seats: bot for seat, bot in enumerate(self._bots, first_opponent)
        }
        for seat, (_, runner) in self._opponents.items():
            runner.load()
            runner.new_game(game, f"{secret} bot {seat}")
        self._play_until_an_agent_must_choose()

    def observe(self, seat: int) -> Observation:
        """Return a seat's observation. Its mask is all zeros unless it is that seat's turn."""
        legal = self.legal(seat)
        return self.encoding.observe(self.referee.view(seat), self._events, legal)

    def legal(self, seat: int) -> list[Move]:
        is_due = not self.result and seat == self.to_move
        return self._narrowed or self.referee.legal(seat) if is_due else []

    def step(self, action: object) -> None:
        """Play an action. Raises MarketDayError for an illegal one, and changes nothing."""
        self._narrowed = self.encoding.moves(action, self.legal(self.to_move))
        if len(self._narrowed) == 1:
            self._play(self.to_move, self._narrowed.pop())
            self._play_until_an_agent_must_choose()
        if self.render_mode == "human":
            self.render()

    def reward(self, seat: int) -> float:
        winners = self.result.winners if self.result else ()
        return 1 / len(winners) if seat in winners else 0.0

    def ending(self) -> tuple[bool, bool]:
        """Return `terminated` and `truncated`. A game that nobody won was cut off at its cap."""
        result = self.result
        return (bool(result.winners), not result.winners) if result else (False, False)

    def render(self) -> str | None:
        text = repr(self.referee.public)
        if self.render_mode == "human":
            print(text)
        return text if self.render_mode == "ansi" else None

    def close(self) -> None:
        for _, runner in self._bots:
            runner.close()

    def _play(self, seat: int, move: Move) -> None:
        self._events += self.referee.play(Turn(seat, move))

    def _play_until_an_agent_must_choose(self) -> None:
        referee, name = self.referee, ""
        try:
            while referee.public.result is None:
                seat = self.to_move
                prompt = referee.prompt(seat)
                assert prompt is not None
                if seat in self._opponents:
                    name, runner = self._opponents[seat]
                    self._play(seat, runner.decide(self._events, referee.view(seat), prompt).move)
                elif self._skip_forced and len(legal := prompt.moves()) == 1:
                    self._play(seat, legal[0])
                else:
                    return
            for name, runner in self._opponents.values():  # noqa: B007 - for the error below
                runner.tell(self._events)
        except BotFailure as failure:
            self._referee = None
            raise MarketDayError(f"The opponent {name} {failure}") from None


def env(
    game: str | PathLike[str],
    *,
    seats: int | None = None,
    opponents: Sequence[BotArgument] = (),
    options: Mapping[str, Scalar] | None = None,
    pack: str | PathLike[str] | None = None,
    skip_forced: bool = False,
    render_mode: str | None = None,
) -> AECEnv:
    """Return an environment whose agents are player_0, player_1 and so on, by seat.

    The bots in `opponents` take the last seats, and are not agents. `options` are house rules,
    and `pack` is a pack's file. Raises MarketDayError.
    """
    seats = named_game(game).seat_count(seats)
    table = TrainingTable(game, seats, opponents, options, pack, skip_forced, render_mode)
    return _MultiAgentEnv(table, seats - len(opponents))


class _MultiAgentEnv(AECEnv):  # type: ignore[misc]
    def __init__(self, table: TrainingTable, agents: int) -> None:
        super().__init__()
        self.metadata = {
            "name": f"marketday_{table.pack.tag.name}_v1",
            "render_modes": list(RENDER_MODES),
            "is_parallelizable": False,
        }
        self.render_mode = table.render_mode
        self.possible_agents = table.names[:agents]
        self._table = table
        self._rng = Random()
        features, actions = len(table.encoding.feature_names), table.encoding.size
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
        """Play an action. Raises MarketDayError for an illegal one, and changes nothing."""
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


def gym_env(
    game: str | PathLike[str],
    opponents: Sequence[BotArgument] | None = None,
    *,
    seat: int | None = None,
    options: Mapping[str, Scalar] | None = None,
    pack: str | PathLike[str] | None = None,
    skip_forced: bool = False,
    render_mode: str | None = None,
) -> "SingleAgentEnv":
    """Return an environment in which the agent plays `opponents`, who sit clockwise from it.

    Without `seat`, the agent moves on a seat with each game. Raises MarketDayError.
    """
    if opponents is None:
        opponents = ["steady"] * (named_game(game).seat_count() - 1)
    seats = len(opponents) + 1
    table = TrainingTable(game, seats, opponents, options, pack, skip_forced, render_mode)
    if seat is not None and seat not in range(seats):
        raise MarketDayError(f"Set seat to a number from 0 to {seats - 1}, or to None to rotate.")
    return SingleAgentEnv(table, seat)


class SingleAgentEnv(Env[Features, Any]):
    metadata = {"render_modes": list(RENDER_MODES), "render_fps": 1}  # noqa: RUF012

    def __init__(self, table: TrainingTable, seat: int | None) -> None:
        self.render_mode = table.render_mode
        self.observation_space = spaces.Box(0, 1, (len(table.encoding.feature_names),), np.float32)
        self.action_space = spaces.Discrete(table.encoding.size)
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
        """Return which actions are legal now."""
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
