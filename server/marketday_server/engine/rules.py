"""The one interface through which tables, the journal and the arena know a game's rules."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from random import Random
from typing import Any, Generic, TypeVar, cast

from attrs import frozen

from marketday_protocol.deal import Terms, first_seat, shuffled
from marketday_protocol.errors import Code, Refusal
from marketday_protocol.games import GAMES, Part
from marketday_protocol.model import Event, GameOver, GameSpec, Move, View, changed

V = TypeVar("V", bound=View)
H = TypeVar("H")
T = TypeVar("T")


@frozen
class State(Generic[V, H]):
    """A position: what lies open on the table, and what does not."""

    public: V
    """A spectator's view. No other part of a state is ever encoded."""
    hidden: H


Outcome = tuple[State[V, H], tuple[Event, ...]]


@frozen
class Deal(Generic[V]):
    """The things that a game starts from. All its chance must come from `seed`."""

    seed: bytes
    terms: Terms

    @property
    def seats(self) -> int:
        return len(self.terms.seats)

    @property
    def first(self) -> int:
        """The seat that starts."""
        return first_seat(self.seed, self.terms)

    @property
    def options(self) -> Any:
        """The house rules."""
        return GAMES[self.terms.game].options(**cast(dict[str, Any], self.terms.options))

    def shuffled(self, pile: str, cards: Sequence[T]) -> tuple[T, ...]:
        """Return the cards in a random order. Each name of a pile gives another order."""
        return shuffled(self.seed, pile, cards)

    def view(self, **fields: Any) -> V:
        """Return the first public view, given `to_move` and the game's own public fields."""
        kind, terms = GAMES[self.terms.game].view, self.terms
        fields = {"round": 1, "motions": (), "forfeited": (), **kind.secret_fields(), **fields}
        given: dict[str, Any] = {"seats": self.seats, "people": terms.people, "pack": terms.pack}
        return cast(V, kind(seat=None, result=None, options=self.options, **given, **fields))


@frozen(kw_only=True, eq=False)
class Rules(Generic[V, H]):
    """A game's rules, as pure functions."""

    spec: GameSpec
    version: int = 1
    """Records and journals name it. Raise it when the rules change, and add to `earlier`."""
    start: Callable[[Deal[V]], Outcome[V, H]]
    legal: Callable[[State[V, H], int], tuple[Move, ...]]
    """Returns the choices of a seat in `to_move`. Other seats' moves never change them."""
    play: Callable[[State[V, H], int, Move], Outcome[V, H]]
    """Makes a legal move, or one that needs no prompt, which may raise Refusal."""
    secrets: Callable[[State[V, H], int], Mapping[str, Any]] = lambda state, seat: {}
    """Returns the secret fields of a seat's view. They change only when `hidden` does."""
    imagine: Callable[[V, Sequence[Event], Random], H]
    """Draws a hidden part that agrees with all that a seat has seen."""
    reveals: tuple[type[Event], ...]
    """The events that show a card. No undo crosses one."""
    is_simultaneous: Callable[[V, Move], bool] = lambda view, move: len(view.to_move) > 1
    """Returns whether all seats make this move at once, so that others' moves do not act on it."""
    abandon: Callable[[State[V, H]], Outcome[V, H]]
    """Ends the game now, with no winner."""
    finish: Callable[[State[V, H]], State[V, H]] | None = None
    """Makes this round the last, in a game that allows it."""
    sums: Callable[[V, V, int], Sequence[int]] = lambda before, after, seat: ()
    """Given the public views round a move, returns the amounts that a seat may add up, if any."""
    earlier: "tuple[Rules[V, H], ...]" = ()
    """The rules of every earlier released version, by which stored games still replay."""

    def view(self, state: State[V, H], seat: int | None) -> V:
        """Return what `seat` may know: what is public, and its own secrets."""
        if seat is None:
            return state.public
        return changed(state.public, seat=seat, **self.secrets(state, seat))

    def guess(self, view: V, events: Sequence[Event], rng: Random) -> State[V, H]:
        """Return a whole position that agrees with all that a seat has seen."""
        public = changed(view, seat=None, **view.secret_fields())
        return State(public, self.imagine(view, events, rng))


AnyRules = Rules[Any, Any]
_RULES = Part[AnyRules]("marketday_server.games.{}.rules", "RULES")


@cache
def rules_of(game: str, version: int | None = None) -> AnyRules:
    """Return a game's current rules, or those of an earlier `version`. Raises Refusal."""
    current = _RULES.of(game)
    assert current is not None, "every game has rules"
    for rules in (current, *current.earlier):
        if version in (None, rules.version):
            return rules
    raise Refusal(Code.UNKNOWN_GAME, f"Version {version} of the rules needs a newer Market Day.")


def game_over(view: View, *, abandoned: bool = False) -> GameOver:
    """Return the end of a game that is won on its scores. Equal scores share the win."""
    spec = GAMES[view.tag.name]
    scores = tuple([spec.score(view, seat) for seat in range(view.seats)])
    best = min(scores) if spec.lowest_wins else max(scores)
    winners = [seat for seat, score in enumerate(scores) if score == best and not abandoned]
    return GameOver(tuple(winners), scores)


def replaced(items: tuple[T, ...], index: int, item: T) -> tuple[T, ...]:
    """Return a copy of `items` with another item at `index`."""
    copy = list(items)
    copy[index] = item
    return tuple(copy)


@lru_cache(maxsize=256)
def clockwise(seat: int, seats: int) -> tuple[int, ...]:
    """Return every seat, beginning with `seat`."""
    return (*range(seat % seats, seats), *range(seat % seats))
