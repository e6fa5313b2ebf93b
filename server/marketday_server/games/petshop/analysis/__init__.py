"""The Pet Shop's analyst: the expert's moves, the reasons for them, and the judging of others."""

from collections.abc import Iterator, Sequence
from random import Random

from marketday_protocol.analysis import Advice, Reason
from marketday_protocol.games import petshop
from marketday_protocol.games.petshop import Buy, Done, PetShopView, Sell
from marketday_protocol.model import Event, Move, Pass, changed
from marketday_server.engine.analyst import Analyst, Verdict
from marketday_server.engine.rules import clockwise, replaced
from marketday_server.games.petshop.analysis import forecast
from marketday_server.games.petshop.analysis.forecast import Deck, Tiles, habits, lacking
from marketday_server.games.petshop.analysis.race import Projection, Race
from marketday_server.games.petshop.analysis.shopping import INTEREST, Market, Shopper, market

SOON = 2
"""The number of rounds ahead that count as soon."""


def chances(events: Sequence[Event], view: PetShopView) -> tuple[float, ...]:
    projection = Projection(view, forecast.seen_deck(events, view), habits(events, view))
    return Race(view, projection).chances()


def advise(events: Sequence[Event], view: PetShopView, rng: Random) -> Advice:
    deck = forecast.seen_deck(events, view)
    if view.customer:
        return Advice(*_sell_or_pass(view, deck))
    way = _affordable_way_to_win(view)
    if way and not _can_wait(way, view, deck):
        return Advice(Buy(way[0]), _reason_to_get_ready(view, deck))
    today = market(view, deck, habits(events, view, view.me))
    shopper, book = Shopper(view, today), forecast.order_book(view.pack)
    basket = shopper.best()
    # Where no gamble pays and the deck can never be learned, bare shelves would never win.
    if (
        not basket
        and view.options.reshuffle
        and all(lacking(view.shops[view.me], o.wants) for o in book.ordinary)
    ):
        basket = shopper.best_gamble()
    return Advice(*_first_of(basket, view, deck, today))


def judge(events: Sequence[Event], view: PetShopView, played: Move) -> Verdict | None:
    deck = forecast.seen_deck(events, view)
    if view.customer:
        return _judge_sale(events, view, deck, played)
    way = _affordable_way_to_win(view)
    if isinstance(played, Buy) and played.tile in way:
        return None
    # As the expert sees it, then with money dearer and cheaper, and with nothing learned.
    learned = habits(events, view, view.me)
    markets = [market(view, deck, learned, interest) for interest in (INTEREST, 0.06, 0.0)]
    markets.append(market(view, deck, habits((), view)))
    shoppers = [Shopper(view, each) for each in markets]

    def chance(shopper: Shopper, move: Move) -> float:
        return shopper.chance(shopper.best((move.tile,)) if isinstance(move, Buy) else ())

    if way and not _can_wait(way, view, deck):
        if _keeps_open(way, view, played):
            return None
        losses = [
            each.stake_now + max(0.0, shopper.chance(()) - chance(shopper, played))
            for each, shopper in zip(markets, shoppers, strict=True)
        ]
        return Verdict(Buy(way[0]), _reason_to_get_ready(view, deck), tuple(losses))
    basket = shoppers[0].best()
    if isinstance(played, Buy) and played.tile in basket:
        return None
    better, reason = _first_of(basket, view, deck, markets[0])
    if better == played:
        return None
    if isinstance(played, Buy):
        reason = _reason_against(view, deck, markets[0], played.tile) or reason
    return Verdict(better, reason, tuple(chance(s, better) - chance(s, played) for s in shoppers))


def _affordable_way_to_win(view: PetShopView) -> Tiles:
    """Return the tiles that would let the seat win, if it can pay, with the winning tile first."""
    way = forecast.way_to_win(view, view.me) or ()
    affordable = forecast.order_book(view.pack).cost(way) <= view.money[view.me]
    return tuple(sorted(way, key=lambda tile: tile != view.pack.winning_tile)) * affordable


def _can_wait(way: Tiles, view: PetShopView, deck: Deck) -> bool:
    """Return whether the tile can safely wait a round, so that the money serves customers."""
    return len(way) == 1 and not view.in_turn and not any(d.wins for d in deck.draws(view, 0))


def _keeps_open(way: Tiles, view: PetShopView, played: Move) -> bool:
    """Return whether the seat can still buy these tiles in this round after that move."""
    if not isinstance(played, Buy):
        return False
    room = view.pack.buys_per_round - view.bought[view.me]
    cost = forecast.order_book(view.pack).cost((*way, played.tile))
    return room > len(way) and cost <= view.money[view.me]


