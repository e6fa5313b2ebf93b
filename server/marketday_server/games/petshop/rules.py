"""The rules of the Pet Shop."""

from collections.abc import Sequence
from random import Random
from typing import cast

from attrs import frozen

from marketday_protocol.errors import Code, Refusal
from marketday_protocol.games import petshop
from marketday_protocol.games.petshop import Buy, Customer, Done, PetShopView, Rearrange, Sell
from marketday_protocol.model import Event, GameOver, Move, Pass, changed, interned
from marketday_server.engine import votes
from marketday_server.engine.rules import Deal, Outcome, Rules, State, replaced


@frozen
class Hidden:
    """The deck, which is a ring with its top at `drawn`, as every card goes to the bottom."""

    deck: tuple[Customer, ...]
    seed: bytes
    """The seed of the shuffles still to come."""


Position = State[PetShopView, Hidden]
Shop = tuple[str | None, ...]
_DONE, _SELL, _PASS = Done(), Sell(), Pass()
_CUSTOMER_LEFT = petshop.CustomerLeft()
_buy_move, _tile_bought, _buying_done = (
    interned(Buy),
    interned(petshop.TileBought),
    interned(petshop.BuyingDone),
)
_customer_drawn, _card_passed = interned(petshop.CustomerDrawn), interned(petshop.CardPassed)


def start(deal: Deal[PetShopView]) -> Outcome[PetShopView, Hidden]:
    pack, seats = cast(petshop.PetShopPack, deal.terms.pack), deal.seats
    supply = {tile.id: tile.stock for tile in pack.tiles}
    if deal.options.cockatoos == "one":
        supply[pack.winning_tile] = 1
    view = deal.view(
        round=0,
        to_move=(),
        stage="buying",
        starter=0,
        money=(pack.start_money,) * seats,
        shops=(pack.start_tiles,) * seats,
        stock=tuple(n - seats * pack.start_tiles.count(tile) for tile, n in supply.items()),
        in_turn=min(supply.values()) < seats * pack.max_of_a_kind,
        bought=(0,) * seats,
        customer=None,
        drawer=None,
        drawn=0,
    )
    events: list[Event] = []
    view = _open_round(view, deal.first, events)
    return State(view, Hidden(petshop.customer_deck(deal.seed, pack, 0), deal.seed)), tuple(events)


def legal(state: Position, seat: int) -> tuple[Move, ...]:
    view = state.public
    pack, shop = view.pack, view.shops[seat]
    if view.customer is not None:
        if not can_serve(shop, view.customer):
            return (_PASS,)
        return (_SELL, _PASS) if view.options.may_decline else (_SELL,)
    if view.bought[seat] >= pack.buys_per_round:
        return (_DONE,)
    money = view.money[seat]
    buys = [
        _buy_move(tile.id)
        for tile, left in zip(pack.tiles, view.stock, strict=True)
        if left and tile.price <= money and shop.count(tile.id) < pack.max_of_a_kind
    ]
    return (*buys, _DONE)


def play(state: Position, seat: int, move: Move) -> Outcome[PetShopView, Hidden]:
    view, hidden = state.public, state.hidden
    events: list[Event] = []
    if isinstance(move, Pass):
        state = _pass_card(view, hidden, seat, events)
    elif isinstance(move, Buy):
        state = State(_buy(view, seat, move.tile, events), hidden)
    elif isinstance(move, Done):
        state = _finish_buying(view, hidden, seat, events)
    elif isinstance(move, Rearrange):
        state = State(_rearrange(view, seat, move, events), hidden)
    else:
        state = _sell(view, hidden, seat, events)
    return state, tuple(events)


def imagine(view: PetShopView, events: Sequence[Event], rng: Random) -> Hidden:
    known = petshop.known_deck(view, events)
    cards = petshop.unseen(view, known)
    rng.shuffle(cards)
    deck = tuple(card or cards.pop() for card in known)
    return Hidden(deck, rng.randbytes(32))


def is_simultaneous(view: PetShopView, move: Move) -> bool:
    return view.stage == "buying" and not view.in_turn


def abandon(state: Position) -> Outcome[PetShopView, Hidden]:
    events: list[Event] = []
    return State(_finish(state.public, (), events), state.hidden), tuple(events)


def finish(state: Position) -> Position:
    return State(changed(state.public, last_round=True), state.hidden)


def sums(before: PetShopView, after: PetShopView, seat: int) -> tuple[int, ...]:
    """Return the seat's money with what a customer has just paid. A buyer needs to see theirs."""
    paid = after.money[seat] - before.money[seat]
    return (before.money[seat], paid) if paid > 0 else ()


def can_serve(shop: Shop, customer: Customer) -> bool:
    wants = customer.wants
    for tile in wants:  # noqa: SIM110 - runs on most moves, and all() is twice as slow
        if shop.count(tile) < wants.count(tile):
            return False
    return True


# Buying


def _open_round(view: PetShopView, starter: int, events: list[Event]) -> PetShopView:
    view = votes.next_round(view, events)
    events.append(petshop.RoundStarted(view.round, starter))
    return changed(
        view,
        stage="buying",
        starter=starter,
        to_move=(starter,) if view.in_turn else tuple(range(view.seats)),
        bought=(0,) * view.seats,
        customer=None,
        drawer=None,
    )


