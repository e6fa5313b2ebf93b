"""A place in a tournament, kept through broken links and restarts."""

from typing import Self

from attrs import evolve

from marketday.link.address import Address, check_game_is_here
from marketday.link.connection import Connection
from marketday.link.credentials import Credentials
from marketday.link.room import Person
from marketday.link.session import Session
from marketday.link.store import FolderStore, Store, Token
from marketday_protocol import notices, tournaments
from marketday_protocol.codec import as_dict, to_json
from marketday_protocol.errors import Code, MarketDayError, Refusal
from marketday_protocol.notices import Notice
from marketday_protocol.requests import Play
from marketday_protocol.sums import SumNotice
from marketday_protocol.tournaments import Enter, Organise, Oversee, TournamentInfo, WatchTournament

TournamentRequest = Enter | WatchTournament | Organise | Oversee
_STALE_AFTER_A_BREAK = (Play, tournaments.GetResults, tournaments.GetTournamentRecord)


class TournamentSession(Session):
    """An entrant's, a watcher's or the organiser's session, which the server moves between tables.

    `NewTable` comes before each table, and `table` is not set before the first. An entrant's and a
    watcher's events end after the `TournamentInfo` that says `over`.
    """

    tournament: TournamentInfo

    def __init__(
        self,
        connection: Connection,
        credentials: Credentials,
        request: TournamentRequest,
        token: Token,
    ) -> None:
        self.name: str | None = None
        """This is the entrant's name, as the standings have it."""
        self._request = request
        self._token = token
        self._adding_up = False
        """The entrant is at a game's last sum, so the link outlasts the tournament's end."""
        credentials.pending = request
        super().__init__(connection, credentials)

    @classmethod
    async def enter(
        cls,
        address: Address | Connection,
        request: TournamentRequest,
        store: Store | None = None,
        person: Person | None = None,
    ) -> Self:
        """Connect and join. Raises MarketDayError.

        A request with no token gets the one that `store` keeps for the same request.
        """
        store = store or FolderStore()
        connection = await Connection.to(address)
        try:
            if not isinstance(request, Organise):
                for each in await connection.tournaments():
                    if each.tournament == tournaments.normal_code(request.tournament):
                        check_game_is_here(each.game, connection.address, each.tournament)
            request, token = _signed(request, connection.welcome.server, store)
        except MarketDayError:
            await connection.close()
            raise
        session = cls(connection, Credentials(store, None, person), request, token)
        try:
            await session._joined
        except BaseException as error:
            if isinstance(error, Refusal) and token.is_new:
                token.forget()
            await session.close()
            raise
        return session

    @property
    def token(self) -> str:
        """Return the token that identifies the entrant or organiser for the whole tournament."""
        return self._token.value

    def ready(self) -> None:
        """Ask for the next game. That ends a break or idleness, and forfeits a running game."""
        self.send(tournaments.LeaveGame(self._game_id or ""))

    def sum_is_done(self) -> None:
        """Say that the player has left their sum, and get the standings again."""
        self._adding_up = False
        self._see_tournament(self.tournament)

    def forget(self) -> None:
        """Delete the token, so that the same request from a later process is a new one."""
        self._token.forget()

    async def close(self) -> None:
        await super().close()
        self._token.release()

    def _send_leave(self) -> None:
        self.send(tournaments.Withdraw())
        super()._send_leave()

    def _receive(self, notice: Notice) -> None:
        match notice:
            case tournaments.Entered():
                self.name = notice.name
                self._drop_stale_requests()
            case TournamentInfo():
                self._see_tournament(notice)
            case tournaments.Featured() | tournaments.Forfeited() | tournaments.CalledOff():
                self._forget_table()
                self._events.put_nowait(notice)
            case SumNotice(asked):
                self._adding_up |= asked.final and asked.right is None
                self._events.put_nowait(notice)
            case tournaments.Overheard() | tournaments.Waits():
                self._events.put_nowait(notice)
            case notices.Ended() if isinstance(self._request, Enter):
                pass  # The record follows unasked.
            case tournaments.Results() | notices.RecordLines() if self._game_id is None:
                self._events.put_nowait(notice)
            case notices.Refused(Code.GAME_OVER | Code.NOT_SEATED, _, int()):
                pass  # A move that came too late for its table.
            case _:
                super()._receive(notice)

    def _forget_table(self) -> None:
        super()._forget_table()
        self._adding_up = False

    def _see_tournament(self, info: TournamentInfo) -> None:
        self.tournament = info
        if self._joining:
            self._on_joined()
        self._events.put_nowait(info)
        stays = self._adding_up or isinstance(self._request, Organise | Oversee)
        if info.phase == "over" and not stays:
            self.forget()
            self._task.cancel()
            self._connection.abort()

    def _drop_stale_requests(self) -> None:
        """Drop requests that may be for an earlier table. The open move is resent later."""
        waiting = [self._outgoing.get_nowait() for _each in range(self._outgoing.qsize())]
        for request in waiting:
            self._outgoing.task_done()
            if not isinstance(request, _STALE_AFTER_A_BREAK):
                self._outgoing.put_nowait(request)


def _signed(
    request: TournamentRequest, server: str, store: Store
) -> tuple[TournamentRequest, Token]:
    """Return the request with its token in it, and that token. Raises MarketDayError."""
    if isinstance(request, WatchTournament | Oversee):
        return request, Token()
    if isinstance(request, Organise):
        options = dict(sorted(request.options.items()))
        # Earlier releases stored their tokens under a request that had no `minutes`.
        fields = as_dict(evolve(request, options=options))
        purpose = server + to_json({k: v for k, v in fields.items() if (k, v) != ("minutes", None)})
        token = Token(request.token) if request.token else store.token_for(purpose)
        return evolve(request, token=token.value), token
    player = request.player
    purpose = to_json((server, tournaments.normal_code(request.tournament), player.name))
    token = Token(player.token) if player.token else store.token_for(purpose)
    return evolve(request, player=evolve(player, token=token.value)), token
