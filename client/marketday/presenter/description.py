"""A game's description for the screens: its words, and how its table looks and changes.

A description explains the rules and never enforces one. All its text is plain, with no markup.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, Generic, TypeVar

from attrs import Factory, evolve, frozen

from marketday.language import N_, Money, _, all_of, label
from marketday.language.typed import Phrase
from marketday.presenter.scene import (
    Choice,
    Dial,
    Option,
    Piece,
    Row,
    Scene,
    Seat,
    Sheet,
    Verb,
    Zone,
    amount_in,
)
from marketday.presenter.sums import (
    Cash,
    Unsolved,
    sheet_without,
    text_without,
    usual_headings,
    zones_without,
)
from marketday_protocol.analysis import PLAYOUTS_LED, PLAYOUTS_WON, Moment, Reason
from marketday_protocol.deal import Proof, shuffled
from marketday_protocol.games import GAMES, Part
from marketday_protocol.games.outside import authors_mistake
from marketday_protocol.model import (
    Event,
    GameOver,
    Label,
    Move,
    Pack,
    Prompt,
    Scalar,
    View,
    changed,
)
from marketday_protocol.result import result_of
from marketday_protocol.sums import Sum
from marketday_protocol.text import clean

T = TypeVar("T")
V = TypeVar("V", bound=View)


@frozen(slots=False)
class Table(Generic[V]):
    """One player's knowledge of a game, which is all that a description is given."""

    view: V
    names: tuple[str, ...]
    """The players' names, by seat."""
    events: tuple[Event, ...] = ()
    """Every event so far."""
    prompt: Prompt | None = None
    """The decision that the viewer can make now."""
    happening: tuple[Event, ...] = ()
    """While a `Cue` holds the table, the move's events so far. `view` is from before the move."""
    unsolved: Unsolved = ()


@frozen
class Cue:
    """The time that the screens dwell on one kind of event, at the usual pace."""

    seconds: float
    sound: str = ""
    holds: bool = False
    """The table stays as it was before the move, so that all see the event happen on it."""


@frozen
class Section:
    """A part of the rules as a player reads them."""

    heading: str
    paragraphs: tuple[str, ...]


@frozen
class HouseRule:
    """The words for a house rule."""

    name: str
    values: dict[Scalar, tuple[str, str]]
    """Each value's name, and a sentence on how it is played. The default is first."""

    @classmethod
    def switch(cls, name: str, *, no: str, yes: str) -> "HouseRule":
        """Return a rule that is off by default, given the sentence for each of its values."""
        return cls(name, {False: (_("no"), no), True: (_("yes"), yes)})


@frozen
class Round:
    """A round's name, which is the same on the table, in a replay and in a review."""

    name: str
    mark: str
    """The name in a few letters, for a chart's axis."""


@frozen
class SheetPage(Generic[V]):
    """Sheets that a player can call up during a game."""

    _title: str
    typed: Phrase
    key: str
    """The terminal's key for it."""
    icon: str
    sheets: Callable[[Table[V]], Sequence[Sheet]]

    @property
    def title(self) -> str:
        return _(self._title)

    def shown(self, table: Table[V]) -> list[Sheet]:
        """Return the sheets without the answers to open sums."""
        return [sheet_without(table.unsolved, sheet) for sheet in self.sheets(table)]


@frozen
class LessonStep:
    """One of a learner's decisions."""

    tip: str
    """The one idea that it teaches."""
    moves: tuple[Move, ...]
    """The moves to choose from, if legal. The lesson must work out with any of them."""
    shows: str = ""
    """The key of a piece that is out of reach, whose obstacle is pointed out."""


@frozen
class Lesson:
    """A short staged game for two, on the real rules."""

    secret: str
    """The server's secret, which fixes the deal."""
    pack: Pack
    steps: tuple[LessonStep, ...]
    replies: tuple[Move, ...]
    """The other seat's moves."""
    ending: str


def stacked(secret: str, pile: str, cards: Sequence[T]) -> tuple[T, ...]:
    """Return the order for a pack from which this secret's shuffle deals `cards` in turn."""
    places = shuffled(Proof(secret, (None, None)).seed, pile, range(len(cards)))
    return tuple(cards[places.index(place)] for place in range(len(cards)))


