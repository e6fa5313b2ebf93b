"""The notices that the server can send."""

from typing import Any, Literal, get_args

from attrs import Factory, field, frozen

from marketday_protocol import model
from marketday_protocol.analysis import Reason
from marketday_protocol.deal import Proof, Terms
from marketday_protocol.errors import Code
from marketday_protocol.model import Event, Move, Prompt, Tag, View
from marketday_protocol.requests import REVISION, Autoplay

Phase = Literal["waiting", "dealing", "playing", "over"]
Kind = Literal["person", "bot", "house"]
Absence = Literal["left", "disconnected", "idle"]
TableKind = Literal["family", "solo", "quick_match", "tournament", "lesson"]
Return = Literal["unvouched", "retaken"]
UndoStatus = Literal["free", "vote", "no_move", "card_shown"]
Feature = Literal[
    "undo", "finish", "abandon", "vote", "hint", "auto", "pause", "stand_in", "cover",
    "ask_seat", "set_clock", "adjourn", "configure", "rematch",
]  # fmt: skip
"""The features that can be switched off at a table. Each is named after its request or move."""
FEATURES: tuple[Feature, ...] = get_args(Feature)
Change = tuple[Any, ...]
"""A view's field, any indexes into it, and the new value there. See `diff`."""


class Notice(model.Tagged):
    __slots__ = ()
    family = "type"


@frozen
class Welcome(Notice):
    """The answer to `hello`."""

    tag = Tag(0, "welcome")
    server: str
    """An id that stays the same when the server restarts or its address changes."""
    bots: tuple[str, ...]
    """The house bots on offer."""
    revision: int = REVISION
    """The revision of the protocol that the server speaks."""


@frozen
class Update(Notice):
    """One move's events and what it changed. `step` goes up by one each time."""

    tag = Tag(1, "update")
    step: int
    events: tuple[Event, ...]
    changes: tuple[Change, ...]
    prompt: Prompt | None = None
    """A new prompt. An earlier one stays open for as long as the seat is in `to_move`."""


@frozen
class WholeUpdate(Notice):
    """An `update` for a client that asked for whole views."""

    tag = Tag(2, "whole_update")
    step: int
    events: tuple[Event, ...]
    view: View
    prompt: Prompt | None = None


@frozen
class Snapshot(Notice):
    """The game so far: the view, every event since the deal, and the open prompt."""

    tag = Tag(3, "snapshot")
    step: int
    events: tuple[Event, ...]
    view: View
    prompt: Prompt | None = None


@frozen
class Seated(Notice):
    """The client is at a table. `id` and `token` bring it back; a spectator has no seat."""

    tag = Tag(4, "seated")
    id: str
    table: str
    seat: int | None
    token: str | None = field(repr=False)


@frozen
class Occupant:
    name: str
    kind: Kind
    connected: bool
    auto: Autoplay
    stand_in: bool
    """A house bot plays for the absent owner."""
    left_out: bool
    """The seat was too slow to reveal its random value, so the deal went on without it."""
    absence: Absence | None = None
    """The reason for the stand-in."""
    wins: int = 0
    """The owner's wins at this table."""
    asked_by: str | None = None
    """The name of someone who waits for the host's consent to take this seat."""
    ready: bool = True
    """False while the owner is still at the last game's result."""
    returned: Return | None = None
    """The seat went to a device that nobody vouched for, or was taken back from one."""


@frozen
class Score:
    """A line of a table's scoreboard."""

    name: str
    kind: Kind
    wins: int
    ready: bool | None
    """Whether the player is ready for the next game. None is for one who has no seat in it."""


@frozen
class TableInfo(Notice):
    """Everything about a table except its game. It is sent whenever any of it changes."""

    tag = Tag(5, "table")
    table: str
    game: str
    phase: Phase
    seats: tuple[Occupant | None, ...]
    host: int | None
    options: dict[str, model.Scalar]
    pack: model.Label
    """The pack's title."""
    quick: bool
    """True if the table starts by itself when full."""
    paused: bool
    spectators: int
    rematch: str | None
    """After a game, this is the table's code once someone is ready for the next."""
    watching: tuple[str, ...] = ()
    """The names of the first spectators."""
    paused_by: str | None = None
    adjourned: bool = False
    """The pause is for the night."""
    games: int = 0
    """The number of games at this table that have had a winner."""
    off: dict[str, str] = Factory(dict)
    """The reason why each feature is off, such as `option`, `quick_match` or `tournament`."""
    custom_pack: bool = False
    """The pack is not the one that comes with the game."""
    kind: TableKind = "family"
    has_room: bool = False
    """Another person can sit down for the next game."""
    scores: tuple[Score, ...] = ()
    """Everyone who has played here or is about to. It is empty until a game has ended."""
    not_ready: tuple[str, ...] = ()
    """The players who have not asked for the next game, and the people who could still sit down."""


@frozen
class Tables(Notice):
    tag = Tag(6, "tables")
    tables: tuple[TableInfo, ...]


@frozen
class Dealing(Notice):
    """The terms are settled: a client that committed to a value now reveals it."""

    tag = Tag(7, "dealing")
    terms: Terms


@frozen
class Ended(Notice):
    """This notice follows a game's last update, with what is needed to check the deal."""

    tag = Tag(8, "ended")
    proof: Proof


@frozen
class RecordLines(Notice):
    tag = Tag(9, "record")
    lines: tuple[str, ...]


@frozen
class Countdown(Notice):
    """The seconds that each seat has left to decide. Only tables with a clock send it."""

    tag = Tag(10, "countdown")
    seconds: tuple[float | None, ...]


@frozen
class Suggestion(Notice):
    """The answer to `hint`."""

    tag = Tag(11, "suggestion")
    prompt: int
    move: Move
    reason: Reason | None = None


@frozen
class Said(Notice):
    tag = Tag(12, "said")
    name: str
    seat: int | None
    text: str


@frozen
class Stalled(Notice):
    """The server cannot store moves, so all play waits. A `reason` of None ends the wait."""

    tag = Tag(13, "stalled")
    reason: str | None


@frozen
class Refused(Notice):
    """A request changed nothing. `prompt` is the id that a refused move quoted."""

    tag = Tag(14, "refused")
    code: Code
    text: str
    prompt: int | None = None


@frozen
class Receipt(Notice):
    """The idempotent request with this id has been dealt with, now or earlier."""

    tag = Tag(15, "receipt")
    id: str


@frozen
class Polls(Notice):
    """A forgiving table's polls. They follow each snapshot, and each update that changes them."""

    tag = Tag(16, "polls")
    undo: tuple[UndoStatus, ...]
    """The effect that each seat's `undo` would have just now."""
    open: tuple[model.Motion, ...]
    """The open polls. The first of a poll's `ayes` asked for it."""
    undoing: Event | None = None
    """The first event of the move that the open poll on an undo would take back."""


@frozen
class Nudged(Notice):
    tag = Tag(17, "nudged")
    name: str
    """The name of whoever sent the reminder."""
    seat: int


@frozen
class Stopping(Notice):
    """The server is being stopped on purpose. Its games are kept."""

    tag = Tag(18, "stopping")


@frozen
class TablePack(Notice):
    """The answer to `get_pack`."""

    tag = Tag(19, "pack")
    pack: model.Pack


@frozen
class Rights(Notice):
    """What a person or a spectator may do at the table. It comes before the change that it fits."""

    tag = Tag(20, "rights")
    actions: dict[str, str]
    """The actions that there are for them, each with the key of the reason why it is off, or ""."""
