"""All that a game of one's own needs. `marketday new-game FILE` writes one to start from."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from random import Random
from typing import Any, Generic, Self, TypeVar, cast

import attrs

from marketday.language import N_, _
from marketday.language.typed import Phrase
from marketday.presenter.description import Cue, Description, Section, Table, description_of
from marketday.presenter.scene import Field, Piece, Scene, Verb, Zone
from marketday_protocol import codec
from marketday_protocol.deal import Proof, Terms, shuffled
from marketday_protocol.errors import MarketDayError
from marketday_protocol.games import game_spec
from marketday_protocol.model import (
    COMMON_TYPES,
    Event,
    GameSpec,
    Label,
    Move,
    NameTag,
    Pack,
    Pass,
    Tagged,
    View,
    changed,
    secret,
)
from marketday_protocol.record import Record
from marketday_protocol.structure import reader
from marketday_server.engine.rules import (
    Deal,
    Outcome,
    Rules,
    State,
    clockwise,
    game_over,
    replaced,
    rules_of,
)
from marketday_server.engine.verify import verify

__all__ = [
    "Cue",
    "Deal",
    "Event",
    "Field",
    "Game",
    "Move",
    "Pass",
    "Piece",
    "Scene",
    "State",
    "Table",
    "View",
    "Zone",
    "changed",
    "clockwise",
    "replaced",
    "rules_of",
    "secret",
    "shuffled",
]

V = TypeVar("V", bound=View)
H = TypeVar("H")
T = TypeVar("T", bound=Tagged)
Step = tuple[State[V, H], Iterable[Event]]
MOST_SEATS = 12
_RECORD_KEYS = {Move: {"move", "seat", "by", "note", "timed_out"}, Event: {"move", "event"}}
"""The keys that a record's line has for itself, so no move or event may have such a field."""


@attrs.frozen
class _NoPack(Pack):
    title: Label = attrs.field(factory=dict, hash=False)
    currency: Label = attrs.field(factory=dict, hash=False)


class Game(Generic[V, H]):
    """A whole game: its types, rules, words and description. docs/games.md explains each part.

    Raises MarketDayError if a part cannot work.
    """

    def __init__(
        self,
        *,
        name: str,
        title: str,
        summary: str,
        rules: Sequence[str],
        seats: range,
        view: type[V],
        moves: Sequence[type[Move]],
        events: Sequence[type[Event]],
        start: Callable[[Deal[V]], Step[V, H]],
        legal: Callable[[State[V, H], int], Iterable[Move]],
        play: Callable[[State[V, H], int, Any], Step[V, H]],
        score: Callable[[V, int], int],
        describe: Callable[[Table[V]], Scene],
        name_move: Callable[[Any, V], str],
        tell: Callable[[Any, V, Sequence[str]], str],
        secrets: Callable[[State[V, H], int], Mapping[str, Any]] = lambda state, seat: {},
        imagine: Callable[[V, Sequence[Event], Random], H] | None = None,
        reveals: Sequence[type[Event]] = (),
        lowest_wins: bool = False,
        score_name: str = N_("Points"),
        dials: Sequence[type[Move]] = (),
        cues: Mapping[type[Event], Cue] | None = None,
        sums: Callable[[V, V, int], Sequence[int]] = lambda before, after, seat: (),
        version: int = 1,
    ) -> None:
        if not (isinstance(seats, range) and seats and 2 <= seats[0] <= seats[-1] <= MOST_SEATS):
            raise MarketDayError(
                f"seats must be a range from 2 to {MOST_SEATS}, as range(2, 5) is."
            )
        spec = GameSpec(
            name=name,
            seats=seats,
            view=view,
            pack=_NoPack,
            types=(),
            dealt_fairly=_replays,
            score=score,
            lowest_wins=lowest_wins,
        )
        self.spec = _renamed(spec, name, (*moves, *events))
        paragraphs = (rules,) if isinstance(rules, str) else tuple(rules)

        def first_step(deal: Deal[V]) -> Outcome[V, H]:
            state, events = _ended_if_over(start(deal))
            if imagine is None and state.hidden is not None:
                raise MarketDayError("A game with a hidden part needs `imagine`, to guess it.")
            return state, events

        self.spec.parts["RULES"] = Rules(
            spec=self.spec,
            version=version,
            start=first_step,
            legal=lambda state, seat: tuple(legal(state, seat)),
            play=lambda state, seat, move: _ended_if_over(play(state, seat, move)),
            secrets=secrets,
            imagine=imagine or (lambda view, events, rng: cast(H, None)),
            reveals=tuple(reveals),
            abandon=lambda state: _ended(state, (), abandoned=True),
            sums=sums,
        )
        self.spec.parts["DESCRIPTION"] = Description(
            title=title,
            summary=summary,
            score_name=score_name,
            printed_rules=lambda pack: [Section(_("How to play"), paragraphs)],
            describe=describe,
            name_move=name_move,
            tell=tell,
            verbs={kind: _dial_verb(kind) for kind in dials},
            cues=cues or {},
        )

    @classmethod
    def variant(
        cls,
        of: str,
        *,
        name: str,
        title: str,
        rule: str,
        play: Callable[[State[Any, Any], int, Any], Step[Any, Any]] | None = None,
        legal: Callable[[State[Any, Any], int], Iterable[Move]] | None = None,
        events: Sequence[type[Event]] = (),
        tell: Callable[[Any, Any, Sequence[str]], str] | None = None,
        version: int = 1,
    ) -> Self:
        """Return the game called `of` with one `rule` more. `tell` is given the new `events`.

        The variant keeps that game's pack, pictures and skins.
        """
        base, rules, words = game_spec(of), rules_of(of), description_of(of)
        if events and tell is None:
            raise MarketDayError(
                "A variant with events of its own needs tell, to put them in words."
            )
        game = cls.__new__(cls)
        game.spec = spec = _renamed(base, name, events)
        rules = attrs.evolve(rules, spec=spec, version=version, earlier=())
        if play:
            rules = attrs.evolve(rules, play=lambda *move: _as_outcome(play(*move)))
        if legal:
            rules = attrs.evolve(rules, legal=lambda state, seat: tuple(legal(state, seat)))
            spec.parts["BOTS"] = None  # The base game's bots may choose what is no longer legal.

        def tell_either(event: Event, view: Any, names: Sequence[str]) -> str:
            return (tell if tell and type(event) in events else words.tell)(event, view, names)

        spec.parts["RULES"], spec.parts["ANALYST"] = rules, None
        spec.parts["DESCRIPTION"] = attrs.evolve(
            words,
            title=title,
            summary=rule,
            summary_for=lambda pack: "",
            printed_rules=lambda pack: [*words.printed_rules(pack), Section(title, (rule,))],
            tell=tell_either,
            aftermath=None,  # It says what another move would have got, by the base game's rules.
            lesson=None,
        )
        return game


