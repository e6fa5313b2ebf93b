"""A table as plain data. A game describes it once, and every screen draws that and nothing else."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from typing import Literal

from attrs import field, frozen

from marketday.language import _
from marketday.language.typed import Phrase
from marketday_protocol.model import Move, Prompt

Value = int | str
"""A figure or a few words. `language.written` makes text of it, with the currency of a `Money`."""
HIDDEN = "?"
"""This stands for an amount that its owner has yet to work out."""


def _texts(texts: Iterable[str]) -> tuple[str, ...]:
    """Return the texts as a tuple, because screens cache by piece, so a piece must be hashable."""
    return tuple(texts)


@frozen
class Field:
    """A labelled figure in a zone, such as a player's money."""

    label: str
    value: Value
    key: str = ""
    """A skin finds the field by this key."""
    piece: "Piece | None" = None
    """The piece that the figure is about, such as the one that is being saved for."""


@frozen
class Obstacle:
    """What keeps a piece out of reach, in a form that is shown without words."""

    kind: Literal["money", "copies", "limit", "stock", "closed", "blocked", "surpassed"]
    number: int = 0
    """The money that is missing, or the number of copies that are held."""
    causes: tuple[str, ...] = ()
    """The keys of the pieces that stand in the way."""


@frozen(cache_hash=True)
class Piece:
    """A card, a tile or a token. It keeps its key when it changes zone, so it can be animated."""

    key: str
    label: str = ""
    number: int | None = None
    """The figure on its face."""
    picture: str = ""
    """An emoji, or the name of one of our pictures. Without it, the label may find one."""
    face_down: bool = False
    """A face-down piece has a label or a number only for the player who may look at it."""
    move: Move | None = None
    """The move that choosing the piece makes, whether or not that is legal now."""
    why_not: str = ""
    """A sentence that says why the piece cannot be chosen."""
    owner: int | None = None
    """The seat whose name and colour the piece carries."""
    note: str = ""
    """A word or two beside the piece, such as "passed"."""
    detail: str = ""
    """A line that is shown while the piece is chosen."""
    colour: int | None = None
    """Pieces with the same number here get the same colour, as a suit does."""
    comes_from: str = ""
    """The key of the piece or zone from which it arrives, if its own key is new."""
    aliases: tuple[str, ...] = field(default=(), converter=_texts)
    """Other names that may be typed for it. Its number is one only if it is listed here."""
    marks: tuple[str, ...] = field(default=(), converter=_texts)
    """Facts that a skin may show, such as "wanted". A screen need not know them."""
    among: tuple[str, ...] = field(default=(), converter=_texts)
    """The labels of all that it must be told from, such as a price list's tiles, with its own."""
    obstacle: Obstacle | None = None
    """What `why_not` says, for a player who cannot read it."""

    @property
    def dimmed(self) -> bool:
        """Return whether it looks out of reach. One that the player has surpassed does not."""
        return bool(self.why_not) and not (self.obstacle and self.obstacle.kind == "surpassed")


@frozen(cache_hash=True)
class Zone:
    """A part of the table, such as a hand, a pile or a player's shop."""

    key: str
    title: str = ""
    """A zone with an owner and no title is headed by the owner's name."""
    owner: int | None = None
    fields: tuple[Field, ...] = ()
    pieces: tuple[Piece | None, ...] = ()
    """The zone's pieces, with None for an empty place."""
    note: str = ""
    """A word or two on what is going on there, such as "buying"."""
    size: int = 0
    """The number of places, in a zone whose pieces keep their places."""
    rearrange: Callable[[int, int], Move] | None = None
    """Makes the move that takes a piece from one place to another, where the viewer may do so."""
    spoken: str | None = None
    """The zone in a sentence, if that is better than a list of its fields and pieces."""

    def __iter__(self) -> Iterator[Piece]:
        return filter(None, self.pieces)

    def field(self, key: str) -> Field | None:
        return next((field for field in self.fields if field.key == key), None)


@frozen
class Verb:
    """The way in which one kind of move is shown, pressed and typed."""

    _word: str
    typed: Phrase
    key: str = ""
    """The terminal's key for it, if it has a button."""
    icon: str = ""
    dial: bool = False
    """The move's only field is an amount, which is chosen on a dial."""
    spends: bool = False
    """The move costs money, so a key that is held down must not make it."""
    default: bool = False
    """The move is chosen at first wherever it is legal. Otherwise the first legal move is."""

    @property
    def word(self) -> str:
        """The text for a small button, such as "Pass"."""
        return _(self._word)


@frozen
class Option:
    """A move, with its words."""

    move: Move
    label: str
    verb: Verb
    why_not: str = ""
    """A sentence that says why the move is not legal. It is empty if the move is."""


@frozen
class Dial:
    """The legal amounts for one kind of move, the lowest first."""

    amounts: tuple[int, ...]
    move: Callable[[int], Move]
    """Makes the move for an amount."""
    verb: Verb
    hides_top: bool = False
    """The highest amount is the answer to the player's sum, so it is not shown unless chosen."""

    def amount_of(self, move: Move | None) -> int | None:
        """Return the amount of a move of the dial's kind, legal or not, and None for any other."""
        return amount_in(move) if move and type(move) is self.move else None


