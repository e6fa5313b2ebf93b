"""A place at a table, kept through broken links and restarts of the server."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Self

from attrs import evolve

from marketday.link.address import Address
from marketday.link.connection import Connection
from marketday.link.game import GameSoFar
from marketday.link.news import Deal, Dismissed, Finished, LinkBack, LinkLost, News, NewTable
from marketday.link.reconnect import reconnect
from marketday.link.records import keep_record
from marketday.link.tickets import Ticket
from marketday_protocol import notices, requests
from marketday_protocol.codec import to_json
from marketday_protocol.deal import Terms, commit, random_value, utc_now
from marketday_protocol.errors import Code, Malformed, MarketDayError, Refusal
from marketday_protocol.notices import Notice, TableInfo
from marketday_protocol.record import read_record
from marketday_protocol.requests import (
    Join,
    Open,
    Play,
    Player,
    QuickMatch,
    Rematch,
    Request,
    Watch,
)
from marketday_protocol.words import Move, Prompt

Errand = QuickMatch | Open | Join | Watch | Ticket
"""How to get a place. A session adds the player's token and commitment itself."""
_SeatRequest = QuickMatch | Open | Join | Rematch
_DISMISSALS = (Code.REMOVED, Code.REPLACED, Code.UNKNOWN_TABLE)