def _replays(proof: Proof, terms: Terms, log: Sequence[Any]) -> bool:
    """Return whether a game's moves, played again from its seed, give its events."""
    try:
        verify(Record(terms, proof, tuple(log)))
    except MarketDayError:
        return False
    return True


def _as_outcome(step: Step[V, H]) -> Outcome[V, H]:
    match step:
        case State(View()) as state, events if isinstance(events, Iterable):
            return state, tuple(events)
    raise MarketDayError("`start` and `play` must return State(view, hidden), [event, ...].")


def _ended_if_over(step: Step[V, H]) -> Outcome[V, H]:
    """Return the step's outcome, with the game ended if nobody is left to move."""
    state, events = _as_outcome(step)
    return _ended(state, events) if state.public.to_move == () else (state, events)


def _ended(
    state: State[V, H], events: Iterable[Event], *, abandoned: bool = False
) -> Outcome[V, H]:
    result = game_over(state.public, abandoned=abandoned)
    return State(changed(state.public, to_move=(), result=result), state.hidden), (*events, result)


def _dial_verb(kind: type[Move]) -> Verb:
    if [field.type for field in attrs.fields(cast(Any, kind))] != [int]:
        raise MarketDayError(f"To be on a dial, {kind.__name__} must have one field, an int.")
    words = kind.tag.name.replace("_", " ")
    return Verb(words.capitalize(), Phrase(words), dial=True)


def _renamed(base: GameSpec, name: str, more: Sequence[type[Tagged]]) -> GameSpec:
    """Return a game like `base` with more types, and with a view and a pack that carry its name."""
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,23}", name):
        raise MarketDayError(
            "A game's name is up to 24 small letters, digits and _, as in my_game."
        )
    own = [kind for kind in more if kind not in COMMON_TYPES]
    for kind in own:
        _check_type(kind)
    if not (attrs.has(base.view) and issubclass(base.view, View)) or vars(base.view).get(
        "__slots__"
    ):
        raise MarketDayError("The view must be a subclass of View, with @frozen(slots=False).")
    view, pack = _tagged(base.view, name, View), _tagged(base.pack, name, Pack)
    view.__annotations__ = {"pack": Pack}  # A variant's pack is not of its base game's type.
    _check_fields(view)
    return attrs.evolve(base, name=name, view=view, pack=pack, types=(*base.types, *own), parts={})


def _tagged(base: type[T], game: str, family: type[Tagged]) -> type[T]:
    """Return a subclass whose tag is the game's name, by which tables and journals know it."""

    def reduce(self: T) -> tuple[object, ...]:
        return codec.unpack, (codec.pack(self), family)  # Pickle could not import the subclass.

    subclass = type(base.__name__, (base,), {"tag": NameTag(game), "__reduce__": reduce})
    # A pack keeps its base's methods, which cache the hash that bots ask for on every move.
    return subclass if family is Pack else attrs.frozen(subclass, slots=False)


def _check_type(kind: type[Tagged]) -> None:
    family = next((each for each in _RECORD_KEYS if issubclass(kind, each)), None)
    if family is None or "__attrs_attrs__" not in vars(kind):
        raise MarketDayError(f"{kind.__name__} must be a subclass of Move or Event, with @frozen.")
    if any(issubclass(each, family) and each.tag.name == kind.tag.name for each in COMMON_TYPES):
        raise MarketDayError(f"Every game has a {kind.__name__} already: choose another name.")
    if taken := _RECORD_KEYS[family] & attrs.fields_dict(kind).keys():  # type: ignore[arg-type]
        raise MarketDayError(f"{kind.__name__}.{min(taken)} needs another name: records use that.")
    _check_fields(kind)


def _check_fields(kind: Any) -> None:
    for field in attrs.fields(attrs.resolve_types(kind)):
        try:
            reader(field.type, True)
        except TypeError as error:
            raise MarketDayError(f"{kind.__name__}.{field.name} {error}") from None
