"""One player's presenter at a table: it keeps the state, and turns what they do into requests."""

from collections.abc import AsyncIterator, Callable, Sequence
from typing import Any

from attrs import evolve, frozen

from marketday.language import _
from marketday.link.events import Confirmed, Dismissed, NewTable, SessionEvent, Step
from marketday.link.session import JoinRequest, Session
from marketday.link.store import Store, Ticket
from marketday.presenter.beats import beats
from marketday.presenter.description import Lesson, Table
from marketday.presenter.forms import LobbySetup
from marketday.presenter.services import Hosted
from marketday.presenter.sums import text_without
from marketday.presenter.table import permissions
from marketday.presenter.table.actions import Action, NotAllowed, action
from marketday.presenter.table.board import Board
from marketday.presenter.table.messages import Message, messages, news_in, returns, told_in
from marketday.presenter.table.state import TableState
from marketday.presenter.table.status import new_questions
from marketday.presenter.table.sum_pad import SumPad
from marketday_protocol import requests
from marketday_protocol.model import Move, changed
from marketday_protocol.notices import TableInfo
from marketday_protocol.room import Gather


@frozen
class TableUpdate:
    """One event of the session, and what it means for the player."""

    event: SessionEvent
    before: TableState
    messages: tuple[Message, ...]
    calls_player: bool = False
    """Someone nudges the player or asks them something, which is worth a sound."""


