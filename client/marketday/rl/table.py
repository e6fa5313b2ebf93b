"""The game behind both kinds of environment: agents in some seats, and bots in the others."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from random import Random
from typing import Any

from marketday.rl.encoding import Observation, encoding
from marketday_protocol.bot_runner import BotFailure, BotRunner
from marketday_protocol.errors import MarketDayError
from marketday_protocol.games import named_game
from marketday_protocol.model import Event, GameOver, Move, Scalar
from marketday_protocol.record import Turn
from marketday_server.arena.runners.factory import open_runner
from marketday_server.arena.runners.specs import BotArgument
from marketday_server.arena.runners.submissions import one_bot
from marketday_server.engine.referee import Referee, checked_pack, deal_offline

RENDER_MODES = ("ansi", "human")
_TIME_LIMIT = 60
"""Seconds for the move of an opponent in a process, so that one which hangs is named."""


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
        """The agent's seat that is next, until the game is over."""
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
