"""Getting a player into a known server, past its password and under a name, and to a table."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import ExitStack, asynccontextmanager
from functools import partial
from typing import TypeVar

from attrs import evolve

from marketday.language import _
from marketday.link.address import Address, page_link
from marketday.link.connection import Connection
from marketday.link.join_options import JoinOptions
from marketday.link.room import Person, RoomSession
from marketday.link.session import JoinRequest, Session
from marketday.link.store import Store, Ticket
from marketday.link.tournament import TournamentSession
from marketday.presenter.description import description_of
from marketday.presenter.forms import Asker, LobbySetup
from marketday.presenter.joining.identifying import identify
from marketday.presenter.services import Hosted, Services
from marketday.presenter.table.presenter import TablePresenter
from marketday.presenter.tournament import TournamentPresenter
from marketday_protocol.errors import Code, MarketDayError, Refusal
from marketday_protocol.requests import Join, Player, Watch
from marketday_protocol.room import Claim, Gather
from marketday_protocol.tournaments import Enter, WatchTournament, is_tournament_code

T = TypeVar("T")
Presenter = TablePresenter | TournamentPresenter


class Joiner:
    """The ways to a table. Each raises MarketDayError, or Cancelled if the player turns back."""

    def __init__(
        self, options: JoinOptions, services: Services, store: Store, asker: Asker
    ) -> None:
        self.options = options
        self.services = services
        self.store = store
        self.asker = asker
        self.hosted: Hosted | None = None
        """This machine's LAN server, once the player has needed it."""
        self.claimed = ""
        """The player has picked this name among those who are away, and need not be asked."""
        self._passwords: dict[str, str] = {}

    @property
    def player(self) -> Player:
        return Player(self.options.name or self.store.preferences.name or _("Player"), person=True)

    @property
    def has_target(self) -> bool:
        """Return whether the command line says where to go."""
        options = self.options
        return bool(options.address or options.new or options.request(self.player))

    async def host(self, setup: LobbySetup) -> TablePresenter:
        await self.introduce()
        self.hosted = await self.services.host()
        return await self._join(self.hosted.address, setup.opening(self.player))

    async def gather(self, setup: LobbySetup, address: Address | None = None) -> TablePresenter:
        """Join the others, by default on this computer's server, or else open a table."""
        address = address or (await self.services.host()).address
        request = Gather(self.player, setup.game, setup.options, setup.pack)
        return await self._join(address, request, late=True)

    async def by_code(self, address: Address, code: str, *, watch: bool = False) -> Presenter:
        if is_tournament_code(code):
            return await self._enter(address, code, watch=watch)
        request = Watch(self.player.name, code) if watch else Join(self.player, code)
        return await self._join_or_watch(address, request)

    async def watch_unnamed(
        self, address: Address, code: str, label: str, server: str = ""
    ) -> Presenter:
        """Watch as a screen, which is no person and is never waited for.

        Given the `server`'s id, the screen shows its device, and so has a host's rights.
        """
        if is_tournament_code(code):
            entry = partial(TournamentSession.enter, request=WatchTournament(label, code))
            session = await self._with_password(address, partial(entry, store=self.store))
            return TournamentPresenter(session, self.store)
        request = Watch(label, code)
        watching = partial(
            Session.open,
            request=request,
            store=self.store,
            person=Person.on(self.store, server) if server else None,
        )
        return TablePresenter(await self._with_password(address, watching), request, self.store)

    @asynccontextmanager
    async def room(
        self, address: Address, code: str = "", invitation: str = ""
    ) -> AsyncIterator[RoomSession]:
        """Follow a server's room as this device, with the place that has this code."""
        async with await self._with_password(address, Connection.open) as connection:
            person = Person.on(self.store, connection.welcome.server, self.player.name)
            try:
                await (room := RoomSession(connection)).follow(person, code, invitation)
            finally:
                person.device.release()
            yield room

    async def play_bots(self, setup: LobbySetup) -> TablePresenter:
        await self.introduce()
        return await self._solo(setup.opening(self.player, (setup.bot,) * (setup.seats - 1)))

    async def learn(self, game: str, done: int = 0) -> TablePresenter:
        self.store.remember(offered_lesson=True)
        make_lesson = description_of(game).lesson
        if make_lesson is None:
            raise MarketDayError(_("That game has no lesson. Its rules say how it is played."))
        lesson = make_lesson(self.services.default_pack(game))
        request, forgetful = Join(self.player, ""), Store(self.store.preferences)
        address = self.services.lesson(lesson, self.player.name, done)
        session = await Session.open(address, request, forgetful)
        return TablePresenter(session, request, self.store, lesson=lesson)

    def lesson_offer(self) -> str:
        """Return a sentence that offers a lesson, once, to someone who has not played here."""
        preferences = self.store.preferences
        if preferences.offered_lesson or preferences.name or not self.asker.interactive:
            return ""
        self.store.remember(offered_lesson=True)
        return _("New here? Choose Learn, and you know a game in three minutes.")

    async def introduce(self) -> None:
        """Ask a player who has no name yet for one, and remember it."""
        if self.asker.interactive and not (self.options.name or self.store.preferences.name):
            self.store.remember(name=await self.asker.ask_name())

    async def _enter(self, address: Address, code: str, *, watch: bool) -> TournamentPresenter:
        request = WatchTournament(self.player.name, code) if watch else Enter(self.player, code)

        async def enter(connection: Connection, person: Person) -> TournamentSession:
            return await TournamentSession.enter(connection, request, self.store, person)

        try:
            session = await self._as_person(address, self.player.name, enter)
        except Refusal as refusal:
            if refusal.code != Code.NOT_VOUCHED:
                raise
            session = await self._as_person(address, self.player.name, enter, "everything")
        return TournamentPresenter(session, self.store)

    async def _join_or_watch(self, address: Address, request: JoinRequest) -> TablePresenter:
        """Join a table. A person who is too late for a seat watches, and can then ask for one."""
        try:
            return await self._join(address, request)
        except Refusal as refusal:
            late = refusal.code in (Code.ALREADY_STARTED, Code.TABLE_FULL)
            if not (late and isinstance(request, Join) and self.asker.interactive):
                raise
            return await self._join(address, Watch(request.player.name, request.table), late=True)

    async def _solo(self, request: JoinRequest, journal: str | None = None) -> TablePresenter:
        hosted = await self.services.solo(journal)
        if hosted.solo is None:  # A page's game against bots is on the room's own server.
            return await self._join(hosted.address, request)
        try:
            session = await Session.open(hosted.address, request, self.store, hosted.solo)
        except BaseException:
            await hosted.stop()
            raise
        return TablePresenter(session, request, self.store, solo=hosted)

    async def _join(
        self, address: Address, request: JoinRequest, *, late: bool = False
    ) -> TablePresenter:
        name = request.name if isinstance(request, Ticket | Watch) else request.player.name
        session = await self._as_person(
            address, name, lambda at, person: Session.open(at, request, self.store, person=person)
        )
        hosted = self.hosted if self.hosted and self.hosted.address.url == address.url else None
        urls = hosted.urls if hosted else self.services.urls_of(session.server)
        urls = urls or (address.url,)
        link_to = partial(page_link, urls[0])
        return TablePresenter(session, request, self.store, urls=urls, link_to=link_to, late=late)

    async def _as_person(
        self,
        address: Address,
        name: str,
        join: Callable[[Connection, Person], Awaitable[T]],
        claim: Claim = "unsure",
    ) -> T:
        """Have the server let this device in under a name, and then join as that person."""
        if claim == "unsure" and name == self.claimed:
            claim = "same"
        with ExitStack() as on_failure:
            # The session takes this connection over, so the person is never away in between.
            connection = await self._with_password(address, Connection.open)
            on_failure.callback(connection.abort)
            person = Person.on(self.store, connection.welcome.server, name)
            on_failure.callback(person.device.release)
            await identify(connection, person, self.asker, claim)
            joined = await join(connection, person)
            on_failure.pop_all()
        return joined

    async def _with_password(
        self, address: Address, connect: Callable[[Address], Awaitable[T]]
    ) -> T:
        """Ask for the password for as long as the server refuses the one that we have."""
        given = self.options.password
        password = self._passwords.get(address.url) or address.password or given
        while True:
            try:
                opened = await connect(evolve(address, password=password))
            except Refusal as refusal:
                # One that was typed on the command line is the command's mistake to report.
                typed = self.has_target and password and password == given
                if refusal.code != Code.WRONG_PASSWORD or typed or not self.asker.interactive:
                    raise
                wrong = _("That is not the password. Ask the host, and try again.")
                text = wrong if password else _("This server has a password. Ask the host for it.")
                password = await self.asker.ask_password(text)
            else:
                self._passwords[address.url] = password
                return opened