def _first_of(basket: Tiles, view: PetShopView, deck: Deck, today: Market) -> tuple[Move, Reason]:
    if not basket:
        return Done(), _reason_to_stop(view, deck, today)
    tile = max(basket, key=forecast.order_book(view.pack).prices.__getitem__)
    return Buy(tile), _reason_to_buy(view, today, basket, tile)


def _sell_or_pass(view: PetShopView, deck: Deck) -> tuple[Move, Reason]:
    """Pass only to keep the tiles for a better customer who is sure to come in this round."""
    assert view.customer
    wants, pays, shop = view.customer.wants, view.customer.pays, view.tiles(view.me)
    if view.pack.winning_tile in wants:
        return Sell(), Reason("sale_wins", {}, wants)
    for drawer, card, *_ in deck.draws(view, 0):
        if card and (card.wins or card.profit > 2 * pays) and not lacking(shop, card.wants):
            rivals = clockwise(drawer, view.seats)[: (view.me - drawer) % view.seats]
            needed = lacking(forecast.without(shop, wants), card.wants)
            if needed and all(lacking(view.shops[rival], card.wants) for rival in rivals):
                return Pass(), Reason("better_customer", {"pays": round(card.pays)}, card.wants)
    return Sell(), Reason("sale_pays", {"pays": pays}, wants)


def _judge_sale(
    events: Sequence[Event], view: PetShopView, deck: Deck, played: Move
) -> Verdict | None:
    better, reason = _sell_or_pass(view, deck)
    if better == played:
        return None
    assert view.customer
    me, kept = view.me, changed(view, customer=None)
    sold = changed(
        kept,
        money=replaced(view.money, me, view.money[me] + view.customer.pays),
        shops=replaced(view.shops, me, forecast.without(view.tiles(me), view.customer.wants)),
    )
    if_sold = 1.0 if reason.code == "sale_wins" else chances(events, sold)[me]
    gain = if_sold - chances(events, kept)[me]
    return Verdict(better, reason, (gain if better == Sell() else -gain,))


def other_cards(events: Sequence[Event], view: PetShopView) -> list[tuple[Event, PetShopView]]:
    *earlier, drawn = events
    if not isinstance(drawn, petshop.CustomerDrawn):
        return []
    before = changed(view, drawn=view.drawn - 1)
    top = before.drawn % len(view.pack.customers)
    just_shuffled = view.options.reshuffle and top == 0
    known = [] if just_shuffled else petshop.known_deck(before, earlier)
    if known and known[top]:
        return [(drawn, view)]
    return [
        (petshop.CustomerDrawn(drawn.seat, card.wants, card.pays), changed(view, customer=card))
        for card in petshop.unseen(view, known)
    ]


def effort(view: PetShopView) -> float:
    return max(1.0, len(view.pack.customers) / 40)


def _reason_to_get_ready(view: PetShopView, deck: Deck) -> Reason:
    """Return when the next winning card comes, or how likely it is."""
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


def _reason_to_buy(view: PetShopView, market: Market, basket: Tiles, tile: str) -> Reason:
    """Return the reason for buying `tile`, as part of `basket`."""
    shop, due = view.tiles(view.me) + basket, []
    for visit in market.known:
        if visit.chance and not lacking(shop, visit.wants):
            shop = forecast.without(shop, visit.wants) if visit.chance > 0.5 else shop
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


def _reason_to_stop(view: PetShopView, deck: Deck, market: Market) -> Reason:
    way = None if view.last_round else forecast.way_to_win(view, view.me)
    short = forecast.order_book(view.pack).cost(way or ()) - view.money[view.me]
    if way and short <= 0 and (ready := _reason_to_get_ready(view, deck)).code == "winner_later":
        return ready
    if short > 0 and market.goals[0].ahead <= SOON:
        return Reason("saving", {"short": short}, (view.pack.winning_tile,))
    return Reason("nothing_pays")


def _reason_against(view: PetShopView, deck: Deck, market: Market, tile: str) -> Reason | None:
    """Return the reason against `tile`, if the cards that were seen show it to be of no use now."""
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


def _to_come(view: PetShopView, deck: Deck) -> Iterator[tuple[int, forecast.Draw]]:
    """Yield at least one pass through the deck, with how many rounds ahead each card is."""
    for ahead in range(len(deck.ring) // view.seats + 2):
        for draw in deck.draws(view, ahead):
            yield ahead, draw


ANALYST = Analyst(chances, advise, judge, effort, other_cards)
