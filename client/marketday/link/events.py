"""The events that a session yields, besides the server's own notices."""

from enum import Enum, auto
from pathlib import Path

from attrs import frozen

from marketday_protocol.errors import MarketDayError
from marketday_protocol.model import Event, GameOver, Prompt, View
from marketday_protocol.notices import Notice
from marketday_protocol.record import Record


@frozen
class Step:
    """The game has moved on. Over a game's steps, each event comes once and in order."""

    events: tuple[Event, ...]
    view: View
    prompt: Prompt | None
    """This decision is open after the step. The same one can come with several steps."""
    live: bool = True
    """A step that is not live has all that was missed, before joining or over a broken link."""
    rewound: bool = False
    """The server lost its last moves to a power cut, and `events` is the game from its start."""


class DealCheck(Enum):
    """What this client's own check of the deal found."""

    FAIR = auto()
    """The cards follow from the values committed to, and ours is among them."""
    WITHOUT_US = auto()
    """The cards follow from the others' values. We only watched, or revealed ours too late."""
    UNFAIR = auto()


@frozen
class Finished:
    """The game is over, and its record has been checked. This follows the game's last step."""

    result: GameOver
    deal: DealCheck
    record: Record
    path: Path | None
    """The record was saved here. It is None if the store keeps no files, or the disk refused it."""


@frozen
class NewTable:
    """The session has moved to a rematch or a tournament's table. All that follows is about it."""


@frozen
class Disconnected:
    """The link broke, and the session is reconnecting."""


@frozen
class Reconnected:
    """The session has its seat again, and a step follows if a game is on."""


@frozen
class Confirmed:
    """The server has dealt with every request so far. This answers `Session.confirm`."""


@frozen
class Dismissed:
    """The session has ended: we were removed, the seat is open elsewhere, or the server left."""

    error: MarketDayError


SessionEvent = (
    Step | Finished | NewTable | Disconnected | Reconnected | Confirmed | Dismissed | Notice
)
