"""Getting a player to a table: by the command line, an address, a ticket or a new game."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import ExitStack, asynccontextmanager, suppress
from functools import partial
from typing import TypeVar

from attrs import evolve

from marketday.language import _
from marketday.link.address import Address, check_game_is_here, page_link, read_invitation
from marketday.link.connection import Connection, Unreachable
from marketday.link.credentials import WrongServer
from marketday.link.discovery import Host, find_address, find_hosts, reconnect, urls_of
from marketday.link.join_options import JoinOptions
from marketday.link.room import Person, RoomSession
from marketday.link.session import JoinRequest, Session
from marketday.link.store import Store, Ticket
from marketday.link.tournament import TournamentSession
from marketday.presenter.description import description_of
from marketday.presenter.forms import Asker, LobbySetup, Question
from marketday.presenter.joining import destinations
from marketday.presenter.joining.destinations import Destination
from marketday.presenter.joining.identifying import identify
from marketday.presenter.joining.invitation import is_code, is_loopback
from marketday.presenter.services import Hosted, Services
from marketday.presenter.table.presenter import TablePresenter
from marketday.presenter.tournament import TournamentPresenter
from marketday_protocol.errors import Code, MarketDayError, Refusal
from marketday_protocol.games import OWN_GAMES
from marketday_protocol.requests import Join, Player, Watch
from marketday_protocol.room import Claim, Gather, Place
from marketday_protocol.text import name_key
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
        """Return whether the command line says enough for `follow_options`."""
        options = self.options
        return bool(options.address or options.new or options.request(self.player))

    async def follow_options(self) -> Presenter:
        options = self.options
        if options.learn and options.game:
            return await self.learn(options.game)
        if options.solo:
            await self.introduce()
        if options.solo and (request := options.request(self.player)):
            return await self._solo(request)
        if options.address:
            return await self.by_invitation(options.address, options)
        return await self.at_server(await find_address("", options.table), options)

    async def by_invitation(self, typed: str, options: JoinOptions | None = None) -> Presenter:
        """Go by an address, a table's code, a page's link or the whole `join` command."""
        invitation, options = read_invitation(typed), options or self._browsing()
        address, code = invitation.address, typed.strip() if is_code(typed) else invitation.code
        if address is None or is_code(typed):
            try:
                address = await find_address("", code)
            except MarketDayError as nowhere:
                address, code = await _answering(address, nowhere), None
        options = options.invited_to(code)
        try:
            presenter = await self.at_server(address, options)
        except Unreachable:
            own = destinations.unfinished_games(self.store, options)
            tickets = [
                each.ticket
                for each in own
                if each.ticket and each.ticket.url == address.url
                if each.code == (options.table or each.code).upper()
            ]
            if not (tickets and self.asker.interactive) or (options.game and not options.table):
                raise
            presenter = await self._join(await self._wait_for_host(tickets[0]), tickets[0])
        if self.asker.interactive and not is_loopback(address.url):
            self.store.remember(address=address.url)
        return presenter

    async def go(self, destination: Destination) -> Presenter:
        if destination.ticket:
            return await self.resume(destination.ticket)
        if destination.kind == "learn":
            return await self.learn(destination.game)
        await self.introduce()
        if destination.address and destination.kind != "open":
            options = evolve(self._browsing(), table=destination.code or None)
            watch = options.watch or destination.kind == "watch"
            return await self.at_server(destination.address, evolve(options, watch=watch))
        setup = LobbySetup.from_options(evolve(self.options, game=destination.game))
        if destination.address:
            request = setup.opening(self.player, self.options.bots)
            return await self._join(destination.address, request)
        return await (self.host(setup) if destination.kind == "host" else self.play_bots(setup))

    async def host(self, setup: LobbySetup) -> TablePresenter:
        await self.introduce()
        self.hosted = await self.services.host()
        return await self._join(self.hosted.address, setup.opening(self.player))

    async def gather(self, setup: LobbySetup) -> TablePresenter:
        """Join the others on this computer's server, or else open a table. The server decides."""
        request = Gather(self.player, setup.game, setup.options, setup.pack)
        return await self._join((await self.services.host()).address, request, late=True)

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

    async def servers_nearby(self, *, insist: bool) -> list[Host]:
        """Return the servers on the LAN. With `insist`, look longer, and raise if there is none."""
        hosts = await find_hosts()
        if (insist and not hosts) or (self.options.password and any(h.locked for h in hosts)):
            return [await self.look_at(await find_address(""))]
        return hosts

    async def pick(self, title: str, offered: list[Destination], text: str = "") -> Destination:
        """Have the player choose. A script gets its newest unfinished game, or the only table."""
        if not self.asker.interactive:
            return _evident(offered, self.options)
        choices = tuple(each.as_choice() for each in offered)
        chosen = await self.asker.choose(Question(title, choices, text))
        return next(each for each in offered if each.id == chosen)

    def _browsing(self) -> JoinOptions:
        return JoinOptions(join=True, name=self.options.name, watch=self.options.watch)

    async def look_at(self, address: Address) -> Host:
        async with await self._with_password(address, Connection.open) as connection:
            lists = await connection.tables(), await connection.tournaments()
            return Host(address, connection.welcome.server, address.url, False, *lists)

    async def at_server(self, address: Address, options: JoinOptions) -> Presenter:
        host = await self.look_at(address)
        await self.introduce()
        if options.table and (options.enter or is_tournament_code(options.table)):
            return await self._enter(address, options.table, watch=options.watch)
        options.check_table(address, host.tables)
        if ticket := options.earlier_seat(self.store, self.player, host.id, host.tables):
            with suppress(Refusal):  # That seat is gone, so the command starts afresh.
                return await self._join(address, ticket)
        if request := options.request(self.player):
            return await self._join_or_watch(address, request)
        chosen = await self._pick_at(host, options)
        return await (self._join(address, chosen.ticket) if chosen.ticket else self.go(chosen))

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

    async def _pick_at(self, host: Host, options: JoinOptions) -> Destination:
        games = destinations.unfinished_games(self.store, options)
        own = [game for game in games if game.ticket and game.ticket.server == host.id]
        tables = [each for each in destinations.at_server(host, options, own) if each.code]
        if not (own or options.watch or options.new):
            own = await self._games_by_name(host.address)
            tables = [each for each in tables if each.code not in [mine.code for mine in own]]
        if not own and [table.kind for table in tables] == ["watch" if options.watch else "join"]:
            return tables[0]
        text = "" if own or tables or options.new else _("Nobody has opened a table there yet.")
        if options.watch and text:
            raise MarketDayError(text)
        new = () if options.watch else destinations.new_games("open", options, host.address)
        return await self.pick(_("Choose a table"), [*own, *tables, *new], text)

    async def _games_by_name(self, address: Address) -> list[Destination]:
        """Return the player's unfinished games for which this computer has no ticket."""
        name = self.player.name
        async with self.room(address) as room:
            away = (each for each in room.info.people if name_key(each.name) == name_key(name))
            codes = {code for person in away for code in person.places}
            codes |= {place.code for place in room.info.places if place.mine}
        places: list[Place] = []
        for code in sorted(codes):
            async with self.room(address, code) as room:
                places += (each for each in room.info.places if each.code == code and each.playing)
        return [destinations.at_place(evolve(place, mine=(name,)), address) for place in places]

    async def resume(self, ticket: Ticket) -> TablePresenter:
        check_game_is_here(ticket.game)
        if not (ticket.solo or self.services.hosts(ticket.server)):
            return await self._resume_elsewhere(ticket)
        try:
            if ticket.solo:
                return await self._solo(ticket, ticket.solo)
            self.hosted = await self.services.host()
            return await self._join(self.hosted.address, ticket)
        except (WrongServer, Refusal) as error:
            if isinstance(error, Refusal) and error.code != Code.BAD_TOKEN:
                raise
            self.store.forget(ticket)
            raise MarketDayError(_("That saved game is gone, and is no longer listed.")) from None

    async def _resume_elsewhere(self, ticket: Ticket) -> TablePresenter:
        address = Address(ticket.url)
        try:
            return await self._join(address, ticket)
        except Unreachable:
            if self.asker.interactive:
                return await self._join(await self._wait_for_host(ticket), ticket)
            for url in set(await urls_of(ticket.server)) - {ticket.url}:
                with suppress(Unreachable):
                    return await self._join(Address(url), ticket)
            raise

    async def _wait_for_host(self, ticket: Ticket) -> Address:
        """Wait for a ticket's server to start again, and return its address."""
        text = _("Waiting for the host to open table {code} again.").format(code=ticket.table)
        address = Address(ticket.url, self.options.password)
        try:
            async with await self.asker.wait(text, reconnect(address, ticket.server)) as connection:
                return connection.address
        except Refusal:  # It is there, and wants a password.
            return address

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


async def _answering(address: Address | None, nowhere: MarketDayError) -> Address:
    """Return the address if what looked like a code is a computer's name, or raise `nowhere`."""
    if address is None:
        raise nowhere
    try:
        await (await Connection.open(address)).close()
    except Unreachable:
        raise nowhere from None
    except Refusal:
        pass  # It wants a password.
    return address


def _evident(offered: list[Destination], options: JoinOptions) -> Destination:
    own = [each for each in offered if each.kind == "resume"]
    tables = [each for each in offered if each.kind == ("watch" if options.watch else "join")]
    if own or len(tables) == 1:
        return (own or tables)[0]
    if options.solo:
        text = _("Name a game, as in: marketday play {game}")
        raise MarketDayError(text.format(game=OWN_GAMES[-1].name))
    advice = _("Say where to go, with --table CODE or with --game GAME --seats N.")
    raise MarketDayError("\n".join([*(table.label for table in tables), advice]))
