"""The reason for a bid or a pick. Each states only what a player can check on the table."""

from marketday_protocol.analysis import Reason
from marketday_protocol.games.auction import AuctionView
from marketday_server.games.auction.analysis.position import Position, bid_over, expected_range

RESERVE = 2
"""With less than this for each later round, a seat may find every amount that it has taken."""
SMALL = 2 / 3
"""A gap is called small below this share of the usual one, where a player would agree."""


def reason_to_bid(at: Position, amount: int, instead: int | None = None) -> Reason:
    """Return why to bid `amount` rather than `instead`, or the obvious other move. 0 passes."""
    mine = at.bids[0]
    above = [bid for bid in at.ranked if bid > mine]
    least = bid_over(at.ranked, above[0 if at.must_lead else -1] if mine else 0)
    if instead is None and amount != (0 if mine else least):
        instead = 0 if mine else least
    elif instead is None:
        instead = least if mine else bid_over(at.ranked, max(least, at.ranked[0]))
    if amount < instead:
        return _reason_against(at, instead, amount or mine, opens_low=amount == least and not mine)
    product, held = _taken(at, amount), _taken(at, instead or mine)
    if not _can_be_overtaken(at, amount):
        return Reason("cannot_be_outbid", {"product": product})
    if gain := _gain(at, product, held):
        return Reason("worth_bidding", {"product": product, "gain": gain})
    return Reason("make_them_pay", {"product": product, "cost": bid_over(at.ranked, amount)})


def _reason_against(at: Position, dearer: int, paid: int, opens_low: bool) -> Reason:
    money, products = at.money[0], [product for product in at.products if product]
    product, held = _taken(at, dearer), _taken(at, paid)
    usual = expected_range(tuple(range(at.scale.products)), len(products))
    if money - dearer < RESERVE * at.rounds and at.rounds:
        return Reason(
            "keep_for_later_rounds", {"rounds": at.rounds, "worth": round(at.scale.cheque)}
        )
    if products[0] - products[-1] < usual * SMALL:
        return Reason("small_gap", {"gain": _gain(at, products[0], products[-1])})
    if opens_low:
        return Reason("open_low")
    if product > held and (gain := _gain(at, product, held)) <= dearer - paid:
        return Reason("too_dear", {"product": product, "gain": gain, "cost": dearer - paid})
    if at.rounds and dearer > money / (at.rounds + 1):
        return Reason("over_budget", {"cost": dearer, "money": money, "rounds": at.rounds + 1})
    if product > held and _can_be_overtaken(at, dearer):
        return Reason("rivals_will_raise", {"product": product})
    return Reason("bid_is_enough", {"product": held})


def _taken(at: Position, amount: int) -> int:
    """Return the product that `amount` would take if nobody bid again."""
    return at.products[sum(bid > amount for bid in at.bids[1:])]


def _gain(at: Position, product: int, poorer: int) -> int:
    return round(at.scale.slope * (product - poorer))


def _can_be_overtaken(at: Position, amount: int) -> bool:
    rivals = zip(at.bids[1:], at.money[1:], at.out[1:], strict=True)
    needed = bid_over(at.ranked, amount)
    return any(bid < amount and needed <= money and not out for bid, money, out in rivals)


def weakest_equal(view: AuctionView, product: int) -> int:
    """Return the seat's weakest product that beats all of the rivals' that this one beats."""
    beaten = max((other for other in _rivals_products(view) if other < product), default=0)
    return next(own for own in view.hand(view.me) if own > beaten)


def reason_to_pick(view: AuctionView, product: int) -> Reason:
    """Return why to pick a product that has no weaker equal."""
    hand, theirs = view.hand(view.me), _rivals_products(view)
    if product > max(theirs, default=0):
        return Reason("sure_cheque", {"cheque": view.cheques[0]})
    sellers = sum(bool(view.hand(seat)) for seat in range(view.seats))
    stakes = {"high": view.cheques[0], "low": view.cheques[sellers - 1]}
    usual = expected_range(tuple(sorted(view.pack.cheques)), len(view.cheques))
    usual *= (sellers - 1) / (len(view.cheques) - 1)
    gap = stakes["high"] - stakes["low"]
    if product == hand[0]:
        return Reason("low_stakes", stakes) if gap < usual * SMALL else Reason("outmatched")
    if gap >= usual and 3 * sum(own > product for own in hand) < len(hand):
        return Reason("high_stakes", stakes)
    return Reason("just_enough", {"product": max(other for other in theirs if other < product)})


def _rivals_products(view: AuctionView) -> list[int]:
    return [product for seat in range(view.seats) if seat != view.me for product in view.hand(seat)]