def _buy(view: PetShopView, seat: int, tile: str, events: list[Event]) -> PetShopView:
    place, shop = view.pack.places[tile], view.shops[seat]
    price = view.pack.tiles[place].price
    events.append(_tile_bought(seat, tile, price))
    filled = replaced(shop, shop.index(None), tile) if None in shop else (*shop, tile)
    return changed(
        view,
        money=replaced(view.money, seat, view.money[seat] - price),
        shops=replaced(view.shops, seat, filled),
        stock=replaced(view.stock, place, view.stock[place] - 1),
        bought=replaced(view.bought, seat, view.bought[seat] + 1),
    )


def _finish_buying(view: PetShopView, hidden: Hidden, seat: int, events: list[Event]) -> Position:
    events.append(_buying_done(seat))
    waiting = tuple([other for other in view.to_move if other != seat])
    if view.in_turn and _left_of(view, seat) != view.starter:
        waiting = (_left_of(view, seat),)
    if waiting:
        return State(changed(view, to_move=waiting), hidden)
    return _draw(view, hidden, view.starter, events)


def _rearrange(view: PetShopView, seat: int, move: Rearrange, events: list[Event]) -> PetShopView:
    board = list(view.shops[seat]) + [None] * (view.pack.fields - len(view.shops[seat]))
    fields = range(len(board))
    if move.field not in fields or board[move.field] is None:
        raise Refusal(Code.ILLEGAL_MOVE, "There is no tile in that field.")
    if move.to not in fields or move.to == move.field:
        raise Refusal(Code.ILLEGAL_MOVE, "Choose another field of your board for the tile.")
    board[move.field], board[move.to] = board[move.to], board[move.field]
    events.append(petshop.Rearranged(seat, move.field, move.to))
    return changed(view, shops=replaced(view.shops, seat, _trimmed(board)))


# Customers


def _draw(view: PetShopView, hidden: Hidden, seat: int, events: list[Event]) -> Position:
    top = view.drawn % len(hidden.deck)
    if top == 0 and view.drawn and view.options.reshuffle:
        hidden = Hidden(petshop.customer_deck(hidden.seed, view.pack, view.drawn), hidden.seed)
    card = hidden.deck[top]
    events.append(_customer_drawn(seat, card.wants, card.pays))
    view = changed(
        view, stage="customers", customer=card, drawer=seat, drawn=view.drawn + 1, to_move=(seat,)
    )
    return State(view, hidden)


def _pass_card(view: PetShopView, hidden: Hidden, seat: int, events: list[Event]) -> Position:
    events.append(_card_passed(seat))
    holder = _left_of(view, seat)
    if holder != view.drawer:
        return State(changed(view, to_move=(holder,)), hidden)
    events.append(_CUSTOMER_LEFT)
    return _next_customer(view, hidden, events)


def _sell(view: PetShopView, hidden: Hidden, seat: int, events: list[Event]) -> Position:
    assert view.customer is not None
    wants, pays = view.customer.wants, view.customer.pays
    board, stock = list(view.shops[seat]), list(view.stock)
    for tile in wants:
        board[board.index(tile)] = None
        stock[view.pack.places[tile]] += 1
    events.append(petshop.Sold(seat, wants, pays))
    view = changed(
        view,
        money=replaced(view.money, seat, view.money[seat] + pays),
        shops=replaced(view.shops, seat, _trimmed(board)),
        stock=tuple(stock),
    )
    if view.pack.winning_tile in wants:
        return State(_finish(view, (seat,), events), hidden)
    return _next_customer(view, hidden, events)


def _next_customer(view: PetShopView, hidden: Hidden, events: list[Event]) -> Position:
    assert view.drawer is not None
    drawer = _left_of(view, view.drawer)
    if drawer != view.starter:
        return _draw(view, hidden, drawer, events)
    if view.last_round:
        worth = list(map(view.worth, range(view.seats)))
        richest = tuple(seat for seat, own in enumerate(worth) if own == max(worth))
        return State(_finish(view, richest, events), hidden)
    if view.round == petshop.LAST_ROUND:
        return State(_finish(view, (), events), hidden)
    return State(_open_round(view, _left_of(view, view.starter), events), hidden)


def _finish(view: PetShopView, winners: tuple[int, ...], events: list[Event]) -> PetShopView:
    result = GameOver(winners, view.money)
    events.append(result)
    return changed(view, stage="over", to_move=(), customer=None, drawer=None, result=result)


def _left_of(view: PetShopView, seat: int) -> int:
    return (seat + 1) % view.seats


def _trimmed(board: list[str | None]) -> Shop:
    while board and board[-1] is None:
        board.pop()
    return tuple(board)


RULES = Rules(
    spec=petshop.SPEC,
    start=start,
    legal=legal,
    play=play,
    imagine=imagine,
    is_simultaneous=is_simultaneous,
    abandon=abandon,
    reveals=(petshop.CustomerDrawn,),
    finish=finish,
    sums=sums,
)
