"""The editions that a lobby or a tournament can choose among."""

from collections.abc import Iterable

from attrs import frozen

from marketday.language import _, all_of
from marketday.link.address import Address
from marketday.link.connection import Connection
from marketday.presenter.description import title_of
from marketday.presenter.forms import Cancelled, has_packs
from marketday.presenter.services import Services
from marketday.presenter.table.presenter import TablePresenter
from marketday_protocol.editions import EditionInfo, EditionPack, Editions, GetEdition, ListEditions
from marketday_protocol.errors import Code, Malformed, Refusal
from marketday_protocol.model import Pack


@frozen
class Offer:
    """An edition in a list."""

    id: str
    game: str
    title: str
    picture: str
    detail: str
    source: Pack | Address
    """The pack, or the server that keeps it."""
    mine: bool = False

    @property
    def label(self) -> str:
        """The title for a terminal, after the picture if that is an emoji."""
        return self.title if self.picture.isascii() else f"{self.picture} {self.title}"

    async def pack(self) -> Pack:
        """Return the edition as it is now. Raises MarketDayError."""
        if isinstance(self.source, Pack):
            return self.source
        async with await Connection.open(self.source) as connection:
            if isinstance(answer := await connection.ask(GetEdition(self.id)), EditionPack):
                return answer.pack
        raise Malformed(_("The server could not read that."))


async def on_offer(services: Services, game: str, server: Address | None) -> list[Offer]:
    """Return a game's editions: those of a `server`, or else this computer's, and then ours.

    Raises MarketDayError.
    """
    if server is None:
        own = enumerate(services.editing.own_editions())
        kept = [_at_hand(services, str(number), pack, "") for number, pack in own]
    else:
        async with await Connection.open(server) as connection:
            kept = await kept_at(connection)
    return [*sorted(kept, key=lambda offer: offer.game != game), *ours(services, [game])]


async def at_table(services: Services, table: TablePresenter) -> list[Offer]:
    """Return the editions for a terminal's lobby. A game against bots has this computer's."""
    server = None if table.state.solo else table.session.address
    return await on_offer(services, table.setup.game, server)


def chosen(offers: Iterable[Offer], key: str) -> Offer:
    """Return the offer with this id. Raises Cancelled."""
    if offer := next((each for each in offers if each.id == key), None):
        return offer
    raise Cancelled


async def kept_at(connection: Connection) -> list[Offer]:
    """Return a server's editions, the newest first. Raises MarketDayError."""
    try:
        answer = await connection.ask(ListEditions())
    except Refusal as refusal:
        if refusal.code != Code.MALFORMED:
            raise
        return []  # The server is from an earlier release.
    listed = answer.editions if isinstance(answer, Editions) else ()
    return [_kept(each, connection.address) for each in listed]


def ours(services: Services, games: Iterable[str]) -> list[Offer]:
    details = {"default": _("Our edition"), "easy": _("Sums up to 20")}
    return [
        _at_hand(services, f"{game}-{name}", pack, details.get(name, ""))
        for game in games
        for name, pack in (services.editing.our_packs(game) if has_packs(game) else {}).items()
    ]


def _at_hand(services: Services, key: str, pack: Pack, detail: str) -> Offer:
    game = pack.tag.name
    return Offer(key, game, title_of(game, pack.title), services.editing.cover(pack), detail, pack)


def _kept(edition: EditionInfo, server: Address) -> Offer:
    title, names = title_of(edition.game, edition.title), edition.makers
    by = _("By {names}").format(names=all_of(names) if len(names) < 5 else f"{names[0]}, …")
    return Offer(
        edition.id, edition.game, title, edition.picture, by * bool(names), server, edition.mine
    )
