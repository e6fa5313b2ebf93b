"""What a page shows of one presenter's table, for players, spectators and the TV alike."""

import asyncio
from contextlib import suppress

from attrs import evolve

from marketday.language import _
from marketday.link.events import Finished, NewTable, Step
from marketday.presenter.beats import narrate
from marketday.presenter.table import result, status
from marketday.presenter.table.presenter import TablePresenter, TableUpdate
from marketday.presenter.table.state import TableState
from marketday.presenter.table.status import Status
from marketday.screens.web.boards import BOARDS
from marketday.screens.web.boards.board import Board, Moment, Scene
from marketday.screens.web.page import Page, Phase, Toast
from marketday_protocol.errors import MarketDayError
from marketday_protocol.model import Move

_FOR_ONE_PLAYER = ("hint", "refusal", "nudge")


class GameView:
    def __init__(self, page: Page, presenter: TablePresenter) -> None:
        self.presenter = presenter
        self.selected: Move | None = None
        """What the player has tapped, for the open prompt."""
        self.worths: list[tuple[int, ...]] = []
        """For the chart of a finished game."""
        self._page = page
        self._moment: Moment | None = None
        self._timer: asyncio.TimerHandle | None = None

    @property
    def state(self) -> TableState:
        return self.presenter.state

    @property
    def board(self) -> Board:
        return BOARDS[self.state.table.game]

    @property
    def phase(self) -> Phase:
        if self.state.view is None:
            return "waiting"
        return "over" if self.state.finished and not self._moment else "playing"

    @property
    def offline(self) -> str:
        """See `Screen.offline`. Empty unless the server is expected to go away."""
        expected = self.state.table.adjourned or self.state.stopped
        return _("The game is saved, and goes on when the server is back.") if expected else ""

    @property
    def latest(self) -> str:
        """The last event, unless it would give away what the board has not shown yet."""
        log = self.presenter.log
        return log[-1].text if log and log[-1].kind == "event" and not self._moment else ""

    @property
    def shown(self) -> object:
        """Equal for two spectators who see the same, and quick to compare."""
        state = self.state
        return evolve(state, events=(), own_name=""), len(state.events), self.latest, self._moment

    @property
    def status(self) -> Status:
        """It does not run ahead of a board that holds a moment."""
        state = self.state
        if self._moment and state.view and not status.interruption(state):
            told = narrate(self._moment.events[0], state.view, state.names)
            return Status(self._moment.caption or told)
        return status.status(state)

    def scene(self, *, covered: bool = False) -> Scene:
        """With `covered`, the player's own secrets are hidden too."""
        state, moment = self.state, self._moment
        assert state.view is not None
        prompt = None if moment or state.halted or not state.connected else state.decision
        chosen = (
            (self.selected or state.hinted or self.board.default_move(prompt)) if prompt else None
        )
        return Scene(
            moment.view if moment else state.view,
            state.names,
            state.events,
            moment.events if moment else (),
            prompt,
            chosen,
            state,
            covered,
        )

    async def follow(self, update: TableUpdate, *, first: bool = True) -> None:
        """Take in an update. Of several seats on one device, the `first` tells what all hear."""
        event, before, state, page = update.event, update.before, self.state, self._page
        if state.prompt is not before.prompt or state.hinted != before.hinted:
            self.selected = None
            if page.toast and page.toast.kind == "hint":
                page.notify(None)
        if isinstance(event, NewTable) or (isinstance(event, Step) and not event.live):
            self._end_moment()
        elif isinstance(event, Step) and before.view:
            self._hold(self.board.moment(before.view, event.events), audible=first)
        if update.calls_player or (state.decision and not before.prompt and not self._moment):
            page.sound("turn")
        for message in update.messages[-8:]:
            if not (first or message.kind in _FOR_ONE_PLAYER):
                continue
            page.announce(f"{message.speaker} {message.text}")
            if message.kind not in ("event", "status") and not (state.lesson and message.move):
                page.notify(Toast(message.text, message.kind, message.speaker))
        page.redraw()
        if isinstance(event, Finished):
            await self._draw_chart(event)

    def _hold(self, moment: Moment | None, *, audible: bool) -> None:
        """Show a moment at once, in place of any other, so that all screens show it together."""
        if moment is None:
            return
        self._page.sound(moment.sound if audible else "")
        pace = min(self.state.pace, 1.5)
        self._end_moment()
        if pace:
            self._moment = moment
            self._timer = asyncio.get_running_loop().call_later(
                moment.seconds * pace, self._after_moment
            )

    def _after_moment(self) -> None:
        self._end_moment()
        if self.state.decision or self.state.finished:
            self._page.sound("turn" if self.state.decision else "win")
        self._page.redraw()

    def _end_moment(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._moment = self._timer = None

    async def _draw_chart(self, finished: Finished) -> None:
        self.worths = []
        with suppress(MarketDayError):
            replay = await asyncio.to_thread(self._page.services.replay, finished.record)
            worths = result.worth_by_round([view for _events, view in replay.steps])
            self.worths = worths[result.first_charted(worths) :]
            self._page.redraw()