@frozen
class Choice:
    """The decision on offer. Each legal move is a button, a piece, or an amount on the dial."""

    prompt: Prompt
    buttons: tuple[Option, ...]
    pieces: tuple[Piece, ...]
    """The pieces whose moves are legal."""
    dial: Dial | None
    default: Move
    """The move that is chosen until the player chooses another."""
    chosen: Option
    """The move that Enter, or the main button, makes."""
    secret: bool
    """Others must not see the screen while the player decides."""
    asked: Piece | None = None
    """The piece out of reach whose obstacle is pointed out, because the player has tried it."""
    taught: tuple[Move, ...] = ()
    """In a lesson, the moves that it accepts now. It suggests the first."""

    @property
    def forced(self) -> bool:
        return len(self.prompt.legal) == 1 and len(self.prompt.moves()) == 1

    @property
    def undecided(self) -> bool:
        """Return whether a learner has yet to choose a move that the lesson accepts."""
        return bool(self.taught) and self.chosen.move not in self.taught

    @property
    def obstacle(self) -> Obstacle | None:
        """The obstacle that is pointed out."""
        return self.asked.obstacle if self.asked else None

    def roles(self, piece: Piece) -> tuple[str, ...]:
        """Return why a piece stands out: it is "asked" about, a "cause" of that, or "taught"."""
        if not (self.asked or self.taught):
            return ()
        roles = {
            "asked": self.asked and self.asked.key == piece.key,
            "cause": self.obstacle and piece.key in self.obstacle.causes,
            "taught": self.undecided and piece.move in self.taught,
        }
        return tuple([role for role, holds in roles.items() if holds])

    def offers(self, piece: Piece) -> bool:
        return piece.move is not None and self.prompt.allows(piece.move)

    def highlights(self, piece: Piece) -> bool:
        """Return whether the chosen move is the piece's, or on a dial would reach the piece."""
        dial, move = self.dial, self.chosen.move
        if dial and not self.chosen.why_not and (amount := dial.amount_of(move)) is not None:
            least = (dial.amount_of(each.move) for each in self.pieces)
            reached = max((each for each in least if each and each <= amount), default=None)
            return reached is not None and reached == dial.amount_of(piece.move)
        return piece.move == move and not (self.undecided and move == self.default)

    def stepped(self, steps: int) -> Move:
        """Return the legal move that is `steps` along from the chosen one. Buttons are first."""
        dial, chosen = self.dial, self.chosen.move
        by_piece = (
            p.move for p in self.pieces if p.move and type(p.move) is not (dial and dial.move)
        )
        row = [*dict.fromkeys([*(button.move for button in self.buttons), *by_piece])]
        amounts = dial.amounts if dial else ()
        if dial and (amount := dial.amount_of(chosen)) is not None:
            # A typed amount may lie between two legal ones.
            among = bisect_right(amounts, amount) - 1 if steps > 0 else bisect_left(amounts, amount)
            at = len(row) + among
        else:
            at = row.index(chosen) if chosen in row else 0
        at = max(0, min(at + steps, len(row) + len(amounts) - 1))
        return dial.move(amounts[at - len(row)]) if dial and at >= len(row) else row[at]


Presence = Literal["", "bot", "stand_in", "left", "away", "auto", "forced", "forfeited"]


@frozen(cache_hash=True)
class Seat:
    """The player in a seat."""

    name: str
    you: bool = False
    awaited: bool = False
    """The table waits for this seat's move."""
    won: bool = False
    place: int | None = None
    """The seat's place, from 1, once the game is over."""
    score: int | None = None
    """The figure that gave it that place."""
    presence: Presence = ""
    note: str = ""
    """The presence in a word or two."""
    seconds: float | None = None
    """The time that is left on the seat's clock."""
    clock_runs: bool = False


@frozen(slots=False)
class Scene:
    """All that a board shows at one instant. Market Day adds `seats` and `choice` to a game's."""

    title: str
    """A heading that says how far the game has come, such as "Round 3"."""
    zones: tuple[Zone, ...]
    status: str = ""
    """A line that says what the viewer has to decide, or what the table is waiting for."""
    note: str = ""
    """A reminder of the rule that is in play."""
    seats: tuple[Seat, ...] = ()
    choice: Choice | None = None
    arranging: bool = False
    """The viewer has opened the zone that they may rearrange."""
    lifted: int | None = None
    """The place in that zone of the piece that they have picked up."""

    @property
    def viewer(self) -> int | None:
        return next((at for at, seat in enumerate(self.seats) if seat.you), None)

    @property
    def clockwise(self) -> list[int]:
        """The seats, from the viewer's own."""
        first = self.viewer or 0
        return [*range(first, len(self.seats)), *range(first)]

    def zone(self, key: str) -> Zone | None:
        for zone in self.zones:
            if zone.key == key:
                return zone
        return None

    def pieces(self) -> Iterator[Piece]:
        return (piece for zone in self.zones for piece in zone)


@frozen
class Row:
    """A line of a sheet."""

    heading: str
    cells: tuple[Value | None, ...]
    total: bool = False
    piece: Piece | None = None
    """The piece that the line is about, whose picture or colour goes with it."""
    spoken: str = ""
    """The line in sentences, if those are better than a list of its cells."""


@frozen
class Sheet:
    """A table of figures, such as a score sheet or a price list."""

    columns: tuple[str, ...]
    rows: tuple[Row, ...]
    title: str = ""
    owner: int | None = None
    by_seat: bool = False
    """The columns are the seats, in order."""


def amount_in(move: Move) -> int:
    """Return the only field of a move that is made on a dial."""
    amount: int = getattr(move, move.__match_args__[0])  # type: ignore[attr-defined]
    return amount
