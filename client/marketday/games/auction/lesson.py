"""The Auction's lesson: three rounds of buying, and three of selling."""

from attrs import evolve

from marketday.language import _
from marketday.presenter.description import Lesson, stacked
from marketday_protocol.games.auction import AuctionPack, Bid, Pick
from marketday_protocol.model import Pass

_SECRET = "lesson 272"
"""It lays the products 6 and 1, then 4 and 3, then 5 and 2."""
_PRODUCTS = (2, 6, 8, 15, 22, 24)
_CHEQUES = (50, 10, 25, 20, 40, 5)


def lesson(usual: AuctionPack) -> Lesson:
    products = tuple(usual.products[worth - 1] for worth in _PRODUCTS)
    cheques = stacked(_SECRET, "cheques", _CHEQUES)
    steps = (
        (
            Bid(2),
            _("First you buy. The highest bid takes the highest number, the house. Open with 2."),
        ),
        (Bid(6), _("You were outbid. The house is far better than the pencil, so raise to 6.")),
        (Bid(1), _("Everyone must bid, and pays even if they lose. These two are alike: bid 1.")),
        (Pass(), _("Pass. Your bid stands, and you get the football for just 1.")),
        (Bid(1), _("The last round of buying. Open low, and see what happens.")),
        (Pass(), _("That is too dear. Money that you keep counts at the end, so pass.")),
        (Pick(6), _("Now you sell. The best product takes the best cheque: play your house.")),
        (
            Pick(2),
            _("These cheques are alike, so save your good products: play the mug."),
        ),
        (Pick(3), _("Both products are turned over at once. Play your last one.")),
    )
    return Lesson(
        _SECRET,
        evolve(usual, start_money=20, products=products, cheques=cheques),
        steps,
        (Bid(5), Pass(), Bid(4), Bid(11), Pick(5), Pick(4), Pick(1)),
        _(
            "That is the whole game: your cheques and your money are added up, "
            "and the richest wins."
        ),
    )
