"""The league's rivals at the Auction."""

from collections import Counter
from statistics import fmean

from marketday import Bot
from marketday.auction import Bid, ChequesLaid, Pick, Revealed


def rounds_left(view):
    return len(view.pack.products) // view.seats - view.round + 1


def budget(view):
    return view.money[view.me] / rounds_left(view)


def stakes(view):
    """From 0 to 1, how uneven the cheques are."""
    return (view.cheques[0] - view.cheques[-1]) / (max(view.pack.cheques) - min(view.pack.cheques))


def at(moves, share):
    return moves[max(0, min(len(moves) - 1, int(share * len(moves))))]


def give_up(view, legal):
    """Pass, or open with the least."""
    return legal[-1] if view.bids[view.me] else legal[0]


def bids_up_to(limit, legal):
    return [move for move in legal if isinstance(move, Bid) and move.amount <= limit]


def jump_to(limit, view, legal):
    return (bids_up_to(limit, legal) or [give_up(view, legal)])[-1]


def lead_up_to(limit, view, legal):
    """The least bid that leads, or else the least bid at all, within the limit."""
    bids = bids_up_to(limit, legal)
    leading = [bid for bid in bids if bid.amount > max(view.bids)]
    return (leading or bids or [give_up(view, legal)])[0]


class Rival(Bot):
    def move(self, view, legal):
        if len(legal) == 1:
            return legal[0]
        return self.pick(view, legal) if view.stage == "selling" else self.bid(view, legal)


class Miser(Rival):
    """Bids the least and never raises. Sells its best product for uneven cheques."""

    def bid(self, view, legal):
        return give_up(view, legal)

    def pick(self, view, legal):
        return at(legal, stakes(view))


class Spendthrift(Rival):
    """Raises until it has bid half its money. Sells its best product first."""

    def bid(self, view, legal):
        return lead_up_to(view.money[view.me] / 2, view, legal)

    def pick(self, view, legal):
        return legal[-1]


class EvenSpender(Rival):
    """Bids an even share of its money at once. Picks by the best cheque."""

    def bid(self, view, legal):
        return jump_to(budget(view), view, legal)

    def pick(self, view, legal):
        return at(legal, view.cheques[0] / max(view.pack.cheques))


class Imitator(Rival):
    """Bids up to what the last round's best product cost. Copies the last winning pick."""

    def __init__(self):
        self.winner = 0

    def saw(self, event):
        if isinstance(event, Revealed):
            self.winner = event.sales[0].product

    def bid(self, view, legal):
        price = max((entries[-1].price for entries in view.sheet if entries), default=budget(view))
        return lead_up_to(min(price + 1, 2 * budget(view)), view, legal)

    def pick(self, view, legal):
        return min(legal, key=lambda pick: abs(pick.product - self.winner))


class Fraction(Rival):
    """Raises up to a fifth of its money. Picks at random."""

    def bid(self, view, legal):
        return lead_up_to(view.money[view.me] / 5, view, legal)

    def pick(self, view, legal):
        return self.rng.choice(legal)


class Valuer(Rival):
    """Bids by the best product's worth. Sells its best for a good cheque, and else its poorest."""

    def bid(self, view, legal):
        limit = view.products[0] / len(view.pack.products) * 1.5 * budget(view)
        return lead_up_to(min(limit, view.money[view.me] - rounds_left(view)), view, legal)

    def pick(self, view, legal):
        return legal[-1] if view.cheques[0] > 0.75 * max(view.pack.cheques) else legal[0]


class LateSpender(Rival):
    """Saves for half the rounds, then spends. Sells its poorest product first."""

    def bid(self, view, legal):
        late = rounds_left(view) < view.round
        return lead_up_to(budget(view) if late else 0, view, legal)

    def pick(self, view, legal):
        return legal[0]


