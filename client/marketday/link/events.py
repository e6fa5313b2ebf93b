"""The events that a session yields, and the copy of the game from which its steps come."""

from enum import Enum, auto
from functools import lru_cache
from pathlib import Path

from attrs import frozen

from marketday_protocol.deal import Terms
from marketday_protocol.diff import patch
from marketday_protocol.errors import MarketDayError
from marketday_protocol.games import GAMES
from marketday_protocol.model import Event, GameOver, Pack, Prompt, View, changed
from marketday_protocol.notices import Notice, Snapshot, Update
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
    """The verdict of this client's own check of the deal."""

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
    """The session has moved to its next game, or to another table. All that follows is about it."""


@frozen
class LastRecord:
    """The record of the table's last game has come, for a player who is in the lobby."""

    record: Record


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
    Step
    | Finished
    | NewTable
    | LastRecord
    | Disconnected
    | Reconnected
    | Confirmed
    | Dismissed
    | Notice
)


@lru_cache(maxsize=64)
def _interned(pack: Pack) -> Pack:
    """Return one object for all equal packs, so that a server's pages share what is drawn of it."""
    return pack


class GameMirror:
    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        self.events: list[Event] = []
        self.view: View | None = None
        self.prompt: Prompt | None = None
        self.recorded = False
        """The game's record has come, and has been checked."""
        self._step = 0

    def catch_up(self, snapshot: Snapshot) -> Step:
        heard = len(self.events)
        rewound = snapshot.events[:heard] != tuple(self.events)
        self.events = list(snapshot.events)
        self.view = changed(snapshot.view, pack=_interned(snapshot.view.pack))
        self.prompt, self._step = snapshot.prompt, snapshot.step
        self.recorded &= not rewound
        missed = snapshot.events[0 if rewound else heard :]
        return Step(missed, self.view, self.prompt, snapshot.step == 0 and not heard, rewound)

    def advance(self, update: Update) -> Step | None:
        """Apply an update, or return None if a gap before it needs a snapshot. Raises Malformed."""
        if self.view is None or update.step != self._step + 1:
            return None
        self.view, self._step = patch(self.view, update.changes), update.step
        self.events += update.events
        if update.prompt or self.view.seat not in self.view.to_move:
            self.prompt = update.prompt
        return Step(update.events, self.view, self.prompt)

    def check_deal(self, record: Record, value: str | None) -> DealCheck:
        """Hold the record against the terms and the cards that we saw, and against our value."""
        proof, terms = record.proof, self.terms
        if not (
            record.terms == terms
            and [item for item in record.log if isinstance(item, Event)] == self.events
            and proof.matches(terms)
            and GAMES[terms.pack.tag.name].dealt_fairly(proof, terms, record.log)
        ):
            return DealCheck.UNFAIR
        return (
            DealCheck.FAIR if value is not None and value in proof.values else DealCheck.WITHOUT_US
        )
