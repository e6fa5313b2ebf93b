"""A seat at a table, or a place to watch it, kept through broken links and restarts."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import suppress
from functools import lru_cache
from typing import Self

from marketday.language import _
from marketday.link import events
from marketday.link.address import Address, check_game_is_here
from marketday.link.connection import Connection
from marketday.link.credentials import Credentials, SeatRequest
from marketday.link.discovery import reconnect
from marketday.link.events import GameMirror, SessionEvent
from marketday.link.room import Person
from marketday.link.store import FolderStore, Store, Ticket
from marketday_protocol import notices, requests
from marketday_protocol.errors import Code, Malformed, MarketDayError, Refusal, ServerRefusal
from marketday_protocol.model import Move, Prompt
from marketday_protocol.notices import Notice, TableInfo
from marketday_protocol.record import Record, read_record
from marketday_protocol.requests import Join, Open, Play, QuickMatch, Request, Watch
from marketday_protocol.room import Gather, Introduced, VouchRequests
from marketday_protocol.sums import SumNotice

JoinRequest = QuickMatch | Open | Join | Gather | Watch | Ticket
"""A session joins a table by one of these. It adds the player's token and commitment itself."""
_SEAT_IS_GONE = (Code.BAD_TOKEN, Code.UNKNOWN_TABLE, Code.REMOVED)


