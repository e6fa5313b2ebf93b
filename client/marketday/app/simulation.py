"""A game that a program plays by the real rules, with no table."""

from collections.abc import Iterable, Mapping
from copy import copy
from os import PathLike
from pathlib import Path
from random import Random
from typing import Any, Self

from marketday_protocol.bot import ask_new_bot
from marketday_protocol.errors import MarketDayError
from marketday_protocol.games import named_game
from marketday_protocol.model import Event, GameOver, Move, Prompt, Scalar, View
from marketday_server.engine.house_bots import STAND_IN, house_bot
from marketday_server.engine.referee import Referee, checked_pack, deal_offline
from marketday_server.engine.rules import AnyRules, State, rules_of


class Simulation:
    """One whole game that agrees with all that a seat knows, played by the real rules.

    The secrets, such as the order of the cards, are drawn with `rng`. `events` are those that the
    bot saw, from the game's start; without them, cards that have gone by may turn up again.
    """

    def __init__(self, view: View, events: Iterable[Event] = (), rng: Random | None = None) -> None:
        rules, events, rng = rules_of(view.tag.name), tuple(events), rng or Random()
        self._start(rules, rules.guess(view, events, rng), events, rng)

    def _start(
        self, rules: AnyRules, state: State[Any, Any], events: tuple[Event, ...], rng: Random
    ) -> None:
        self._rules, self._state, self._rng = rules, state, rng
        self._earlier = events
        self._events = list(events)

    @classmethod
    def new(
        cls,
        game: str | PathLike[str],
        seats: int | None = None,
        seed: int | None = None,
        *,
        options: Mapping[str, Scalar] | None = None,
        pack: str | PathLike[str] | None = None,
    ) -> "Simulation":
        """Return a new game. The same seed gives the same cards. Raises MarketDayError."""
        spec = named_game(game)
        return simulation_of(*seeded_deal(spec.name, spec.seat_count(seats), seed, options, pack))

    def __repr__(self) -> str:
        return f"Simulation({self.view(None)!r})"

    @property
    def to_move(self) -> tuple[int, ...]:
        """The seats that may move, in any order that you like. Empty when the game is over."""
        seats: tuple[int, ...] = self._state.public.to_move
        return seats

    @property
    def result(self) -> GameOver | None:
        """The winners and the totals, once the game is over."""
        result: GameOver | None = self._state.public.result
        return result

    @property
    def earlier_events(self) -> tuple[Event, ...]:
        """The events from before the simulation began. `play` returns the later ones."""
        return self._earlier

    def view(self, seat: int | None) -> Any:
        """Return what `seat` would see now, or for None what a spectator would."""
        if seat is not None and seat not in range(self._state.public.seats):
            raise MarketDayError(f"There is no seat {seat!r} in this game.")
        return self._rules.view(self._state, seat)

    def legal(self, seat: int) -> list[Move]:
        """Return the seat's legal moves: none, unless it is in `to_move`."""
        return self._prompt(seat).moves() if seat in self.to_move else []

    def hint(self, seat: int, bot: str = STAND_IN) -> Move:
        """Return the move that a house bot would make in the seat. Raises MarketDayError."""
        cls, legal = house_bot(bot, self._rules), self._prompt(seat).moves()
        if len(legal) == 1:
            return legal[0]
        return ask_new_bot(cls, self._rng, self._events, self.view(seat), legal)

    def play(self, seat: int, move: Move) -> tuple[Event, ...]:
        """Make a move and return its events. Raises MarketDayError, and then changes nothing."""
        if not self._prompt(seat).allows(move):
            raise MarketDayError(f"{move!r} is not one of seat {seat}'s legal moves.")
        self._state, events = self._rules.play(self._state, seat, move)
        self._events += events
        return events

    def copy(self) -> Self:
        """Return the same position with the same secrets, to try another line. It is cheap."""
        twin = copy(self)
        twin._events = self._events.copy()
        return twin

    def _prompt(self, seat: int) -> Prompt:
        if seat not in self.to_move:
            raise MarketDayError(f"Seat {seat!r} is not to move: choose one from to_move.")
        return Prompt(0, self._rules.legal(self._state, seat))


def seeded_deal(
    game: str,
    seats: int,
    seed: int | None,
    options: Mapping[str, Scalar] | None = None,
    pack: str | PathLike[str] | None = None,
) -> tuple[Referee, Random]:
    """Return the game that `seed` deals, and random numbers to go on with."""
    rng = Random(None if seed is None else f"simulation {seed}")
    cards = checked_pack(game, seats, options or {}, None if pack is None else Path(pack))
    names = [f"seat {seat}" for seat in range(seats)]
    return deal_offline(game, names, rng.randbytes(16).hex(), options, cards), rng


def simulation_of(referee: Referee, rng: Random) -> Simulation:
    """Return a simulation of a referee's position, with its true secrets."""
    simulation = Simulation.__new__(Simulation)
    simulation._start(referee.rules, referee.state, tuple(referee.events()), rng)
    return simulation