def score_sheet_page(sheets: Callable[[Table[V]], Sequence[Sheet]], key: str = "s") -> SheetPage[V]:
    return SheetPage(N_("Score sheet"), Phrase("sheet,score sheet,score"), key, "sheet", sheets)


def scores(view: View) -> tuple[int, ...]:
    """Return the figure that ranks each seat."""
    return tuple([GAMES[view.tag.name].score(view, seat) for seat in range(view.seats)])


def _scores_sheet(table: Table[Any]) -> tuple[Sheet]:
    row = Row(description_of(table.view.tag.name).score_name, scores(table.view), total=True)
    return (Sheet(table.names, (row,), by_seat=True),)


def _numbered_round(view: View) -> Round:
    return Round(_("Round {round}").format(round=view.round), str(view.round))


def _nothing(*_arguments: object) -> str:
    return ""


_CUES: Mapping[type[Event], Cue] = {GameOver: Cue(2.5, "win")}
_USUAL_CUE = Cue(0.3)
_seat = lru_cache(maxsize=1024)(Seat)


@frozen(kw_only=True, slots=False)
class Description(Generic[V]):
    """One game, for every screen. Its texts are in English, and are translated when shown."""

    _title: str
    _summary: str
    _score_name: str
    printed_rules: Callable[[Any], Sequence[Section]]
    """Given a pack, returns the rules with its amounts."""
    describe: Callable[[Table[V]], Scene]
    name_move: Callable[[Move, V], str]
    """Returns a move as an order, such as "Bid A$ 7"."""
    tell: Callable[[Event, V, Sequence[str]], str]
    """Returns one of the game's own events as a sentence, given a later view and the names."""
    verbs: Mapping[type[Move], Verb] = Factory(dict)
    cues: Mapping[type[Event], Cue] = Factory(dict)
    pages: tuple[SheetPage[V], ...] = (score_sheet_page(_scores_sheet),)
    """The score sheet is first."""
    _house_rules: Callable[[], dict[str, HouseRule]] = dict
    why_not: Callable[[Move, V, Prompt], str] = _nothing
    """Returns what on the table explains why the prompt does not offer a move."""
    slip: Callable[[Move, V, Prompt], str] = _nothing
    """Returns why a legal move looks like a slip, or nothing if it does not."""
    _explain: Callable[[Reason, V], str] = _nothing
    aftermath: Callable[[Moment, Table[V], Table[V]], Sequence[str]] | None = None
    """Returns what came of a reviewed move, given the table before it and at the record's end."""
    luck: Callable[[Table[V], int], Iterable[str]] = lambda end, seat: ()
    """Returns sentences on a seat's luck, each a fact that can be checked in the game's log."""
    decides_in_secret: Callable[[V], bool] = lambda view: bool(view.secret_fields())
    often_forced: bool = False
    """Many decisions have only one legal move, so the screens offer to make those."""
    round: Callable[[V], Round] = _numbered_round
    is_last_round: Callable[[V], bool] = lambda view: False
    """Returns whether the table has voted to finish when this round ends."""
    worth: Callable[[V], tuple[int, ...]] = scores
    """Returns each seat's figure for the chart of a game."""
    sum_headings: Callable[[Sum, V], Sequence[str]] = usual_headings
    """Returns what each amount is, in one of the sums that the rules set."""
    cash: Cash = Cash()  # noqa: RUF009 - it is frozen
    lesson: Callable[[Any], Lesson] | None = None
    """Given the default pack, returns the lesson."""
    summary_for: Callable[[Any], str] = _nothing
    """Given a pack, returns the summary in its names, or nothing if the usual one fits."""
    house_rules_for: Callable[[Any], dict[str, HouseRule]] = lambda pack: {}
    """Given a pack, returns the house rules whose usual words do not fit it, in its names."""
    pack: Pack | None = None
    """The pack whose title and names the words have. See `description_of`."""

    @property
    def title(self) -> str:
        return label(self.pack.title) if self.pack and self.pack.title else _(self._title)

    @property
    def summary(self) -> str:
        """The game in one line."""
        return (self.pack and self.summary_for(self.pack)) or _(self._summary)

    @property
    def score_name(self) -> str:
        """A heading for the figure that ranks the seats, such as "Money and tiles"."""
        return _(self._score_name)

    @property
    def house_rules(self) -> dict[str, HouseRule]:
        """The words for each house rule, by its key in a table's options."""
        return self._house_rules() | (self.house_rules_for(self.pack) if self.pack else {})

    def aliases(self, name: str) -> tuple[str, ...]:
        """Return what a player may type for the game: its `name`, its title, or part of that."""
        title = self.title
        return (name, title, *title.split()[1:], title.partition(" ")[2] or title)

    def rules(self, pack: Pack, options: Mapping[str, Scalar] | None = None) -> tuple[Section, ...]:
        """Return the whole rules with this pack's amounts, and the house rules in `options`."""
        variants = []
        for key, rule in self.house_rules.items():
            value = (options or {}).get(key, next(iter(rule.values)))
            others = (
                _("With “{value}”: {meaning}").format(value=name, meaning=meaning)
                for other, (name, meaning) in rule.values.items()
                if other != value
            )
            variants.append(
                " ".join([f"{self.setting(key, value)}.", self.meaning(key, value), *others])
            )
        votes = _(
            "The host sets the house rules. During the game a player may put some of them to the "
            "vote. More than half of the people decide, and the result holds from the next round."
        )
        house_rules = [Section(_("House rules"), (votes, *variants))] if variants else []
        return (*self.printed_rules(pack), *house_rules)

    def setting(self, rule: str, value: Scalar) -> str:
        """Return a house rule with a value, such as "Reshuffle: yes"."""
        known = self.house_rules[rule]
        return f"{known.name}: {known.values.get(value, [clean(str(value))])[0]}"

    def meaning(self, rule: str, value: Scalar) -> str:
        """Return the sentence on how a house rule is played with this value."""
        return self.house_rules[rule].values.get(value, ("", ""))[1]

    def in_force(self, options: Mapping[str, Scalar]) -> str:
        """Return a table's house rules as one line, or nothing if the game has none."""
        settings = ". ".join(self.setting(rule, options.get(rule)) for rule in self.house_rules)
        return settings and _("House rules. {settings}.").format(settings=settings)

    def explain(self, reason: Reason, view: V) -> str:
        """Return why a hinted move is good, or nothing if no reason is worth telling."""
        if reason.code == PLAYOUTS_WON and "worse" in reason.numbers:
            text = _("In {tried} trial games, the better move won {won} and the other {worse}.")
        elif reason.code == PLAYOUTS_LED and "worse" in reason.numbers:
            text = _(
                "In {tried} trial games, the better move won or was ahead in {won}, "
                "and the other in {worse}."
            )
        elif reason.code == PLAYOUTS_WON:
            text = _("In trial games, this move won {won} out of {tried}.")
        elif reason.code == PLAYOUTS_LED:
            text = _("In trial games, this move won or was ahead in {won} out of {tried}.")
        else:
            return self._explain(reason, view)
        return text.format(**reason.numbers) if reason.numbers["won"] else ""

    def verb(self, kind: type[Move]) -> Verb:
        """Return the verb for a kind of move. By default it is made from the move's name."""
        words = kind.tag.name.replace("_", " ")
        return self.verbs.get(kind) or Verb(words.capitalize(), Phrase(words))

    def cue(self, event: Event) -> Cue:
        return self.cues.get(type(event)) or _CUES.get(type(event), _USUAL_CUE)

    def refusal(self, move: Move, table: Table[V]) -> str:
        """Return why the table's prompt does not offer a move, or nothing if it does."""
        if table.prompt is None or table.prompt.allows(move):
            return ""
        pieces = (piece for piece in self._described(table).pieces() if piece.move == move)
        reason = self._reason(move, next(pieces, None), table.view, table.prompt)
        return text_without(table.unsolved, table.view, reason)

    def option(self, move: Move, table: Table[V]) -> Option:
        """Return a move with its words. A game is asked to name only legal moves and amounts."""
        verb, why_not = self.verb(type(move)), self.refusal(move, table)
        words = verb.word if why_not and not verb.dial else self.name_move(move, table.view)
        return Option(move, words, verb, why_not)

    def scene(self, table: Table[V]) -> Scene:
        """Return the game's scene, completed with what is alike in every game."""
        scene, view = self._described(table), table.view
        zones = zones_without(table.unsolved, scene.zones)
        awaited = () if table.happening else view.to_move
        seats = [_seat(name, at == view.seat, at in awaited) for at, name in enumerate(table.names)]
        if view.result:
            end = result_of(view)
            seats = [
                evolve(seat, won=at in end.winners, place=place, score=Money(view.pack, score))
                for at, (seat, place, score) in enumerate(
                    zip(seats, end.places, end.scores, strict=True)
                )
            ]
            for at in end.forfeited:
                seats[at] = evolve(seats[at], presence="forfeited", note=_("forfeited"))
        return changed(
            scene,
            zones=tuple([self._completed(zone, table) for zone in zones]),
            status=_("The game is over.") if view.result else scene.status or _status(table),
            seats=tuple(seats),
            choice=self._choice(scene, table, table.prompt) if table.prompt else None,
        )

    def _described(self, table: Table[V]) -> Scene:
        """Return the game's scene, or a playable one that shows its author's mistake."""
        try:
            return self.describe(table)
        except Exception as error:
            mistake = authors_mistake(error)
            return Scene(self.title, (Zone("mistake", mistake),), mistake)

    def _reason(self, move: Move, piece: Piece | None, view: V, prompt: Prompt) -> str:
        given = (piece and piece.why_not) or self.why_not(move, view, prompt)
        return given or _("You cannot make that move now.")

    def _completed(self, zone: Zone, table: Table[V]) -> Zone:
        """Give a zone its title, and each piece that is not on offer a reason."""

        def explained(piece: Piece | None) -> Piece | None:
            prompt = table.prompt
            if piece and piece.move and prompt and not (piece.why_not or prompt.allows(piece.move)):
                return evolve(piece, why_not=self._reason(piece.move, piece, table.view, prompt))
            return piece

        title = zone.title or ("" if zone.owner is None else table.names[zone.owner])
        pieces = tuple(map(explained, zone.pieces) if table.prompt else zone.pieces)
        is_complete = (title, pieces) == (zone.title, zone.pieces)
        return zone if is_complete else evolve(zone, title=title, pieces=pieces)

    def _choice(self, scene: Scene, table: Table[V], prompt: Prompt) -> Choice:
        """Return the legal moves as pieces, a dial and buttons, so that none is out of reach."""
        legal = prompt.moves()
        pieces = tuple([p for p in scene.pieces() if p.move and prompt.allows(p.move)])
        kind = next((kind for kind in map(type, legal) if self.verb(kind).dial), None)
        amounts = tuple(sorted([amount_in(move) for move in legal if type(move) is kind]))
        on_pieces = {piece.move for piece in pieces}
        others = [move for move in legal if type(move) is not kind and move not in on_pieces]
        buttons = tuple([self.option(move, table) for move in others])
        default = next((b for b in buttons if b.verb.default), None) or self.option(legal[0], table)
        hides_top = bool(amounts) and (table.view.seat, amounts[-1]) in table.unsolved
        dial = Dial(amounts, kind, self.verb(kind), hides_top) if kind else None
        secret = self.decides_in_secret(table.view)
        return Choice(prompt, buttons, pieces, dial, default.move, default, secret)


_DESCRIPTION = Part[Description[Any]]("marketday.games.{}.description", "DESCRIPTION")


def description_of(game: str, pack: Pack | None = None) -> Description[Any]:
    """Return a game's description, with the title and names of `pack` if one is given.

    Raises Refusal for a game that this computer lacks.
    """
    description = _DESCRIPTION.of(game)
    assert description is not None, "every game has a description"
    return changed(description, pack=pack) if pack and pack.tag.name == game else description


def title_of(game: str, own: Label | None = None) -> str:
    """Return a pack's `own` title, else its game's, else the name of a game that is not here."""
    if own:
        return label(own)
    return description_of(game).title if game in GAMES else game


def awaited_names(table: Table[Any]) -> str:
    """Return the names of the players for whom the table waits, as "Ana and Bo"."""
    return all_of(table.names[seat] for seat in table.view.to_move)


def _status(table: Table[Any]) -> str:
    if table.happening:
        return ""
    if table.prompt:
        return _("Your turn.")
    return _("Waiting for {names}.").format(names=awaited_names(table))
