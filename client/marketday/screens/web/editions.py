"""The page's list of editions, where one is started, and the way into the editor."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from urllib.parse import unquote

from marketday.language import _
from marketday.link.connection import Connection
from marketday.link.room import Person, RoomSession
from marketday.presenter import editions
from marketday.presenter.description import title_of
from marketday.presenter.editions import Offer
from marketday.presenter.forms import LobbySetup
from marketday.presenter.joining.identifying import identify
from marketday.presenter.joining.joiner import Joiner
from marketday.screens.web.editor import EditorScreen
from marketday.screens.web.home import RoomScreen
from marketday.screens.web.page import Dialog, Fields, Page
from marketday_protocol.editions import ChangeDraft, Draft, NewEdition, OpenEdition
from marketday_protocol.errors import Code, Refusal
from marketday_protocol.games import OWN_GAMES
from marketday_protocol.model import Pack
from marketday_protocol.room import Claim
from marketday_protocol.text import tidy

_TITLE_LENGTH = 40


async def show(page: Page, joiner: Joiner, room: RoomSession, path: str) -> None:
    """Show the list, or the editor for a path of /ID/KEY/FIELD. Raises MarketDayError."""
    edition, key, *field = [*map(unquote, path.split("/")[1:]), "", ""]
    async with _connected(page) as connection:
        if not edition:
            await EditionsScreen(page, joiner, room, await editions.kept_at(connection)).run()
            return
        draft = await _open(page, connection, OpenEdition(edition, key))
        await EditorScreen(page, joiner, room, connection, draft).edit(tuple(filter(None, field)))


@asynccontextmanager
async def _connected(page: Page) -> AsyncIterator[Connection]:
    """Connect as this device, with no name yet."""
    async with await Connection.open(await page.address()) as connection:
        await _say_who(page, connection, "", "unsure")
        yield connection


async def _open(page: Page, connection: Connection, request: NewEdition | OpenEdition) -> Draft:
    """Ask for a draft, and say only as much of who one is as the server needs."""
    claims: dict[Code, Claim] = {Code.NOT_MAKER: "unsure", Code.NOT_VOUCHED: "everything"}
    while True:
        try:
            draft = await connection.ask(request)
        except Refusal as refusal:
            if refusal.code not in claims:
                raise
            await _say_who(page, connection, await _name(page), claims.pop(refusal.code))
        else:
            assert isinstance(draft, Draft)
            return draft


async def _say_who(page: Page, connection: Connection, name: str, claim: Claim) -> None:
    person = Person.on(page.store, connection.welcome.server, name)
    try:
        await identify(connection, person, page, claim)
    finally:
        person.device.release()


async def _name(page: Page) -> str:
    while not page.store.preferences.name:
        page.store.remember(name=tidy(await page.ask(Dialog("maker", template="editions.html"))))
    return page.store.preferences.name


class EditionsScreen(RoomScreen):
    template = "editions.html"
    _is_starting = False

    def __init__(self, page: Page, joiner: Joiner, room: RoomSession, kept: list[Offer]) -> None:
        super().__init__(page, joiner, room)
        self.kept = kept
        self.ours = editions.ours(page.services, (game.name for game in OWN_GAMES))

    @property
    def title(self) -> str:
        return _("Editions")

    async def do_start(self, key: str, _fields: Fields) -> None:
        name, pack = await _name(self.page), await self._pack(key)
        title = _("{game}, by {name}").format(game=title_of(pack.tag.name), name=name)
        await self._start(pack, title[:_TITLE_LENGTH])

    async def do_pack(self, _argument: str, fields: Fields) -> None:
        if pack := await self.page.uploaded_pack(fields):
            await self._start(pack)

    def do_edit(self, key: str, _fields: Fields) -> None:
        if any(offer.id == key for offer in self.kept):
            self.page.go(f"/editions/{key}")

    async def do_play(self, key: str, _fields: Fields) -> None:
        await _name(self.page)
        self.page.go(partial(self.joiner.host, LobbySetup.growing(await self._pack(key))))

    async def do_download(self, key: str, _fields: Fields) -> None:
        await self.page.download_pack(await self._pack(key))

    async def _pack(self, key: str) -> Pack:
        return await editions.chosen([*self.kept, *self.ours], key).pack()

    async def _start(self, pack: Pack, title: str = "") -> None:
        if self._is_starting:
            return  # A second tap would start a second edition.
        self._is_starting = True
        try:
            async with _connected(self.page) as connection:
                draft = await _open(self.page, connection, NewEdition(pack))
                if title:
                    await connection.ask(ChangeDraft(1, ("title",), title))
        finally:
            self._is_starting = False
        self.page.go(f"/editions/{draft.id}")
