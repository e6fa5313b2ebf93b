"""Choosing a bid: learn how high each rival will go, find the most to bid, and raise slowly.

A rival's habit sets a limit for each round: a multiple of some base, such as the money for each
round that is left, give or take some noise. Each habit is weighed by how well it explains the bids.

Every bid is paid, but the leader may always answer. So a small raise keeps every later choice
open, and makes a rival pay for staying in.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import compress, pairwise
from math import exp, log, prod
from typing import NamedTuple

from marketday_protocol.analysis import Reason
from marketday_protocol.games import auction
from marketday_protocol.games.auction import AuctionView
from marketday_protocol.model import Event
from marketday_server.engine.analyst import count_distribution, normalised, posteriors
from marketday_server.games.auction.analysis.worth import Worth, rounds_to_come, useful_share

STEP = 0.3
"""Limits are kept as logarithms, in steps of this size."""
BASES = 5
MULTIPLES = range(-6, 10)
SHARPNESS = (3.0, 10.0)
"""The sharpness of the log-logistic noise on a limit, for a loose habit and a strict one."""
SURPRISE = 0.04
"""The chance that a round has nothing to do with the rival's habit."""
MEMORY = 16
"""The number of rounds for which a rival's bids are remembered."""
_HABITS = [(b, m, s) for b in range(BASES) for m in MULTIPLES for s in SHARPNESS]
_PRIOR = normalised([1 / (1 + (multiple / 3) ** 2) for _, multiple, _ in _HABITS])
MOST_RAISES = 64
"""The most raises in which the expert reaches its ceiling, however rich a pack makes it."""
CAPS = (0, 1, 2, 3, 4, 6, 8, 11, 15, 20, 27, 36, 48, 64)
"""The numbers of further steps that the expert considers going."""
DRAIN = 0.75
"""The worth of making a rival pay, beside saving as much oneself, where money is short."""
GROWTH = 0.1
"""The share of the highest bid that a step grows by, in a duel with money to spare."""
BUDGETS = 6.0
"""The most rounds' shares of its money to bid. In a duel, each raise looks cheap by itself."""


class BidEvidence(NamedTuple):
    """The evidence that one round gave of a rival's limit."""

    bases: tuple[float, ...]
    reached: int
    """The most that the rival chose to bid; 0 if it bid only what it had to."""
    refused: int
    """The least that the rival could have raised to when it passed, or else 0."""


class BidLimit:
    """A belief about the most that one rival will bid in this round."""

    def __init__(self, bases: Sequence[float], beliefs: Sequence[float]) -> None:
        steps = [round(log(base) / STEP * 2) / 2 for base in bases]
        merged: dict[tuple[float, float], float] = defaultdict(float)
        for (base, multiple, sharpness), belief in zip(_HABITS, beliefs, strict=True):
            merged[steps[base] + multiple, sharpness] += belief
        self._parts = [(w, exp(-at * STEP), s) for (at, s), w in merged.items() if w > 0.002]
        self._parts.append((SURPRISE, 1 / bases[0], 1.0))
        self._known: dict[int, float] = {}
        self._total = sum(weight for weight, _, _ in self._parts)

    def reaches(self, amount: int) -> float:
        """Return the chance that the rival is willing to bid `amount`."""
        if amount not in self._known:
            x = max(0.0, amount - 0.5)
            chance = sum([w / (1 + (x * inverse) ** s) for w, inverse, s in self._parts])
            self._known[amount] = chance / self._total
        return self._known[amount]


def limits(events: Sequence[Event], view: AuctionView) -> dict[int, BidLimit]:
    """Return the likely limit of each rival that has money."""
    rivals = [seat for seat in range(view.seats) if seat != view.seat and view.money[seat]]
    seen, left = _observations(events, view), rounds_to_come(view) + 1
    found = _limits(
        tuple(tuple(seen[seat][-MEMORY:]) for seat in rivals),
        tuple(_bases(view, view.products, view.money[seat], left) for seat in rivals),
    )
    return dict(zip(rivals, found, strict=True))


