"""The events that a session yields, besides the server's own notices."""

from enum import Enum, auto
from pathlib import Path

from attrs import frozen

from marketday_protocol.errors import MarketDayError
from marketday_protocol.model import Event, GameOver, Prompt, View
from marketday_protocol.notices import (
    Countdown,
    Nudged,
    Polls,
    RecordLines,
    Refused,
    Said,
    Stalled,
    Stopping,
    Suggestion,
    TableInfo,
    TablePack,
)
from marketday_protocol.record import Record
from marketday_protocol.tournaments import Featured, Forfeited, Results, TournamentInfo


@frozen
class Step:
    """The game has moved on. Over a game's steps, each event comes once and in order."""

    events: tuple[Event, ...]
    view: View
    prompt: Prompt | None
    """The decision that is open after this step. The same one can come with several steps."""
    live: bool = True
    """False on catching up, after joining or a broken link: `events` is all that was missed."""
    rewound: bool = False
    """The server lost its last moves to a power cut, and `events` is the game from its start."""


class DealCheck(Enum):
    """What this client's own check of the deal found."""

    FAIR = auto()
    """The cards follow from the values committed to, and ours is among them."""
    WITHOUT_US = auto()
    """They follow from the others' values. We only watched, or were too slow to reveal ours."""
    UNFAIR = auto()


@frozen
class Finished:
    """Follows a game's last step."""

    result: GameOver
    deal: DealCheck
    record: Record
    path: Path | None
    """Where the record was saved; None if the store keeps no files, or the disk refused it."""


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
    """The answer to `Session.confirm`: the server has dealt with every request so far."""


@frozen
class Dismissed:
    """The last event: we were removed, the seat was opened elsewhere, or the server stayed away."""

    error: MarketDayError


ForwardedNotice = Said | Suggestion | Countdown | Stalled | Polls | Nudged | Stopping | TablePack
"""The notices that a session yields as they are."""
SessionEvent = (
    Step
    | Finished
    | NewTable
    | Disconnected
    | Reconnected
    | Confirmed
    | Dismissed
    | TableInfo
    | Refused
    | TournamentInfo
    | Forfeited
    | Featured
    | Results
    | RecordLines
    | ForwardedNotice
)