class Session:
    """Make one with `open`, read its news with `async for`, and end it with `close` or `leave`.

    The attributes are always the latest that the server has sent, and so may be ahead of the news.
    """

    table: TableInfo
    _task: asyncio.Task[None]

    def __init__(self, connection: Connection, solo: str | None) -> None:
        self.seat: int | None = None
        self.game: GameSoFar | None = None
        """None until the game is dealt."""
        self._connection = connection
        self._solo = solo
        self._news: asyncio.Queue[News | None] = asyncio.Queue()
        self._outgoing: asyncio.Queue[Request] = asyncio.Queue()
        self._placed: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._ticket: Ticket | None = None
        self._errand: _SeatRequest | Watch | None = None
        self._value = ""
        """The random value that the errand commits to."""
        self._seated: notices.Seated | None = None
        """An answer that waits for the table's details."""
        self._unconfirmed: Play | None = None
        self._arriving = True
        self._finished = self._moving_on = self._terms_changed = False

    @classmethod
    async def open(cls, address: Address, errand: Errand, solo: str | None = None) -> Self:
        """Connect and take a place. `solo` names a solo game's journal. Raises MarketDayError."""
        session = cls(await Connection.open(address), solo)
        if not isinstance(errand, Ticket):
            session._prepare(errand)
        elif session._connection.welcome.server != errand.server:
            await session._connection.close()
            raise Refusal(Code.UNKNOWN_TABLE, f"Another server than this game's is at {address}.")
        elif errand.hold():
            session._ticket, session._solo = errand, errand.solo
        else:
            await session._connection.close()
            raise Refusal(Code.ALREADY_SEATED, "That seat is open in another window: play there.")
        session._task = asyncio.create_task(session._run())
        try:
            await session._placed
        except BaseException:
            await session.close()
            raise
        return session

    @property
    def address(self) -> Address:
        return self._connection.address

    @property
    def house_bots(self) -> tuple[str, ...]:
        return self._connection.welcome.bots

    @property
    def prompt(self) -> Prompt | None:
        """The open decision, unless a move for it is on its way."""
        prompt = self.game.prompt if self.game else None
        answered = prompt and self._unconfirmed and self._unconfirmed.prompt == prompt.id
        return None if answered else prompt

    async def __aiter__(self) -> AsyncIterator[News]:
        while (news := await self._news.get()) is not None:
            yield news

    def play(self, move: Move, prompt: int | None = None) -> None:
        """Send a move, quoting the id of the prompt that the player saw. It outlasts the link."""
        request = Play(move, prompt)
        if prompt is not None and self.prompt and self.prompt.id == prompt:
            self._unconfirmed = request
        self.send(request)

    def send(self, request: Request) -> None:
        """Send a request, now or when the link is back. A refusal comes as news."""
        self._outgoing.put_nowait(request)

    def rematch(self) -> None:
        """After `Finished`, move to a new table like this one. `NewTable` follows."""
        if self._ticket:
            self.move_on(Rematch(Player(self._ticket.name, self._ticket.person)))

    def move_on(self, request: _SeatRequest) -> None:
        """After `Finished`, ask for another seat. `NewTable` follows, or a refusal."""
        if not self._moving_on:
            self._moving_on = True
            self.send(self._prepare(request))

    async def leave(self) -> None:
        """Get up for good. In a running game a house bot takes the seat."""
        await self._connection.send(requests.Leave())
        if self._ticket:
            self._ticket.forget()
        await self.close()

    async def close(self) -> None:
        """Hang up, and keep the seat for a later client."""
        self._task.cancel()
        await asyncio.wait([self._task])
        await self._connection.close()
        if self._ticket:
            self._ticket.release()

    def _prepare(self, errand: _SeatRequest | Watch) -> Request:
        if not isinstance(errand, Watch):
            self._value = random_value()
            player = evolve(errand.player, token=random_value(), commitment=commit(self._value))
            errand = evolve(errand, player=player)
        self._errand = errand
        return errand

    async def _run(self) -> None:
        try:
            while True:
                await self._converse()
                if not self._arriving:
                    self._news.put_nowait(LinkLost())
                self._arriving = True
                self._connection = await reconnect(self.address, self._connection.welcome.server)
        except Malformed as error:
            self._dismiss(MarketDayError(f"The server sent something unreadable: {error}."))
        except MarketDayError as error:
            self._dismiss(error)
        finally:
            self._news.put_nowait(None)
            self._placed.cancel()

    def _dismiss(self, error: MarketDayError) -> None:
        self._connection.abort()
        if self._placed.done():
            self._news.put_nowait(Dismissed(error))
        else:
            self._placed.set_exception(error)

    async def _converse(self) -> None:
        """Serve one link until it breaks."""
        if self._ticket:
            await self._connection.send(requests.Resume(self._ticket.id, self._ticket.token))
        elif self._errand:
            await self._connection.send(self._errand)
        sender = None
        try:
            async for notice in self._connection:
                self._hear(notice)
                if sender is None and not self._arriving:
                    sender = asyncio.create_task(self._keep_sending())
        finally:
            if sender:
                sender.cancel()

    async def _keep_sending(self) -> None:
        while True:
            await self._connection.send(await self._outgoing.get())

    def _hear(self, notice: Notice) -> None:
        match notice:
            case notices.Update() if self.game:
                if step := self.game.advance(notice):
                    self._news.put_nowait(step)
                else:
                    self._connection.abort()  # Coming back brings a new snapshot.
            case notices.Snapshot() if self.game:
                self._catch_up(self.game, notice)
            case notices.Seated():
                self._seated = notice
            case TableInfo():
                self.table = notice
                self._settle_in()
                self._news.put_nowait(notice)
            case notices.Dealing():
                self._accept_terms(notice.terms)
            case notices.Ended() if not self._finished:
                self.send(requests.GetRecord())
            case notices.RecordLines() if self.game and not self._finished:
                self._finish(self.game, notice.lines)
            case notices.Refused():
                self._take_refusal(notice)
            case notices.Said() | notices.Suggestion() | notices.Countdown() | notices.Stalled():
                self._news.put_nowait(notice)

    def _settle_in(self) -> None:
        """Note a place that we have just been given, and keep its ticket up to date."""
        seated, self._seated = self._seated, None
        if seated:
            self.seat = seated.seat
            if seated.token and not (self._ticket and self._ticket.token == seated.token):
                self._issue_ticket(seated.id, seated.token)
            if not self._placed.done():
                self._placed.set_result(None)
            elif self._arriving:
                self._news.put_nowait(LinkBack())
            if self._arriving and self._moving_on and self._errand:
                self.send(self._errand)
            self._arriving = False
        self._amend_ticket(url=self.address.url, game=self.table.game, seats=len(self.table.seats))

    def _issue_ticket(self, game_id: str, token: str) -> None:
        if not isinstance(self._errand, _SeatRequest):
            raise Malformed("it gave us a seat that we did not ask for")
        player, table = self._errand.player, self.table
        if self._ticket:
            self._ticket.release()
        if self._moving_on:
            self.game = self._unconfirmed = None
            self._finished = self._moving_on = self._terms_changed = False
            self._news.put_nowait(NewTable())
        self._ticket = Ticket(
            server=self._connection.welcome.server,
            url=self.address.url,
            solo=self._solo,
            id=game_id,
            table=table.table,
            game=table.game,
            seats=len(table.seats),
            name=player.name,
            person=player.person,
            taken=utc_now(),
            token=token,
            value=self._value,
        )
        self._ticket.hold()
        self._ticket.save()

    def _amend_ticket(self, **changes: str | int) -> None:
        if self._ticket and not self._finished:
            amended = evolve(self._ticket, **changes)  # type: ignore[arg-type]
            if amended != self._ticket:
                self._ticket = amended
                amended.save()

    def _accept_terms(self, terms: Terms) -> None:
        self.game = self.game or GameSoFar(terms)
        if self._ticket:
            digest = commit(to_json(terms))
            # Whoever settles new terms after seeing our value could choose the deal.
            self._terms_changed |= self._ticket.terms not in (None, digest)
            self._amend_ticket(terms=self._ticket.terms or digest)
            if self.table.phase == "dealing" and not self._terms_changed:
                self.send(requests.Reveal(self._ticket.value))

    def _catch_up(self, game: GameSoFar, snapshot: notices.Snapshot) -> None:
        step = game.catch_up(snapshot)
        if step.rewound:
            self._unconfirmed, self._finished = None, False
        elif self._unconfirmed and step.prompt and not self.prompt:
            self.send(self._unconfirmed)
        self._news.put_nowait(step)

    def _finish(self, game: GameSoFar, lines: tuple[str, ...]) -> None:
        record = read_record("\n".join(lines).encode())
        if record.result is None:
            raise Malformed("the record has no end")
        deal = game.check_deal(record, self._ticket.value if self._ticket else None)
        path = None
        with suppress(OSError):
            path = keep_record(record)
        if self._ticket and path:
            self._ticket.forget()
        self._finished = True
        verdict = Deal.UNFAIR if self._terms_changed else deal
        self._news.put_nowait(Finished(record.result, verdict, record, path))

    def _take_refusal(self, refused: notices.Refused) -> None:
        gone = refused.code in (Code.BAD_TOKEN, Code.UNKNOWN_TABLE, Code.REMOVED)
        if self._ticket and gone:
            self._ticket.forget()
            if self._arriving and not self.game and isinstance(self._errand, QuickMatch):
                # A quick match does not wait for the absent, so we queue again.
                self._ticket = None
                self._connection.abort()
                return
        if self._arriving and self._placed.done() and refused.code == Code.STALLED:
            self._connection.abort()
            return
        if self._arriving or refused.code in _DISMISSALS:
            raise Refusal(refused.code, refused.text)
        if refused.code == Code.ALREADY_MOVED:
            return
        if self._unconfirmed and refused.prompt == self._unconfirmed.prompt:
            self._unconfirmed = None
        if refused.prompt is None:
            self._moving_on = False
        self._news.put_nowait(refused)