class CardCounter(Rival):
    """Bids by the gap between the products, and ranks the cheques among those still to come."""

    def __init__(self):
        self.laid = Counter()

    def saw(self, event):
        if isinstance(event, ChequesLaid):
            self.laid.update(event.cheques)

    def bid(self, view, legal):
        usual = len(view.pack.products) * (view.seats - 1) / (view.seats + 1)
        limit = budget(view) * (view.products[0] - view.products[-1]) / usual
        return lead_up_to(min(limit, view.money[view.me] - 2 * rounds_left(view)), view, legal)

    def pick(self, view, legal):
        left = list((Counter(view.pack.cheques) - self.laid).elements())
        draws = [self.rng.sample(left, view.seats) for _ in range(20)]
        now = view.cheques[0] - view.cheques[-1]
        return at(legal, fmean(max(draw) - min(draw) < now for draw in draws))


class MonteCarlo(Rival):
    """Tries each move against rivals who play at random, and keeps the one that earns most."""

    TRIALS = 12

    def bid(self, view, legal):
        me, step = view.me, fmean(view.pack.cheques) / len(view.pack.products)
        rivals = [s for s in range(view.seats) if s != me and view.money[s]]
        trials = [[self.last_bid(view, seat) for seat in rivals] for _ in range(self.TRIALS)]
        price = 1 + 2 * (rounds_left(view) - 1) / rounds_left(view)

        def earnings(move):
            amount = move.amount if isinstance(move, Bid) else view.bids[me]
            places = [sum(bid > amount for bid in trial) for trial in trials]
            return step * 2 * fmean(view.products[place] for place in places) - price * amount

        limit = min(2 * budget(view), view.money[me] - 2 * (rounds_left(view) - 1))
        return max([give_up(view, legal), *bids_up_to(limit, legal)], key=earnings)

    def last_bid(self, view, seat):
        most = 0 if view.out[seat] else 1.5 * view.money[seat] / rounds_left(view)
        return max(view.bids[seat], self.rng.uniform(0, most))

    def pick(self, view, legal):
        hands = [view.hand(seat) for seat in range(view.seats)]
        mine, earned = hands.pop(view.me), Counter()
        sold = Counter(entry.cheque for entries in view.sheet for entry in entries)
        left = list((Counter(view.pack.cheques) - sold - Counter(view.cheques)).elements())
        for _ in range(self.TRIALS):
            orders = [self.rng.sample(hand, len(hand)) for hand in hands]
            self.rng.shuffle(left)
            later = [
                sorted(left[n :: len(mine) - 1][: view.seats])[::-1] for n in range(len(mine) - 1)
            ]
            rounds = list(enumerate([view.cheques, *later]))
            order = self.rng.sample(mine, len(mine))
            for place, product in enumerate(order):
                tried = [product, *order[1:]]
                tried[place] = order[0] if place else product
                earned[product] += sum(
                    cheques[sum(n < len(o) and o[n] > tried[n] for o in orders)]
                    for n, cheques in rounds
                )
        return Pick(max(mine, key=earned.__getitem__))


class Child(Rival):
    """Raises on a whim for a fine product, and often picks without looking at the cheques."""

    def bid(self, view, legal):
        keen = self.rng.random() < view.products[0] / len(view.pack.products)
        limit = min(view.money[view.me] / 3, 2 * budget(view))
        bids = bids_up_to(limit, legal)[:4]
        return self.rng.choice(bids) if keen and bids else give_up(view, legal)

    def pick(self, view, legal):
        if self.rng.random() < 0.5:
            return self.rng.choice(legal)
        return at(legal, view.cheques[0] / max(view.pack.cheques))


SIMPLE = {
    "miser": Miser,
    "spendthrift": Spendthrift,
    "even spender": EvenSpender,
    "imitator": Imitator,
    "fraction": Fraction,
    "valuer": Valuer,
    "late spender": LateSpender,
    "card counter": CardCounter,
    "monte carlo": MonteCarlo,
}
ONE_LINERS = {
    "least bid, poorest pick": lambda view, legal: give_up(view, legal),
    "least bid, best pick": lambda view, legal: legal[
        -1 if view.cheques or view.bids[view.me] else 0
    ],
    "least raise, best pick": lambda view, legal: legal[-1 if view.cheques else 0],
    "up to 5": lambda view, legal: jump_to(5, view, legal),
    "up to 10": lambda view, legal: jump_to(10, view, legal),
    "even share": lambda view, legal: (
        legal[0] if view.cheques else jump_to(budget(view), view, legal)
    ),
}
