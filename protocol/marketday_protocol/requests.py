"""The requests that a client can send."""

from typing import Literal

from attrs import Factory, field, frozen

from marketday_protocol.model import Move, Pack, Scalar, Tag, Tagged

Autoplay = Literal["off", "forced", "all"]
REVISION = 3
"""The revision of the protocol. It goes up with each release that adds kinds of request."""
NAME_LENGTH = 24
CHAT_LENGTH = 300
ID_LENGTH = 32


class Request(Tagged):
    __slots__ = ()
    family = "type"


@frozen
class Player:
    """Someone who asks for a seat."""

    name: str
    person: bool = False
    """True if the player is a person. Only people vote, host a table and slow it to its pace."""
    token: str | None = field(default=None, repr=False)
    """A secret of the client's own choosing, which makes the request safe to repeat."""
    commitment: str | None = None
    """The SHA-256, in hex, of a random value to add to the deal."""


@frozen
class Hello(Request):
    """The first message on every connection."""

    tag = Tag(0, "hello")
    password: str = field(default="", repr=False)
    whole_views: bool = False
    """Ask for a whole view after each move, in place of a diff."""
    revision: int = REVISION
    """The revision that the client was written for. Every client is sent the same."""


@frozen
class Play(Request):
    """Make a move. `prompt` is the id of the prompt that it answers, if it needs one."""

    tag = Tag(1, "play")
    move: Move
    prompt: int | None = None


@frozen
class ListTables(Request):
    tag = Tag(2, "list_tables")


@frozen
class QuickMatch(Request):
    """Sit at the oldest waiting table of this kind, or open one. It starts when full."""

    tag = Tag(3, "quick_match")
    player: Player
    game: str
    seats: int
    options: dict[str, Scalar] = Factory(dict)
    bots: tuple[str, ...] = ()
    """House bots to bring along, as far as there is room."""


@frozen
class Open(Request):
    """Open a table and host it. If `bots` fill it, it starts at once."""

    tag = Tag(4, "open")
    player: Player
    game: str
    seats: int
    options: dict[str, Scalar] = Factory(dict)
    bots: tuple[str, ...] = ()
    pack: Pack | None = None
    grows: bool = False
    """Add a seat for each person who comes, up to the game's limit."""


@frozen
class Join(Request):
    tag = Tag(5, "join")
    player: Player
    table: str
    """The table's code, in any letter case."""


@frozen
class Watch(Request):
    tag = Tag(6, "watch")
    name: str
    table: str


@frozen
class Resume(Request):
    """Take one's seat again, in a running game or a finished one."""

    tag = Tag(7, "resume")
    id: str
    token: str = field(repr=False)


@frozen
class Rematch(Request):
    """After a game, be ready for the next one at the same table."""

    tag = Tag(8, "rematch")
    player: Player


@frozen
class Configure(Request):
    """The host changes the table before the game. Without `pack`, it keeps the one it has."""

    tag = Tag(9, "configure")
    game: str
    seats: int
    options: dict[str, Scalar] = Factory(dict)
    pack: Pack | None = None


@frozen
class AddBot(Request):
    tag = Tag(10, "add_bot")
    bot: str = "steady"


@frozen
class Remove(Request):
    """The host frees a seat before the game."""

    tag = Tag(11, "remove")
    seat: int


@frozen
class Start(Request):
    """The host starts the game. House bots take the empty seats."""

    tag = Tag(12, "start")


@frozen
class Reveal(Request):
    """The answer to `dealing`: the value behind one's commitment."""

    tag = Tag(13, "reveal")
    value: str = field(repr=False)


@frozen
class Hint(Request):
    tag = Tag(14, "hint")


@frozen
class Auto(Request):
    """Have a house bot make all of one's moves, only the forced ones, or none."""

    tag = Tag(15, "auto")
    moves: Autoplay = "all"


@frozen
class Pause(Request):
    tag = Tag(16, "pause")
    paused: bool = True


@frozen
class StandIn(Request):
    """Hand an absent player's seat to a house bot until they come back."""

    tag = Tag(17, "stand_in")
    seat: int


@frozen
class Chat(Request):
    tag = Tag(18, "chat")
    text: str


@frozen
class Leave(Request):
    """Get up on purpose. In a running game a house bot takes over, and the token stays good."""

    tag = Tag(19, "leave")


@frozen
class Resync(Request):
    """Ask for a new snapshot."""

    tag = Tag(20, "resync")


@frozen
class GetRecord(Request):
    tag = Tag(21, "get_record")


@frozen
class Idempotent(Request):
    """A chat line or a move without a prompt that is safe to repeat. `receipt` answers it.

    With neither, it only asks for the receipt, which shows that all earlier requests are done.
    """

    tag = Tag(22, "once")
    id: str
    """The id is random, and new for each line or move."""
    text: str | None = None
    move: Move | None = None


@frozen
class AskSeat(Request):
    """Ask a table's host for a seat that is taken, and watch until the answer comes."""

    tag = Tag(23, "ask_seat")
    player: Player
    table: str
    seat: int


@frozen
class AnswerSeat(Request):
    """The host gives a seat to whoever asked for it, or declines."""

    tag = Tag(24, "answer_seat")
    seat: int
    name: str
    """The asker's name, so that consent cannot reach someone who asked a moment later."""
    yes: bool


@frozen
class Nudge(Request):
    """Remind a player that the table is waiting."""

    tag = Tag(25, "nudge")
    seat: int


@frozen
class StandInForIdle(Request):
    """The host has a house bot play for a connected but idle player, until that player acts."""

    tag = Tag(26, "cover")
    seat: int


@frozen
class SetClock(Request):
    """The host changes the seconds for a decision in a running game. 0 stops the clock."""

    tag = Tag(27, "set_clock")
    seconds: float


@frozen
class Adjourn(Request):
    """The host closes for the night. That is a pause, which any player can end."""

    tag = Tag(28, "adjourn")


@frozen
class HoldRematch(Request):
    """After a game, the host has the next one wait for `start`, to change its settings."""

    tag = Tag(29, "hold_rematch")


@frozen
class GetPack(Request):
    tag = Tag(30, "get_pack")
