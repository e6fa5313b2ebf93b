"""A client's copy of a game: a snapshot, with the updates since applied to it."""

from marketday.link.events import DealCheck, Step
from marketday_protocol.deal import Terms
from marketday_protocol.diff import patch
from marketday_protocol.games import GAMES
from marketday_protocol.model import Event, Prompt, View
from marketday_protocol.notices import Snapshot, Update
from marketday_protocol.record import Record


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
        self.view, self.prompt, self._step = snapshot.view, snapshot.prompt, snapshot.step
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
