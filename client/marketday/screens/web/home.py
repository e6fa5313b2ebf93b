"""The front page, and the way into one table."""

import asyncio
from functools import partial

from marketday.language import _
from marketday.link.discovery import Host
from marketday.link.join_options import JoinOptions
from marketday.presenter.forms import Form, LobbySetup, solo_form
from marketday.presenter.joining import destinations
from marketday.presenter.joining.destinations import Destination
from marketday.presenter.joining.joiner import Joiner, Presenter
from marketday.screens.web.page import Dialog, Fields, Page, Screen, SetupScreen
from marketday_protocol.errors import MarketDayError
from marketday_protocol.games import GAMES
from marketday_protocol.notices import TableInfo
from marketday_protocol.text import tidy
from marketday_protocol.tournaments import normal_code

REFRESH = 1.5
"""Seconds between two looks at the server's tables."""


async def list_tables(joiner: Joiner) -> Host:
    return await joiner.look_at((await joiner.services.host()).address)


async def join_by_code(joiner: Joiner, code: str, *, watch: bool = False) -> Presenter:
    address = (await joiner.services.host()).address
    return await joiner.at_server(address, JoinOptions(table=code, watch=watch))


class _Listing(Screen):
    """A screen that keeps up with the server's tables, and takes the player's name."""

    def __init__(self, page: Page, joiner: Joiner) -> None:
        super().__init__(page)
        self.joiner = joiner
        self.host: Host | None = None

    async def run(self) -> None:
        self.page.show(self)
        while True:
            self.host = await list_tables(self.joiner)
            self.page.redraw()
            await asyncio.sleep(REFRESH)

    def do_join(self, code: str, fields: Fields) -> None:
        self._take_name(fields)
        self.page.go(partial(join_by_code, self.joiner, code))

    def do_watch(self, code: str, fields: Fields) -> None:
        self._take_name(fields)
        self.page.go(partial(join_by_code, self.joiner, code, watch=True))

    def do_learn(self, game: str, fields: Fields) -> None:
        self._take_name(fields, needed=False)
        self.page.go(f"/learn/{game}")

    def _take_name(self, fields: Fields, *, needed: bool = True) -> None:
        store = self.page.store
        name = tidy(fields.get("name", "")) or store.preferences.name
        store.remember(name=name or (_("Player") if needed else None))


class HomeScreen(_Listing, SetupScreen):
    template = "home.html"
    setup = LobbySetup()

    def __init__(self, page: Page, joiner: Joiner) -> None:
        super().__init__(page, joiner)
        self.lesson_offer = joiner.lesson_offer()

    @property
    def form(self) -> Form:
        return solo_form(self.setup)

    def set_up(self, setup: LobbySetup) -> None:
        self.setup = setup

    @property
    def own(self) -> list[Destination]:
        games = destinations.unfinished_games(self.page.store, JoinOptions())
        return [
            game
            for game in games
            if game.ticket and self.host and game.ticket.server == self.host.id
        ]

    @property
    def tables(self) -> list[Destination]:
        listed = destinations.at_server(self.host, JoinOptions(), self.own) if self.host else []
        return [place for place in listed if place.code]

    @property
    def next_step(self) -> tuple[str, str]:
        """The intent and the label of the main button."""
        for place in self.tables:
            if place.kind != "watch":
                return self.intent_for(place), place.label
            seats = place.table.seats if place.table else ()
            if any(who and who.kind == "person" and not who.connected for who in seats):
                return self.intent_for(place), _("Join")
        for place in self.own:
            if place.ticket and not destinations.is_old(place.ticket):
                return self.intent_for(place), place.label
        return "open", _("Host a table")

    def intent_for(self, place: Destination) -> str:
        """Return the intent that leads to a place. Joining a full table watches it."""
        return f"{'go' if place.ticket else 'join'} {place.code}"

    def do_go(self, code: str, fields: Fields) -> None:
        if not (code := normal_code(code or fields.get("code", ""))).isalnum():
            raise MarketDayError(_("Type the code that the table's host sees."))
        self._take_name(fields, needed=False)
        self.page.go(f"/t/{code}")

    def do_game(self, game: str, _fields: Fields) -> None:
        if game in GAMES:
            self.set_up(self.setup.with_game(game))

    def do_open(self, _argument: str, fields: Fields) -> None:
        self._take_name(fields)
        self.page.go(partial(self.joiner.host, self.setup))

    def do_solo(self, _argument: str, _fields: Fields) -> None:
        self.page.open(Dialog("solo"))

    def do_bots(self, _argument: str, fields: Fields) -> None:
        self._take_name(fields)
        self.page.go(partial(self.joiner.play_bots, self.setup))

    def do_rules(self, _argument: str, _fields: Fields) -> None:
        self.page.open(Dialog("rules", self.setup.pack))


class EntryScreen(_Listing):
    template = "entry.html"

    def __init__(self, page: Page, joiner: Joiner, code: str) -> None:
        super().__init__(page, joiner)
        self.code = code

    @property
    def table(self) -> TableInfo | None:
        """The table with this code, unless it is over or too far down the server's list."""
        tables = self.host.tables if self.host else ()
        return next((each for each in tables if each.table == self.code), None)
