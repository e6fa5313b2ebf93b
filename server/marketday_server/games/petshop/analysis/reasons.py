"""Why a move in the Pet Shop is good."""

from collections.abc import Iterator

from marketday_protocol.analysis import Reason
from marketday_protocol.games.petshop import PetShopView
from marketday_server.games.petshop.analysis.forecast import Deck, Draw
from marketday_server.games.petshop.analysis.market import Market
from marketday_server.games.petshop.analysis.orders import (
    Tiles,
    lacking,
    order_book,
    way_to_win,
    without,
)

SOON = 2
"""In rounds."""


def reason_to_get_ready(view: PetShopView, deck: Deck) -> Reason:
    """When the next winning card comes, or how likely it is."""
    winner = (view.pack.winning_tile,)
    ahead, draw = next((ahead, draw) for ahead, draw in _to_come(view, deck) if draw.wins)
    if not draw.card:
        numbers = {"count": draw.pool.winning, "cards": draw.pool.cards}
        return Reason("winner_may_come", numbers, winner)
    return (
        Reason("winner_later", {"rounds": ahead}, winner)
        if ahead
        else Reason("winner_due", {}, winner)
    )


def reason_to_buy(view: PetShopView, market: Market, basket: Tiles, tile: str) -> Reason:
    """For buying `tile`, as part of `basket`."""
    shop, due = view.tiles(view.me) + basket, []
    for visit in market.known:
        if visit.chance and not lacking(shop, visit.wants):
            shop = without(shop, visit.wants) if visit.chance > 0.5 else shop
            due += [visit] * (tile in visit.wants)
    unknown = [draw.pool for draw in market.draws[0] if not draw.card]
    if due and (len(due) > view.tiles(view.me).count(tile) or not unknown):
        return Reason("customer_due", {"pays": round(due[-1].pays)}, due[-1].wants)
    if not unknown:
        visit = next(visit for visit in market.known if tile in visit.wants)
        return Reason("customer_due", {"pays": round(visit.pays)}, visit.wants)
    if unknown[0].cards == 1 and tile in (last := unknown[0].orders[0]).wants:
        return Reason("customer_due", {"pays": round(last.pays)}, last.wants)
    wanting = sum(order.cards for order in unknown[0].orders if tile in order.wants)
    return Reason("customers_to_come", {"count": wanting, "cards": unknown[0].cards}, (tile,))


def reason_to_stop(view: PetShopView, deck: Deck, market: Market) -> Reason:
    way = None if view.last_round else way_to_win(view, view.me)
    short = order_book(view.pack).cost(way or ()) - view.money[view.me]
    if way and short <= 0 and (ready := reason_to_get_ready(view, deck)).code == "winner_later":
        return ready
    if short > 0 and market.goals[0].ahead <= SOON:
        return Reason("saving", {"short": short}, (view.pack.winning_tile,))
    return Reason("nothing_pays")


def reason_against(view: PetShopView, deck: Deck, market: Market, tile: str) -> Reason | None:
    """For not buying `tile`, if the cards that have been seen show it to be of no use now."""
    for ahead, draw in _to_come(view, deck):
        orders = [draw.card] if draw.card else draw.pool.orders
        if any(tile in order.wants for order in orders):
            if ahead >= SOON:
                return Reason("no_customer_soon", {"rounds": ahead}, (tile,))
            break
    visits = [visit for visit in market.known if tile in visit.wants]
    if visits and not any(visit.chance for visit in visits):
        return Reason("rival_sells_first", {}, (tile,))
    return None


def _to_come(view: PetShopView, deck: Deck) -> Iterator[tuple[int, Draw]]:
    """At least one pass through the deck, with how many rounds ahead each is."""
    for ahead in range(len(deck.ring) // view.seats + 2):
        for draw in deck.draws(view, ahead):
            yield ahead, draw
