"""The Pet Shop's rules as a player reads them, with a pack's own amounts."""

from marketday.games.petshop.tiles import counted
from marketday.language import _, money
from marketday.presenter.description import Section
from marketday_protocol.games.petshop import PetShopPack


def sections(pack: PetShopPack) -> tuple[Section, ...]:
    goal = pack.winning_tile
    setting_up = _(
        "Everyone opens a shop with {money} and {tiles}. The other tiles are the common stock, "
        "and the customer cards are shuffled. The youngest player starts."
    ).format(
        money=money(pack, pack.start_money), tiles=counted(pack, pack.start_tiles) or _("no tiles")
    )
    buying = _(
        "Every round opens with buying, all at the same time. Buy up to {buys} at the prices on "
        "the list, with money that you have, and then say that you are done. A shop may never "
        "hold more than {kind} of a kind. Arrange your board as you like: it changes nothing."
    ).format(buys=pack.buys_per_round, kind=pack.max_of_a_kind)
    winning = _(
        "Save up {price} and buy {tile}. The first to sell it to a customer, for {pays}, wins at "
        "once. After 500 rounds the game ends without a winner."
    ).format(
        price=money(pack, pack.tile(goal).price),
        tile=counted(pack, [goal]),
        pays=money(pack, max((c.pays for c in pack.customers if goal in c.wants), default=0)),
    )
    drawing = _(
        "Then each player in turn draws a customer, who wants one or two tiles and names a "
        "price. If you have all that the customer wants, you must sell: the tiles go back to "
        "the stock, and you take the money."
    )
    passing = _(
        "If you cannot sell, pass the card to your left. It goes round until someone sells or "
        "all have tried, and then to the bottom of the deck, so the customers come back in "
        "the same order. When everyone has drawn, the next player starts a new round."
    )
    return (
        Section(_("Setting up"), (setting_up,)),
        Section(_("Buying"), (buying,)),
        Section(_("Customers"), (drawing, passing)),
        Section(_("Winning"), (winning,)),
    )