class TablePresenter:
    """A player's table. `async for` gives its updates, and raises if the seat is lost."""

    def __init__(
        self,
        session: Session,
        request: JoinRequest,
        store: Store,
        *,
        urls: Sequence[str] = (),
        link_to: Callable[[str], str] | None = None,
        solo: Hosted | None = None,
        late: bool = False,
        lesson: Lesson | None = None,
        table: TableInfo | None = None,
    ) -> None:
        """`urls` lead friends here, and `solo` is the server of a game against bots.

        `link_to` gives the page's link for a table's code.
        `table` is the session's last event, if its events have been read up to there.
        """
        self.session = session
        self.store = store
        self.urls = urls
        self.resumed = isinstance(request, Ticket)
        log: list[Message] = []
        self.log = log
        """The chat at this table, and the events that its board has shown."""
        self.busy = False
        """The server has yet to deal with the last action."""
        self._solo = solo
        self._link_to = link_to
        self._wanted_setup: LobbySetup | None = None
        self._joined_at: TableInfo | None = None
        self._confirmed: set[Move] = set()
        """The doubtful moves that the player has made in this game. None is asked about twice."""
        name = request.name if isinstance(request, Ticket | requests.Watch) else request.player.name
        filled = isinstance(request, requests.Open) and len(request.bots) + 1 >= request.seats
        state = TableState(
            session.table, session.seat, name, late, lesson=lesson, rights=session.rights
        )
        self.board = Board(state, lambda beat: log.extend(told_in(beat)))
        self.sums = SumPad(session, self.board)
        self._join_table(table, starts_itself=filled)

    @property
    def state(self) -> TableState:
        return self.board.state

    @state.setter
    def state(self, state: TableState) -> None:
        self.board.state = state

    @property
    def setup(self) -> LobbySetup:
        """The set-up as it was last asked for, so that quick changes build on each other."""
        return self._wanted_setup or self.state.setup

    @property
    def known(self) -> Table[Any]:
        """What the player knows of the game, less the answer to their sum. There must be a view."""
        return changed(self.state.known, unsolved=self.board.answers)

    @property
    def page_link(self) -> str:
        """Return the link that seats a phone here, or "" with no page or nobody to invite."""
        return self._link_to(self.state.table.table) if self._link_to else ""

    async def __aiter__(self) -> AsyncIterator[TableUpdate]:
        async for event in self.session:
            if update := self.receive(event):
                yield update

    def receive(self, event: SessionEvent) -> TableUpdate | None:
        """Apply an event, and return its update unless it is out of date. Raises MarketDayError."""
        before = self.state
        match event:
            case Dismissed(error):
                raise error
            case TableInfo() if self._joined_at:
                if event is not self._joined_at:
                    return None
                self._joined_at = None
                return TableUpdate(event, before, returns(before))
            case TableInfo() if before.seat != self.session.seat:
                self.state = evolve(before, seat=self.session.seat)
            case Confirmed():
                self.busy, self._wanted_setup = False, None
            case NewTable():
                self._join_table(None, starts_itself=False)
                self.board.clear()
                self.log[:] = [message for message in self.log if message.kind == "chat"]
                if before.autoplay_after != "off":
                    self.perform(action(self.state, "forced"))
        self.state = self.state.after(event)
        self.sums.receive(event, before)
        if isinstance(event, TableInfo):
            self._fetch_pack()
        told = tuple(messages(before, self.state, event))
        self.log += (message for message in told if message.kind == "chat")
        if isinstance(event, Step):
            shown = beats(before.view if event.live else None, event.events, self.state.known)
            told += tuple(news_in(shown, event, self.state))
            self.board.add(shown, live=event.live)
        nudged = any(message.kind == "nudge" for message in told)
        asked = self.state.me is not None and bool(new_questions(before, self.state))
        return TableUpdate(event, before, told, nudged or asked)

    def doubt(self, move: Move) -> str:
        """Return what to ask before a legal move that is very likely a slip, or nothing."""
        state = self.state
        if not (self.store.preferences.careful and state.decision and state.decision.allows(move)):
            return ""
        if move in self._confirmed or move == state.hinted or state.lesson:
            return ""
        assert state.view is not None
        slip = state.game.slip(move, state.view, state.decision)
        return text_without(self.board.answers, state.view, slip)

    def play(self, move: Move, prompt: int | None = None) -> None:
        """Make a move. `prompt` is the one that the player saw. Raises NotAllowed."""
        state = self.state
        if not move.prompted:
            self.perform(Action("move", "", move, permissions.why_not(state, "move")))
            return
        if reason := permissions.why_not_move(state):
            raise NotAllowed(reason)
        assert state.prompt is not None
        if prompt not in (None, state.prompt.id):
            raise NotAllowed(_("The game has moved on, so that move was not made."))
        if reason := state.game.refusal(move, self.known):
            raise NotAllowed(reason)
        if self.doubt(move):
            self._confirmed.add(move)
        self.state = changed(state, answered=True)
        self.session.play(move, state.prompt.id)
        self.board.hurry()

    def perform(self, action: Action) -> None:
        """Send an action's request. Raises NotAllowed."""
        if action.off:
            raise NotAllowed(action.off)
        match sends := action.sends:
            case None:
                return
            case requests.Remove(seat) if (action.target,) != self.state.names[seat : seat + 1]:
                raise NotAllowed(_("Someone else has that seat now."))
            case Move():
                self.session.play(sends)
            case requests.Rematch():
                self.session.rematch()
            case requests.HoldRematch():
                self.session.send(sends)
                self.session.rematch()
            case requests.AskSeat() | requests.Join() | Gather():
                self.session.move_on(sends)
            case _:
                self.session.send(sends)
        if isinstance(sends, requests.Auto):
            after = self.state.autoplay_after if sends.moves == "all" else sends.moves
            self.state = evolve(self.state, autoplay=sends.moves, autoplay_after=after)
        elif isinstance(sends, requests.Configure):
            self._wanted_setup = LobbySetup(sends.game, sends.seats, sends.options)
        self.await_server()

    def await_server(self) -> None:
        """Be `busy` until the server has dealt with all that has been sent."""
        self.busy = True
        self.session.confirm()

    async def close(self, *, give_up: bool | None = None, patience: float | None = 1.0) -> bool:
        """Hang up, and return whether a seat is kept. By default only one in a lobby is given up.

        See `Session.leave` for `patience`.
        """
        if give_up is None:
            give_up = self.session.table.phase in ("waiting", "over")
        self.board.hurry()
        try:
            if give_up and self.state.seat is not None:
                return not await self.session.leave(patience)
            if self.state.connected:
                await self.session.flush()
            await self.session.close()
            return bool(self.state.me and not (self.state.finished or self.state.lesson))
        finally:
            if self._solo:
                await self._solo.stop()

    def _join_table(self, table: TableInfo | None, *, starts_itself: bool) -> None:
        """Start the state of a table. The session's queue may still hold older notices of it."""
        if table is None:
            table = self._joined_at = self.session.table
        old = self.state
        state = TableState(
            table,
            self.session.seat,
            old.own_name,
            old.late,
            starts_itself,
            rights=old.rights,
            vouch_requests=old.vouch_requests,
            last_record=old.record if table.scores else None,
        )
        autoplay = state.me.auto if state.me else "off"
        after: requests.Autoplay = "forced" if autoplay == "forced" else "off"
        self.state = evolve(state, autoplay=autoplay, autoplay_after=after, lesson=old.lesson)
        self._confirmed.clear()
        if table.phase == "waiting" and table.scores and state.last_record is None:
            self.session.send(requests.GetRecord())
        self._fetch_pack()

    def _fetch_pack(self) -> None:
        """Ask for the table's pack, so that the rules in the lobby have its amounts."""
        if self.state.table.custom_pack and self.state.table.phase == "waiting":
            self.session.send(requests.GetPack())
