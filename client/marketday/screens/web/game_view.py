"""What a page shows of one presenter's table, for players, spectators and the TV alike."""

import asyncio
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from attrs import evolve

from marketday.language import _
from marketday.link.events import Finished, NewTable
from marketday.presenter.beats import Beat
from marketday.presenter.description import Table
from marketday.presenter.review import Chart, worth_chart
from marketday.presenter.scene import Choice, Scene, Verb
from marketday.presenter.table import status
from marketday.presenter.table.presenter import TablePresenter, TableUpdate
from marketday.presenter.table.state import TableState
from marketday.presenter.table.status import Status
from marketday.presenter.tasks import weakly
from marketday.screens.web.page import Page, Phase, Toast
from marketday.screens.web.templating import json_of
from marketday_protocol.codec import from_json
from marketday_protocol.errors import MarketDayError
from marketday_protocol.model import Move

_MOST_ANNOUNCED = 8
_MOST_LABELS = 200
"""On a longer dial, the words for a higher amount wait for the server."""
_PLACE = re.compile(r"-1|[0-9]{1,9}")


class GameView:
    def __init__(
        self, page: Page, presenter: TablePresenter, on_beat: Callable[[], None] = lambda: None
    ) -> None:
        self.presenter, self.board, self.sums = presenter, presenter.board, presenter.sums
        self.speaks = True
        """Of several seats on one device, only one tells what all of them hear."""
        self.dial_verb: Verb | None = None
        """The last decision's dial stays between turns, so that nothing moves under a thumb."""
        self.hint = ""
        """The last hint. It is drawn with the player's decision, so no one else is shown it."""
        self.chart: Chart | None = None
        """The chart of a finished game."""
        self._page, self._on_beat = page, on_beat
        self._announced = 0
        """How much of the log a screen reader has been given."""
        self._had_turn = False
        code, log = page.left_behind
        same_table = code == self.state.table.table
        self._earlier_chat = [each for each in log if each.kind == "chat" and same_table]
        self._take_up_chat()
        self.board.watch(weakly(self._show))
        self.sums.on_change = page.redraw

    @property
    def state(self) -> TableState:
        return self.presenter.state

    @property
    def scene(self) -> Scene:
        return self.board.scene

    @property
    def phase(self) -> Phase:
        if self.board.beat is None:
            return "waiting"
        is_over = self.state.finished and self.board.settled and not self.sums.holds_result
        return "over" if is_over else "playing"

    @property
    def offline(self) -> str:
        """What to say if the server goes away. It is empty unless that is expected."""
        expected = self.state.table.adjourned or self.state.stopped
        return _("The game is saved, and goes on when the server is back.") if expected else ""

    @property
    def status(self) -> Status:
        """The status line. It offers nothing for after the game until the board has got there."""
        now = status.status(self.state, self.scene if self.board.beat else None)
        return evolve(now, offers=()) if self.state.finished and self.phase != "over" else now

    @property
    def latest(self) -> str:
        """The last event that the board has shown, unless the status or a question tells of it."""
        last = next((each.text for each in self.presenter.log[-1:] if each.kind == "event"), "")
        asked = any(each.text.startswith(last[:-1]) for each in status.open_questions(self.state))
        return "" if asked or last.startswith(self.scene.status) else last

    @property
    def public(self) -> Table[Any]:
        """The table on show, for its sheets. A shared device's has no secrets."""
        table = self.board.table
        view = table.view.without_secrets() if self.board.shared else table.view
        return evolve(table, view=view, names=self.state.names)

    def labels(self, choice: Choice) -> dict[str, str]:
        """Return the main button's words for each thing that `move_for` may be given.

        With these the page shows a choice at once, and need not wait for the server.
        """
        moves = {"-1": choice.default} if choice.dial else {}
        if dial := choice.dial:
            moves |= {str(at): dial.move(n) for at, n in enumerate(dial.amounts[:_MOST_LABELS])}
        offered = [each.move for each in choice.pieces] + [each.move for each in choice.buttons]
        moves |= {json_of(move): move for move in offered if move}
        name, view = self.state.game.name_move, self.state.view
        return {text: name(move, view) for text, move in moves.items()}

    def move_for(self, text: str) -> Move | None:
        """Read a move, or a place on the dial, where -1 is the default. Raises Malformed."""
        if not _PLACE.fullmatch(text):
            return from_json(text, Move, self.state.table.game)
        choice, place = self.scene.choice if self.board.prompt else None, int(text)
        if not (choice and choice.dial and place < len(choice.dial.amounts)):
            return None
        return choice.default if place < 0 else choice.dial.move(choice.dial.amounts[place])

    def _take_up_chat(self) -> None:
        """Put the chat from before a change of language back, once the log has been told anew."""
        if self.state.view or self.state.in_lobby:
            self.presenter.log += self._earlier_chat
            self._earlier_chat = []

    async def follow(self, update: TableUpdate) -> None:
        """Take in an update. Its events are told when the board shows them."""
        before, state, page = update.before, self.state, self._page
        self._take_up_chat()
        if isinstance(update.event, NewTable):
            self._announced, self.dial_verb = len(self.presenter.log), None
        if state.hinted and not (before.hinted or state.lesson):  # A learner does the choosing.
            self.board.select(state.hinted)
        if update.calls_player:
            page.sound("turn")
        if state.open_votes.keys() - before.open_votes.keys():
            page.notify(None)  # The last vote's outcome would be taken for this one's.
        for message in update.messages:
            if message.kind == "hint":
                self.hint = message.text
            elif message.kind == "status" and self.speaks:
                page.announce(message.text)
            elif message.kind in ("refusal", "nudge") or (self.speaks and message.kind != "event"):
                page.notify(Toast(message.text, message.kind, message.speaker))
        page.redraw()
        if isinstance(update.event, Finished):
            self.chart = None
            with suppress(MarketDayError):
                replay = await asyncio.to_thread(page.services.replay, update.event.record)
                self.chart = worth_chart(replay)
                page.redraw()

    def _show(self, beat: Beat | None) -> None:
        """A beat has begun, or with None the last one has settled."""
        page, log = self._page, self.presenter.log
        if beat or self.state.finished:
            page.redraw()
        if self.sums.in_front and self.sums.holds_result and page.dialog:
            page.open(None)  # An open sheet would show the total.
        if beat is None:
            return
        # The sentence on the winner has their total, which someone here may be adding up.
        ends = beat.table.view.result and (self.sums.holds_result or self.board.beside)
        for message in log[self._announced :][-_MOST_ANNOUNCED:]:
            if (
                message.kind == "event"
                and self.speaks
                and not (ends and self.state.table.options.get("sums"))
            ):
                page.announce(message.text)
        choice = self.scene.choice if self.board.prompt else None
        page.sound("turn" if choice and not self._had_turn else beat.sound * self.speaks)
        if choice:
            self.dial_verb = choice.dial.verb if choice.dial else None
        self._announced, self._had_turn = len(log), bool(choice)
        self._on_beat()
