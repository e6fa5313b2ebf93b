"""The types that every game is described in: moves, events, views, packs and options."""

import re
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any, ClassVar, Literal, ParamSpec, Self, TypeVar, cast

from attrs import Factory, asdict, field, fields, frozen

Scalar = bool | int | float | str | None
Label = dict[str, str]
"""A name in one or more languages, by language code."""
DEFAULT_SEATS = 4
OWN_PICTURE = re.compile(r"[0-9a-f]{32}\.webp")
"""The name by which a pack refers to a user's picture. It is a hash of the picture's pixels."""


class Tag(int):
    """A number in msgpack and a name in JSON. Neither may ever change."""

    name: str

    def __new__(cls, number: int, name: str) -> Self:
        tag = super().__new__(cls, number)
        tag.name = name
        return tag


class NameTag(str):
    """The tag of a type that has no number, as in a game from outside: its name in both formats."""

    @property
    def name(self) -> str:
        return str(self)


class Tagged:
    """A member of a tagged union: its tag says which type of its family it is."""

    __slots__ = ()
    family: ClassVar[str]
    """The key that holds the tag's name in JSON."""
    tag: ClassVar[Tag | NameTag]

    def __init_subclass__(cls) -> None:
        if "tag" not in vars(cls):
            cls.tag = NameTag(re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", cls.__name__).lower())


def types_in(module: str, *families: type[Tagged]) -> tuple[type[Tagged], ...]:
    """Return the members of these families that a module has defined so far, in order."""
    classes = (each for each in vars(sys.modules[module]).values() if isinstance(each, type))
    own = (cls for cls in classes if cls.__module__ == module and cls not in families)
    return tuple(cls for cls in own if issubclass(cls, families))


class Move(Tagged):
    """Something that a seat does."""

    __slots__ = ()
    family = "move"
    prompted: ClassVar[bool] = True
    """True if the move answers a prompt. The others may be made at any time."""

    def expand(self) -> Sequence["Move"]:
        """Return the moves that this entry in a prompt stands for."""
        return (self,)

    def allows(self, move: "Move") -> bool:
        return self is move or self == move


class Event(Tagged):
    """Something that happened in full view of the table."""

    __slots__ = ()
    family = "event"


class Pack(Tagged):
    """A game's cards and prices."""

    __slots__ = ()
    family = "game"
    title: Label
    currency: Label


@frozen
class Pass(Move):
    """Let the turn go on to the next seat."""

    tag = Tag(0, "pass")


@frozen
class Propose(Move):
    """Put a house rule to the vote, and vote for it."""

    tag = Tag(1, "propose")
    prompted = False
    rule: str
    value: bool | str


@frozen
class Vote(Move):
    """Vote on a house rule or in a poll. A no from whoever asked for the vote withdraws it."""

    tag = Tag(2, "vote")
    prompted = False
    rule: str
    yes: bool


@frozen
class HandOver(Move):
    """A house bot takes an absent player's seat. Only the server makes this move."""

    tag = Tag(3, "hand_over")
    prompted = False


@frozen
class TakeBack(Move):
    """A seat's owner is back. Only the server makes this move."""

    tag = Tag(4, "take_back")
    prompted = False
    person: bool


@frozen
class Undo(Move):
    """Take back one's last move, or ask the table to allow it."""

    tag = Tag(5, "undo")
    prompted = False


@frozen
class Finish(Move):
    """Ask the table to end the game when this round ends, or agree to that."""

    tag = Tag(6, "finish")
    prompted = False


@frozen
class Abandon(Move):
    """Ask the table to end the game at once with no winner, or agree to that."""

    tag = Tag(7, "abandon")
    prompted = False


@frozen
class ChangePlayer(Move):
    """Another person takes over the seat. Only the server makes this move."""

    tag = Tag(8, "change_player")
    prompted = False
    name: str


@frozen
class ForfeitSeat(Move):
    """A house bot takes the seat for good, and it cannot win. Only the server makes this move."""

    tag = Tag(9, "forfeit_seat")
    prompted = False


@frozen
class GameOver(Event):
    """The game has ended. `result_of` gives the places, and the scores that decide them."""

    tag = Tag(0, "game_over")
    winners: tuple[int, ...]
    totals: tuple[int, ...]


@frozen
class ClockRanOut(Event):
    """The next move was made for `seat`, whose time was up."""

    tag = Tag(1, "clock_ran_out")
    seat: int


@frozen
class HandedOver(Event):
    tag = Tag(2, "handed_over")
    seat: int


@frozen
class TakenBack(Event):
    tag = Tag(3, "taken_back")
    seat: int


@frozen
class Proposed(Event):
    tag = Tag(4, "proposed")
    seat: int
    rule: str
    value: bool | str


@frozen
class Voted(Event):
    tag = Tag(5, "voted")
    seat: int
    rule: str
    yes: bool


@frozen
class VoteClosed(Event):
    tag = Tag(6, "vote_closed")
    rule: str
    outcome: Literal["carried", "rejected", "lapsed", "withdrawn"]


@frozen
class RuleChanged(Event):
    """A carried vote takes effect, as a round begins."""

    tag = Tag(7, "rule_changed")
    rule: str
    value: bool | str


@frozen
class Undone(Event):
    """This many moves were taken back, at the request of `seat`."""

    tag = Tag(8, "undone")
    seat: int
    moves: int


@frozen
class PlayerChanged(Event):
    """A person with this name has taken over the seat."""

    tag = Tag(9, "player_changed")
    seat: int
    name: str


@frozen
class SeatForfeited(Event):
    """The seat finishes last, whatever the house bot that takes it over goes on to score."""

    tag = Tag(10, "seat_forfeited")
    seat: int


@frozen
class Motion:
    """A house rule that has been put to the vote, or a poll on one of POLLS."""

    rule: str
    value: bool | str
    round: int
    """The round in which it was proposed."""
    ayes: tuple[int, ...] = ()
    noes: tuple[int, ...] = ()
    status: Literal["open", "carried", "rejected"] = "open"


@frozen
class Options:
    """The house rules in force. Each game adds its own."""

    first: int | None = None
    """The seat that starts, or None if it was drawn."""


@frozen(slots=False)  # For `changed`.
class View(Tagged):
    """The part of a game that one seat, or a spectator, knows. Each game adds its own fields."""

    family = "game"
    seat: int | None
    """The seat whose view this is, or None for a spectator."""
    seats: int
    round: int
    """Rounds are counted from 1, through all stages."""
    to_move: tuple[int, ...]
    """The seats that the table is waiting for."""
    people: tuple[int, ...]
    """The seats that a person holds. Only they have a vote."""
    motions: tuple[Motion, ...]
    result: GameOver | None
    options: Options
    pack: Pack = field(repr=False)
    forfeited: tuple[int, ...]
    """The seats that have forfeited. Our games declare it again, to put it last on the wire."""

    @property
    def me(self) -> int:
        """The view's own seat, for code that is never a spectator's."""
        if self.seat is None:
            raise ValueError("A spectator has no seat.")
        return self.seat

    @classmethod
    @cache
    def secret_fields(cls) -> dict[str, Any]:
        """Return the fields that were declared with `secret`, as a spectator has them."""
        secrets = [each for each in fields(cast(Any, cls)) if "blank" in each.metadata]
        return {each.name: each.metadata["blank"] for each in secrets}

    def without_secrets(self) -> Self:
        return changed(self, **self.secret_fields())


def secret(blank: Any) -> Any:
    """Declare a field of a view that only its own seat knows. In other views it is `blank`."""
    return field(kw_only=True, metadata={"blank": blank})


def omitted(default: Any) -> Any:
    """Declare a class's last field, which is left out of its bytes while it has this default."""
    return field(default=default, metadata={"omitted": True})


P = ParamSpec("P")
T = TypeVar("T")
_new, _set = object.__new__, object.__setattr__


def interned(make: Callable[P, T]) -> Callable[P, T]:
    """Return `make` with a cache, as looking up a frozen object is cheaper than making it."""
    return cast(Callable[P, T], lru_cache(maxsize=4096, typed=True)(make))


def changed(view: T, /, **changes: object) -> T:
    """Copy a view, or another class without slots, with changes, much faster than `evolve`."""
    before = view.__dict__
    values = {**before, **changes}  # `|` would keep a key-sharing dict, which is slower to read.
    if len(values) > len(before):
        raise TypeError(f"{type(view).__name__} has no {changes.keys() - before.keys()}")
    copy = _new(type(view))
    _set(copy, "__dict__", values)
    return copy


@frozen
class Prompt:
    """A decision that a seat must make. Its move quotes `id`."""

    id: int
    legal: tuple[Move, ...]

    def moves(self) -> list[Move]:
        """Return every legal move, with each range expanded."""
        moves: list[Move] = []
        for entry in self.legal:
            moves += entry.expand()
        return moves

    def allows(self, move: Move) -> bool:
        for entry in self.legal:
            if entry is move:  # As a bot's move mostly is, which spares comparing it with the rest.
                return entry.allows(move)
        for entry in self.legal:  # noqa: SIM110 - runs on every move, and any() is twice as slow
            if entry.allows(move):
                return True
        return False


@frozen(eq=False, kw_only=True)
class GameSpec:
    """The facts about one game that server and client share: its seats, options and types."""

    name: str
    seats: range
    view: type[View]
    pack: type[Pack]
    """The tags of the view and of the pack are the game's name."""
    types: tuple[type[Tagged], ...]
    """The game's own moves and events."""
    options: type[Options] = Options
    house_rules: Mapping[str, tuple[bool | str, ...]] = Factory(dict)
    """The values that each house rule can take, the default first."""
    votable: tuple[str, ...] = ()
    dealt_fairly: Callable[[Any, Any, Sequence[Any]], bool]
    """Given a record's proof, terms and log, returns whether the seed dealt the log's cards."""
    score: Callable[[Any, int], int]
    """Given a view and a seat, returns the figure that ranks the seat when the game is over."""
    lowest_wins: bool = False
    folder: str = ""
    """The name of the folders that hold its other parts, if it is our game or a variant of one."""
    parts: dict[str, object] = Factory(dict)
    """The parts that have been found in those folders, or that a game from outside brought."""

    def seat_count(self, asked: int | None = None) -> int:
        """Return the number of seats that was asked for, or else the nearest to the default."""
        nearest = min(self.seats, key=lambda seats: abs(seats - DEFAULT_SEATS))
        return nearest if asked is None else asked

    def fitted(self, pack: Pack) -> Pack:
        """Return a pack of this variant's base game as its own, and any other pack as it is."""
        if type(pack) is self.pack or not issubclass(self.pack, type(pack)):
            return pack
        return self.pack(**asdict(cast(Any, pack), recurse=False))


POLLS = ("undo", "finish", "abandon")
"""A table can vote on these besides house rules. Each is also the name of the move that asks."""

COMMON_TYPES = types_in(__name__, Move, Event)
"""The moves and events that every game has."""