@lru_cache(maxsize=32)
def _limits(
    seen: tuple[tuple[BidEvidence, ...], ...], bases: tuple[tuple[float, ...], ...]
) -> list[BidLimit]:
    beliefs = posteriors(_PRIOR, [list(map(_log_likelihoods, rival)) for rival in seen])
    return list(map(BidLimit, bases, beliefs))


def _bases(view: AuctionView, products: Sequence[int], money: int, left: int) -> tuple[float, ...]:
    """Return what a limit may go by. Each is about one round's share of the money at the start."""
    size, seats = len(view.pack.products), view.seats
    rounds = size // seats
    useful = useful_share(view)
    purse = useful * max(1, money)
    share, budget = useful * view.pack.start_money / rounds, purse / max(1, left)
    spread = max(1, products[0] - products[-1]) / (size * (seats - 1) / (seats + 1))
    best = products[0] / (size * seats / (seats + 1))
    return budget, budget * spread, share * spread, share * best, purse / rounds


def _observations(events: Sequence[Event], view: AuctionView) -> list[list[BidEvidence]]:
    """Return each seat's evidence. A bid that was taken back blurs only its own round."""
    seats = view.seats
    seen: list[list[BidEvidence]] = [[] for _ in range(seats)]
    money, left = [view.pack.start_money] * seats, len(view.pack.products) // seats + 1
    products: Sequence[int] = ()
    bids, chosen, refused = [0] * seats, [False] * seats, [0] * seats
    for event in events:
        if type(event) is auction.BidMade:
            seat = event.seat
            chosen[seat] = bool(bids[seat]) or event.amount > bid_over(bids, 0)
            bids[seat], refused[seat] = event.amount, 0
        elif type(event) is auction.Passed:
            refused[event.seat] = _least_raise(view, bids, bids[event.seat])
        elif type(event) is auction.ProductsLaid:
            products, left = event.products, left - 1
            bids, chosen, refused = [0] * seats, [False] * seats, [0] * seats
        elif type(event) is auction.ProductBought:
            seat, price = event.seat, event.price
            if seat != view.seat:
                bases = _bases(view, products, money[seat], left)
                choice = refused[seat] if price < refused[seat] <= money[seat] else 0
                seen[seat].append(BidEvidence(bases, price * chosen[seat], choice))
            money[seat] -= price
    return seen


@lru_cache(maxsize=256)
def _log_likelihoods(seen: BidEvidence) -> list[float]:
    logs = []
    low, high = max(0.0, seen.reached - 0.5), seen.refused - 0.5
    for base, multiple, sharpness in _HABITS:
        limit = seen.bases[base] * exp(multiple * STEP)
        chance = 1 / (1 + (low / limit) ** sharpness)
        if seen.refused:
            chance -= 1 / (1 + (high / limit) ** sharpness)
        logs.append(log(chance + SURPRISE / 2))
    return logs


def bid_over(bids: Sequence[int], amount: int) -> int:
    """Return the least amount over `amount` that nobody has bid."""
    amount += 1
    while amount in bids:
        amount += 1
    return amount


def _least_raise(view: AuctionView, bids: Sequence[int], own: int) -> int:
    above = [bid for bid in bids if bid > own] or [0]
    return bid_over(bids, max(above) if view.options.raise_over == "highest" else min(above))


class Plan(NamedTuple):
    value: float
    """The lead over the mean rival that the plan leaves, in money, from an arbitrary zero."""
    cap: int
    """The most to bid before passing."""


