"""Positions of our two games, with seat 0 to move."""

from marketday_protocol.games.auction import Entry
from marketday_protocol.games.petshop import Customer
from tests.support.boards import played_until, set_up
from tests.support.playing import deal

HANDS = ((3, 15), (24, 1), (20, 2), (6, 4), (22, 5), (17, 7))


def bidding(bids=(5, 7, 9), money=12):
    referee = deal("auction", 3, first=0)
    return set_up(referee, products=(24, 15, 6), bids=bids, money=(money, 60, 60))


def selling():
    referee = played_until(deal("auction", 6), lambda view: view.stage == "selling")
    sheet = tuple(tuple(Entry(product, 1) for product in hand) for hand in HANDS)
    return set_up(referee, sheet=sheet, cheques=(120, 100, 80, 60, 40, 20))


def serving(wants, pays=55, seats=2, shop=("hay", "mouse"), **options):
    return set_up(
        deal("petshop", seats, first=0, **options),
        stage="customers",
        customer=Customer(wants, pays),
        drawer=0,
        drawn=1,
        to_move=(0,),
        shops=(shop, *[()] * (seats - 1)),
    )
