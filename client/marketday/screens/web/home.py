"""The front page, and the way into one table."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from attrs import evolve

from marketday.language import _, error_text
from marketday.link.room import RoomSession
from marketday.presenter.forms import Form, LobbySetup, solo_form
from marketday.presenter.joining import destinations
from marketday.presenter.joining.joiner import Joiner, Presenter
from marketday.screens.web.page import Dialog, Fields, Page, Screen, SetupScreen, Toast
from marketday_protocol.errors import MarketDayError, Refusal
from marketday_protocol.games import GAMES
from marketday_protocol.room import Place, Vouch
from marketday_protocol.text import tidy
from marketday_protocol.tournaments import is_tournament_code, normal_code

_MOST_AWAY = 12


async def join_by_code(joiner: Joiner, code: str, *, watch: bool = False) -> Presenter:
    return await joiner.by_code((await joiner.services.host()).address, code, watch=watch)


@asynccontextmanager
async def following_room(
    page: Page, joiner: Joiner, code: str = "", invitation: str = ""
) -> AsyncIterator[RoomSession]:
    async with joiner.room((await joiner.services.host()).address, code, invitation) as room:
        page.store.keep(tickets=(), seats=())  # The server has taken them in.
        yield room


class RoomScreen(Screen):
    """A screen that keeps up with the room, and puts the requests to vouch for someone."""

    def __init__(self, page: Page, joiner: Joiner, room: RoomSession) -> None:
        super().__init__(page)
        self.joiner = joiner
        self.room = room

    async def run(self) -> None:
        self.page.show(self)
        await self.follow_room()

    async def follow_room(self) -> None:
        async for refusal in self.room:
            if refusal:
                self.page.notify(Toast(error_text(refusal)))
            self.page.redraw()

    async def do_vouch(self, argument: str, _fields: Fields) -> None:
        """Answer with "ID yes" or "ID no"."""
        number, _space, answer = argument.partition(" ")
        for request in self.room.vouch_requests:
            if str(request.id) == number:
                await self.room.send(Vouch(request.id, answer == "yes"))


class _Arrival(RoomScreen):
    """A screen that takes the player's name, and leads on to a table."""

    code = ""
    """The code of the only table that it leads to, if it has one."""

    @property
    def away(self) -> list[str]:
        """The names of those who are away, among whom a player on a new device finds their own."""
        people = self.room.info.people
        fitting = (p for p in people if not p.here and p.places and self.code in ("", *p.places))
        return [person.name for person in fitting][:_MOST_AWAY]

    def do_next(self, _argument: str, fields: Fields) -> None:
        """Go where the main button leads."""
        self.do_join(self.code, fields)

    def do_iam(self, name: str, fields: Fields) -> None:
        self.joiner.claimed = name
        self.do_next("", {**fields, "name": name})

    def do_join(self, code: str, fields: Fields) -> None:
        self._take_name(fields)
        self.page.go(partial(join_by_code, self.joiner, code))

    def do_watch(self, code: str, fields: Fields) -> None:
        self._take_name(fields)
        self.page.go(partial(join_by_code, self.joiner, code, watch=True))

    def do_learn(self, game: str, fields: Fields) -> None:
        self._take_name(fields)
        self.page.go(f"/learn/{game}")

    def _take_name(self, fields: Fields) -> None:
        store = self.page.store
        store.remember(name=tidy(fields.get("name", "")) or store.preferences.name)


class HomeScreen(_Arrival, SetupScreen):
    template = "home.html"
    setup = LobbySetup()

    def __init__(self, page: Page, joiner: Joiner, room: RoomSession) -> None:
        super().__init__(page, joiner, room)
        self.lesson_offer = joiner.lesson_offer()
        self.code_first: bool = bool(page.typed_code) and (
            not isinstance(page.screen, HomeScreen) or page.screen.code_first
        )
        """Whether the code's field stands at the top, to be seen after a link that led nowhere."""

    @property
    def form(self) -> Form:
        return solo_form(self.setup)

    def set_up(self, setup: LobbySetup) -> None:
        self.setup = setup

    @property
    def places(self) -> list[Place]:
        """The player's own places, and then those of others."""
        return sorted(self.room.info.places, key=lambda place: not place.mine)

    @property
    def next_step(self) -> str:
        """The label of the main button. The server decides anew when it is pressed."""
        place = self.room.place(self.room.info.destination)
        # The name that is typed may be that of someone who has a seat, here or elsewhere.
        if place is None or (self.away and not place.mine):
            return _("Play with the others")
        return destinations.at_place(place).label

    def do_next(self, _argument: str, fields: Fields) -> None:
        destination = self.room.info.destination or ""
        # A code that has led nowhere is not tried again, or the main button would go in circles.
        if normal_code(fields.get("code", "")) not in ("", self.page.typed_code):
            self.do_code("", fields)
        elif is_tournament_code(destination):
            self.do_join(destination, fields)
        else:
            self._take_name(fields)
            self.page.go(partial(self.joiner.gather, self.setup))

    def do_code(self, _argument: str, fields: Fields) -> None:
        code = normal_code(fields.get("code", ""))
        if not code.isalnum():
            self.page.typed_code = code
            raise MarketDayError(_("Type the code that the table's host sees."))
        self._take_name(fields)
        self.page.go(partial(self._try_code, code))

    async def _try_code(self, code: str) -> Presenter:
        try:
            return await join_by_code(self.joiner, code)
        except Refusal:
            self.page.typed_code = code
            raise

    def do_host(self, _argument: str, _fields: Fields) -> None:
        self.page.go("/host")

    def do_editions(self, _argument: str, fields: Fields) -> None:
        self._take_name(fields)
        self.page.go("/editions")

    def do_back(self, code: str, _fields: Fields) -> None:
        if self.room.place(code):
            self.page.go(f"/t/{code}")

    def do_game(self, game: str, _fields: Fields) -> None:
        if game in GAMES:
            self.set_up(self.setup.with_game(game))

    def do_open(self, _argument: str, fields: Fields) -> None:
        self._take_name(fields)
        self.page.go(partial(self.joiner.host, evolve(self.setup.with_seats(0), grows=True)))

    def do_solo(self, _argument: str, _fields: Fields) -> None:
        self.page.open(Dialog("solo"))

    def do_bots(self, _argument: str, fields: Fields) -> None:
        self._take_name(fields)
        self.page.go(partial(self.joiner.play_bots, self.setup))

    def do_rules(self, _argument: str, _fields: Fields) -> None:
        self.page.open(Dialog("rules", self.setup.pack))


class EntryScreen(_Arrival):
    template = "entry.html"

    def __init__(self, page: Page, joiner: Joiner, room: RoomSession, code: str) -> None:
        super().__init__(page, joiner, room)
        self.code = code