class Session:
    """A place at a table. Get one from `open`, read it with `async for`, then `close` or `leave`.

    The attributes are the latest that the server has sent, and so may be ahead of the events.
    """

    table: TableInfo

    def __init__(self, connection: Connection, credentials: Credentials) -> None:
        self.seat: int | None = None
        self.game: GameMirror | None = None
        """The game is None until it is dealt."""
        self.rights: dict[str, str] = {}
        self._game_id: str | None = None
        self._connection = connection
        self._credentials = credentials
        self._events: asyncio.Queue[SessionEvent | None] = asyncio.Queue()
        self._outgoing: asyncio.Queue[Request] = asyncio.Queue()
        self._joined: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._joining = True
        """This link has not yet been given its seat."""
        self._seated: notices.Seated | None = None
        """This answer to our request waits for the table's details."""
        self._last_move: Play | None = None
        self._last_auto: requests.Auto | None = None
        self._leaving = False
        self._unconfirmed: dict[str, requests.Idempotent] = {}
        """These requests, by id, are sent again on each new link until their receipt comes."""
        self._task = asyncio.create_task(self._run())

    @classmethod
    async def open(
        cls,
        address: Address | Connection,
        request: JoinRequest,
        store: Store | None = None,
        solo: str | None = None,
        person: Person | None = None,
    ) -> Self:
        """Connect and join a table. Raises MarketDayError.

        `store` is by default this machine's data folder. `solo` names a solo game's journal.
        `person` is one whom the server has let this device hold.
        """
        connection = await Connection.to(address)
        credentials = Credentials(store or FolderStore(), solo, person)
        try:
            if isinstance(request, Ticket):
                credentials.use_ticket(request, connection)
            else:
                credentials.sign(request)
        except MarketDayError:
            await connection.close()
            raise
        session = cls(connection, credentials)
        try:
            await session._joined
        except BaseException:
            # A new seat may have been given just now, and nobody will come back for it.
            if not (isinstance(request, Ticket) or person):
                await connection.send(requests.Leave())
                credentials.give_up()
            await session.close()
            del session._joined  # It holds the error, whose traceback holds the session.
            raise
        return session

    @property
    def address(self) -> Address:
        return self._connection.address

    @property
    def server(self) -> str:
        """Return the server's id."""
        return self._connection.welcome.server

    @property
    def house_bots(self) -> tuple[str, ...]:
        return self._connection.welcome.bots

    @property
    def ticket(self) -> Ticket | None:
        return self._credentials.ticket

    @property
    def prompt(self) -> Prompt | None:
        """Return the open decision, unless a move for it is on its way."""
        prompt = self.game.prompt if self.game else None
        answered = prompt and self._last_move and self._last_move.prompt == prompt.id
        return None if answered else prompt

    async def __aiter__(self) -> AsyncIterator[SessionEvent]:
        while (event := await self._events.get()) is not None:
            yield event
        self._events.put_nowait(None)  # For whoever reads next.

    def play(self, move: Move, prompt: int | None = None) -> None:
        """Send a move, quoting the id of the prompt that the player saw. It outlasts the link."""
        if not move.prompted:
            self._send_idempotent(move=move)
            return
        request = Play(move, prompt)
        if self.prompt and self.prompt.id == prompt:
            self._last_move = request
        self.send(request)

    def send(self, request: Request) -> None:
        """Send a request, now or when the link is back. A refusal comes as an event."""
        if isinstance(request, requests.Auto):
            self._last_auto = request
        if isinstance(request, requests.Chat):
            self._send_idempotent(text=request.text)
        else:
            self._outgoing.put_nowait(request)

    def confirm(self) -> None:
        """Ask for `Confirmed`, once the server has dealt with all that was sent before."""
        self._send_idempotent()

    async def flush(self) -> None:
        """Wait a moment for all that was sent to have left, before closing."""
        with suppress(TimeoutError):
            async with asyncio.timeout(1):
                await self._outgoing.join()

    def rematch(self) -> None:
        """Be ready for the next game, after `Finished`. `NewTable` follows."""
        if ticket := self._credentials.ticket:
            self.move_on(requests.Rematch(requests.Player(ticket.name, ticket.person)))

    def move_on(self, request: SeatRequest) -> None:
        """Ask for another seat after `Finished`, or as a spectator. A refusal comes as an event."""
        if not isinstance(self._credentials.pending, SeatRequest):
            self.send(self._credentials.sign(request))

    async def leave(self, patience: float | None = 1.0) -> bool:
        """Give up the seat, and close. In a running game a house bot takes it.

        Waits `patience` seconds for the server to have the request, over a new link if need be.
        If it has not, the ticket is kept and the result is False.
        """
        self._leaving = True
        self._send_leave()
        try:
            await asyncio.wait([self._task], timeout=patience)
        finally:
            await self.close()
        return self._credentials.given_up

    async def close(self) -> None:
        """Hang up, and keep the seat for a later client."""
        self._task.cancel()
        await asyncio.wait([self._task])
        if self._task.cancelled():
            with suppress(asyncio.CancelledError):
                self._task.result()  # The task lets go of its traceback, which holds this session.
        await self._connection.close()
        self._credentials.release()

    # Keeping a link

    async def _run(self) -> None:
        try:
            while True:
                await self._serve_link()
                if not (self._joining or self._task.cancelling()):
                    self._events.put_nowait(events.Disconnected())
                self._joining = True
                self._connection = await reconnect(self.address, self._connection.welcome.server)
        except Malformed as error:
            self._dismiss(MarketDayError(f"The server sent something unreadable: {error}."))
        except MarketDayError as error:
            self._dismiss(error)
        except Exception as error:
            if self._joined.done():
                raise
            self._joined.set_exception(error)  # A bug must not pass for a cancellation.
        finally:
            self._events.put_nowait(None)
            self._joined.cancel()

    async def _serve_link(self) -> None:
        """Serve one link until it breaks."""
        person, first = self._credentials.person, self._credentials.first_request
        await self._connection.send(person.introduction() if person else first())
        sender = None
        try:
            async for notice in self._connection:
                if self._joining and type(notice) is Introduced:
                    await self._connection.send(first())
                self._receive(notice)
                if sender is None and not self._joining:
                    sender = asyncio.create_task(self._keep_sending())
        finally:
            if sender:
                sender.cancel()

    async def _keep_sending(self) -> None:
        while True:
            request = await self._outgoing.get()
            try:
                await self._connection.send(request)
            finally:
                self._outgoing.task_done()

    def _send_idempotent(self, text: str | None = None, move: Move | None = None) -> None:
        """Send a chat line, a move without a prompt, or with neither only ask for a receipt."""
        request = requests.Idempotent(os.urandom(8).hex(), text, move)
        self._unconfirmed[request.id] = request
        self.send(request)

    def _take_receipt(self, id: str) -> None:
        self._unconfirmed.pop(id, None)
        if not self._unconfirmed:
            self._events.put_nowait(events.Confirmed())

    def _send_leave(self) -> None:
        # `leave` has no answer, but the request after it is refused once we are at no table.
        self.send(requests.Leave())
        self.send(requests.Resync())

    def _dismiss(self, error: MarketDayError) -> None:
        self._connection.abort()
        if self._joined.done():
            self._events.put_nowait(events.Dismissed(error))
        else:
            self._joined.set_exception(error)

    # Receiving

    def _receive(self, notice: Notice) -> None:
        match notice:
            case notices.Update() if self.game:
                if step := self.game.advance(notice):
                    self._events.put_nowait(step)
                else:
                    self._connection.abort()  # Coming back brings a new snapshot.
            case notices.Snapshot() if self.game:
                self._catch_up(self.game, notice)
            case notices.Seated():
                self._seated = notice
            case TableInfo():
                self._see_table(notice)
            case notices.Dealing() if not self._joining:
                self.game = self.game or GameMirror(notice.terms)
                if (
                    value := self._credentials.value_to_reveal(notice.terms)
                ) and self.table.phase == "dealing":
                    self.send(requests.Reveal(value))
            case notices.Ended() if self.game and not self.game.recorded:
                self.send(requests.GetRecord())
            case notices.RecordLines():
                self._see_record(_read_record(notice.lines))
            case notices.Refused():
                self._take_refusal(notice)
            case notices.Receipt():
                self._take_receipt(notice.id)
            case notices.Said() | notices.Suggestion() | notices.Countdown() | notices.Stalled():
                self._events.put_nowait(notice)
            case notices.Polls() | notices.Nudged() | notices.Stopping() | notices.TablePack():
                self._events.put_nowait(notice)
            case SumNotice():
                self._events.put_nowait(notice)
            case notices.Rights() | VouchRequests():
                self.rights = notice.actions if isinstance(notice, notices.Rights) else self.rights
                self._events.put_nowait(notice)

    def _see_table(self, table: TableInfo) -> None:
        check_game_is_here(table.game, self.address, table.table)  # A host can change the game.
        self.table, seated, self._seated = table, self._seated, None
        if seated:
            self._credentials.see_seated(seated, table, self._connection)
            if seated.id != self._game_id and self._joined.done():
                self._forget_table()
                self._events.put_nowait(events.NewTable())
            self.seat, self._game_id = seated.seat, seated.id
            if self._joining:
                self._on_joined()
        self._credentials.update_ticket(table, self._connection)
        self._events.put_nowait(table)

    def _forget_table(self) -> None:
        self.seat = self.game = self._game_id = self._last_move = self._last_auto = None

    def _on_joined(self) -> None:
        self._joining = False
        if not self._joined.done():
            self._joined.set_result(None)
            return
        self._events.put_nowait(events.Reconnected())
        for unconfirmed in self._unconfirmed.values():
            self.send(unconfirmed)
        if self._leaving:
            self._send_leave()
        # These may have gone down with the old link, and nobody is there to ask again.
        for request in (self._last_auto, self._credentials.pending):
            if isinstance(request, SeatRequest) or (request and self._credentials.ticket):
                self.send(request)

    def _catch_up(self, game: GameMirror, snapshot: notices.Snapshot) -> None:
        step = game.catch_up(snapshot)
        if step.rewound:
            self._last_move = None
        elif self._last_move and step.prompt and not self.prompt:
            self.send(self._last_move)
        self._events.put_nowait(step)

    def _see_record(self, record: Record) -> None:
        game, ticket = self.game, self.ticket
        if game is None or record.terms.id != game.terms.id:
            self._events.put_nowait(events.LastRecord(record))
            return
        if game.recorded:
            return
        if record.result is None:
            raise Malformed("the record has no end")
        deal = game.check_deal(record, ticket.value if ticket else None)
        game.recorded, path = True, None
        with suppress(OSError):
            path = self._credentials.store.keep_record(record)
            self._credentials.give_up()
        verdict = events.DealCheck.UNFAIR if self._credentials.terms_changed else deal
        self._events.put_nowait(events.Finished(record.result, verdict, record, path))

    def _take_refusal(self, refused: notices.Refused) -> None:
        code = refused.code
        if code == Code.UNKNOWN_GAME and self._joining:
            raise Refusal(
                code,
                _(
                    "The server was started without that game. Stop it, and start it again "
                    "with the game's file: marketday --game-file FILE serve"
                ),
            )
        left = self._leaving and code == Code.NOT_SEATED
        if left or code in _SEAT_IS_GONE:
            self._credentials.give_up()
        if self._joining and self._joined.done() and self._is_worth_retrying(code):
            self._connection.abort()
        elif left or self._joining or code in (*_SEAT_IS_GONE, Code.REPLACED):
            raise ServerRefusal(code, refused.text)
        elif code != Code.ALREADY_MOVED and not (code == Code.NOT_FINISHED and self.game):
            if self._last_move and refused.prompt == self._last_move.prompt:
                self._last_move = None
            elif refused.prompt is None:
                self._credentials.drop_request()
            self._events.put_nowait(refused)

    def _is_worth_retrying(self, code: Code) -> bool:
        # A quick match does not keep a place for the absent.
        unseated = code == Code.BAD_TOKEN and self.game is None and not self._leaving
        return code == Code.STALLED or (unseated and self._credentials.queue_again())


@lru_cache(maxsize=1)
def _read_record(lines: tuple[str, ...]) -> Record:
    """Read a record once for all the pages at a table, whose sessions share one process."""
    return read_record("\n".join(lines).encode())
