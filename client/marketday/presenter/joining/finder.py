"""Finding the table that a terminal's player means: by the command line, a list or a ticket."""

from contextlib import suppress

from attrs import evolve

from marketday.language import _
from marketday.link.address import Address, check_game_is_here, read_invitation
from marketday.link.connection import Connection, Unreachable
from marketday.link.credentials import WrongServer
from marketday.link.discovery import Host, find_address, find_hosts, reconnect, urls_of
from marketday.link.join_options import JoinOptions
from marketday.link.store import Ticket
from marketday.presenter.forms import LobbySetup, Question
from marketday.presenter.joining import destinations
from marketday.presenter.joining.destinations import Destination
from marketday.presenter.joining.invitation import is_code, is_loopback
from marketday.presenter.joining.joiner import Joiner, Presenter
from marketday.presenter.table.presenter import TablePresenter
from marketday_protocol.errors import Code, MarketDayError, Refusal
from marketday_protocol.games import OWN_GAMES
from marketday_protocol.room import Place
from marketday_protocol.text import name_key
from marketday_protocol.tournaments import is_tournament_code


class Finder(Joiner):
    """A joiner for a terminal, which must first find a server, and the table on it."""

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

    async def go(self, destination: Destination, *, watch: bool = False) -> Presenter:
        """Go there. Unless the player only wants to watch, they get any seat that they can."""
        if destination.ticket:
            return await self.resume(destination.ticket)
        if destination.kind == "learn":
            return await self.learn(destination.game)
        await self.introduce()
        if destination.address and destination.kind != "open":
            options = evolve(self._browsing(), table=destination.code or None)
            options = evolve(options, watch=options.watch or watch)
            return await self.at_server(destination.address, options)
        setup = LobbySetup.from_options(evolve(self.options, game=destination.game))
        if destination.address:
            request = setup.opening(self.player, self.options.bots)
            return await self._join(destination.address, request)
        return await (self.host(setup) if destination.kind == "host" else self.play_bots(setup))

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
        is_first = chosen.kind == "open" and all(table.phase == "over" for table in host.tables)
        if is_first and not (options.new or options.seats or options.bots):
            # Someone else may have opened a table while the player was choosing.
            setup = LobbySetup.from_options(evolve(options, game=chosen.game))
            return await self.gather(setup, address)
        return await (self._join(address, chosen.ticket) if chosen.ticket else self.go(chosen))

    async def servers_nearby(self, *, insist: bool) -> list[Host]:
        """Return the servers on the LAN. With `insist`, look longer, and raise if there is none."""
        hosts = await find_hosts()
        if (insist and not hosts) or (self.options.password and any(h.locked for h in hosts)):
            return [await self.look_at(await find_address(""))]
        return hosts

    async def look_at(self, address: Address) -> Host:
        async with await self._with_password(address, Connection.open) as connection:
            lists = await connection.tables(), await connection.tournaments()
            return Host(address, connection.welcome.server, address.url, False, *lists)

    async def pick(self, title: str, offered: list[Destination], text: str = "") -> Destination:
        """Have the player choose. A script gets its newest unfinished game, or the only table."""
        if not self.asker.interactive:
            return _evident(offered, self.options)
        choices = tuple(each.as_choice() for each in offered)
        chosen = await self.asker.choose(Question(title, choices, text))
        return next(each for each in offered if each.id == chosen)

    def _browsing(self) -> JoinOptions:
        return JoinOptions(join=True, name=self.options.name, watch=self.options.watch)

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