class Bidder:
    """A bidder weighs the bids of the seat whose view it is given. A bid of 0 is a pass."""

    def __init__(
        self, view: AuctionView, worth: Worth, limits: Mapping[int, BidLimit], thrift: float = 1.0
    ) -> None:
        """`thrift` scales what money is taken to be worth in later rounds."""
        self._view, self._worth, self._limits, self._thrift = view, worth, limits, thrift
        self._mine, self._money = view.bids[view.me], view.money[view.me]
        self._rivals = [s for s in limits if view.bids[s] or not view.out[s]]
        # What this seat gains by a better product, some rival loses.
        self._gains = [worth.product(p) * view.seats / (view.seats - 1) for p in view.products]
        at_stake = self._gains[0] - self._gains[-1]
        if all(self._money - view.money[seat] >= worth.rounds for seat in limits):
            # It can outlast any rival, and one that spends everything sits out the later rounds.
            at_stake += worth.usual * worth.rounds
        most = min(self._money, view.seats + int(BUDGETS * self._money / (worth.rounds + 1)))
        self._ceiling = min(most, view.seats + int(at_stake))
        self._step = 1 + self._ceiling // MOST_RAISES
        spare = 1 - useful_share(view)
        self._drain = DRAIN + (1 - DRAIN) * spare
        if view.seats == 2:
            # Only the lead counts, so spare money is no loss while the rival has to match it.
            self._ceiling = min(most, self._ceiling + int(spare * self._money))
            self._step += int(spare * GROWTH * max(view.bids))
        self._worths: dict[int, float] = {}
        self._above: dict[int, list[float]] = {}

    def best(self) -> int:
        """Return a low bid while rivals have yet to open, then one over the best worth beating."""
        bids, least = self._view.bids, self._least()
        if self._mine and least > self._money:
            return 0
        if self._mine and least > self._ceiling and self._chance_of_losing_place(least):
            return 0
        if not self._mine and self._openers():
            return least
        plan = self.plan(least)
        if self._mine and plan.value <= self.plan(0).value:
            return 0
        covers = [bid_over(bids, bid + self._step - 1) for bid in bids if bid > self._mine]
        return max([least, *(cover for cover in covers if cover <= plan.cap)])

    def plan(self, first: int) -> Plan:
        """Return the best way to go on after bidding `first`."""
        view = self._view
        if not first:
            return Plan(self._product(self._mine) + self._kept(self._mine), self._mine)
        caps = {first + steps * self._step for steps in CAPS}
        caps.update(bid_over(view.bids, view.bids[seat]) for seat in self._rivals)
        caps.update(view.money[seat] - left for seat in self._rivals for left in (0, 1))
        amounts = [first]
        amounts += sorted(c for c in caps if first < c <= self._ceiling and c not in view.bids)
        plans, drained = [], 0.0
        for below, cap in pairwise([0, *amounts]):
            drained += self._drained(below, cap)
            plans.append(Plan(self._product(cap) + self._kept_up_to(cap, amounts) + drained, cap))
        return max(plans, key=lambda plan: plan.value)

    def reason(self, amount: int, instead: int | None = None) -> Reason:
        """Return why `amount` is best, or why it is better than the bid `instead`."""
        if not amount or amount < (instead or 0):
            return self._reason_against(instead or self._least(), amount)
        if self._is_low_opening(amount):
            return Reason("open_low")
        if self._openers() and not self._mine and self._worth.rounds:
            return self._reason_to_keep_money()
        product = self._product_at(amount)
        held = self._product_at(instead or self._mine or self._least())
        if product == held:
            return Reason("bid_is_enough", {"product": product})
        if not self._chance_of_losing_place(amount):
            return Reason("cannot_be_outbid", {"product": product})
        return Reason("worth_bidding", {"product": product, "gain": self._gain(product, held)})

    def _reason_against(self, dearer: int, amount: int) -> Reason:
        worth, products = self._worth, self._view.products
        paid = amount or self._mine
        if worth.rounds_missed(self._money - dearer) >= 0.5:
            return self._reason_to_keep_money()
        product, held = self._product_at(dearer), self._product_at(paid)
        gain, widest = self._gain(product, held), self._gain(products[0], products[-1])
        if not amount and gain <= dearer - paid:
            return Reason("too_dear", {"product": product, "gain": gain, "cost": dearer - paid})
        if amount and widest <= dearer - paid:
            return Reason("small_gap", {"gain": widest})
        if amount and self._is_low_opening(amount):
            return Reason("open_low")
        if amount and product == held:
            return Reason("bid_is_enough", {"product": product})
        if worth.rounds and (amount or self._chance_of_losing_place(dearer) < 0.5):
            return Reason("money_buys_more_later", {"rounds": worth.rounds})
        if amount:
            return Reason("bid_is_enough", {"product": held})
        return Reason("rivals_will_raise", {"product": product})

    def _reason_to_keep_money(self) -> Reason:
        numbers = {"rounds": self._worth.rounds, "worth": round(self._worth.usual)}
        return Reason("keep_for_later_rounds", numbers)

    def _is_low_opening(self, amount: int) -> bool:
        """Return whether this is the least opening, with rivals yet to open and money to raise."""
        least = not self._mine and amount == self._least()
        return least and self._openers() > 0 and self._money > amount + self._view.seats

    def _gain(self, product: int, poorer: int) -> int:
        return round(self._worth.product(product) - self._worth.product(poorer))

    def _least(self) -> int:
        """Return the lowest bid that the rules allow, which the seat may be unable to pay."""
        bids = self._view.bids
        return _least_raise(self._view, bids, self._mine) if self._mine else bid_over(bids, 0)

    def _openers(self) -> int:
        """Return how many rivals have yet to make their opening bid."""
        return sum(not self._view.bids[seat] for seat in self._rivals)

    def _chances_above(self, amount: int) -> list[float]:
        """Return, by rival, the chance that it will end above this seat's bid of `amount`."""
        if amount not in self._above:
            view, needed, chances = self._view, bid_over(self._view.bids, amount), []
            for seat in self._rivals:
                bid, limit = view.bids[seat], self._limits[seat]
                if bid > amount:
                    chances.append(1.0)
                elif view.out[seat] or needed > view.money[seat]:
                    chances.append(0.0)
                else:
                    shown = bid if bid > view.seats else 0
                    chances.append(limit.reaches(needed) / limit.reaches(shown))
            self._above[amount] = chances
        return self._above[amount]

    def _chance_of_losing_place(self, amount: int) -> float:
        chances = zip(self._rivals, self._chances_above(amount), strict=True)
        return 1 - prod(1 - chance for seat, chance in chances if self._view.bids[seat] < amount)

    def _product_at(self, amount: int) -> int:
        """Return what `amount` would take if nobody bid again."""
        view = self._view
        return view.products[sum(view.bids[seat] > amount for seat in self._rivals)]

    def _product(self, amount: int) -> float:
        places = count_distribution(self._chances_above(amount))
        return sum([chance * gain for chance, gain in zip(places, self._gains, strict=False)])

    def _kept(self, paid: int) -> float:
        if paid not in self._worths:
            self._worths[paid] = self._worth.money(self._money - paid, self._thrift)
        return self._worths[paid]

    def _kept_up_to(self, cap: int, amounts: Sequence[int]) -> float:
        """Return the worth of the money left after raising through `amounts` when overtaken."""
        # A rival who already stands above the cap is not chased.
        chased = [self._view.bids[seat] < cap for seat in self._rivals]
        kept = self._kept(amounts[0])
        for low, high in pairwise(amounts[: amounts.index(cap) + 1]):
            overtaken = 1 - prod([1 - p for p in compress(self._chances_above(low), chased)])
            kept += overtaken * (self._kept(high) - self._kept(low))
        return kept

    def _drained(self, low: int, high: int) -> float:
        """Return what rivals lose by answering a bid of `high`, beyond their answer to `low`."""
        view, total = self._view, 0.0
        for seat, chance in zip(self._rivals, self._chances_above(high), strict=True):
            if chance and view.bids[seat] < high:
                paid = max(view.bids[seat], low + 1 if low else 0)
                before = self._worth.money(view.money[seat] - paid, self._thrift)
                after = self._worth.money(view.money[seat] - high - 1, self._thrift)
                total += chance * (before - after)
        return self._drain * total / (view.seats - 1) ** 2
