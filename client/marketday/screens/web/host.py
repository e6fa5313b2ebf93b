"""The host's page: the room's people and places, and the requests that wait for an answer."""

from marketday.language import _, all_of, ngettext
from marketday.presenter.description import title_of
from marketday.presenter.forms import STAY, confirmation
from marketday.screens.web.home import RoomScreen
from marketday.screens.web.page import Dialog, Fields
from marketday_protocol.room import EndPlace, PersonInfo, Place, RemovePerson, RenamePerson
from marketday_protocol.text import name_key, tidy
from marketday_protocol.tournaments import is_tournament_code

_MOST_SHOWN = 200


class HostScreen(RoomScreen):
    template = "host.html"

    @property
    def title(self) -> str:
        return _("The host's page")

    @property
    def people(self) -> list[PersonInfo]:
        """Those who are here, then those who have a place, each by name."""
        people = self.room.info.people
        return sorted(people, key=lambda p: (not p.here, not p.places, name_key(p.name)))[
            :_MOST_SHOWN
        ]

    @property
    def asked_at(self) -> Place | None:
        """A table at which someone asks for a seat."""
        return next((place for place in self.room.info.places if place.asking), None)

    def label(self, place: Place) -> str:
        is_event = is_tournament_code(place.code)
        text = _("Tournament {code}: {title}") if is_event else _("Table {code}: {title}")
        return text.format(code=place.code, title=title_of(place.game))

    def detail(self, place: Place) -> str:
        if place.over:
            return _("It is over. The marks are here.")
        here = ngettext("{count} is here", "{count} are here", place.here).format(count=place.here)
        stage = _("playing") if place.playing else _("waiting")
        return " · ".join(filter(None, (all_of(place.names), stage, here)))

    def whereabouts(self, person: PersonInfo) -> str:
        return " · ".join((_("here") if person.here else _("away"), *person.places))

    def do_play(self, _argument: str, _fields: Fields) -> None:
        self.page.go("/")

    def do_tournament(self, _argument: str, _fields: Fields) -> None:
        self.page.go("/host/t/new")

    def do_editions(self, _argument: str, _fields: Fields) -> None:
        self.page.go("/editions")

    def do_visit(self, code: str, _fields: Fields) -> None:
        if self.room.place(code):
            self.page.go(f"/host/t/{code}")

    async def do_end(self, code: str, _fields: Fields) -> None:
        text = (
            _("Bots finish the games that are running, and those count.")
            if is_tournament_code(code)
            else _("Everyone is sent away from the table, and its game cannot be played on.")
        )
        if await self._confirmed(_("End {code}").format(code=code), text):
            await self.room.send(EndPlace(code))

    async def do_rename(self, name: str, _fields: Fields) -> None:
        if new := tidy(await self.page.ask(Dialog("rename", name))):
            await self.room.send(RenamePerson(name, new))

    async def do_remove(self, name: str, _fields: Fields) -> None:
        text = _("{name} loses every seat, and leaves every tournament.").format(name=name)
        if await self._confirmed(_("Remove {name}").format(name=name), text):
            await self.room.send(RemovePerson(name))

    async def _confirmed(self, deed: str, text: str) -> bool:
        return await self.page.choose(confirmation(deed, text)) != STAY
