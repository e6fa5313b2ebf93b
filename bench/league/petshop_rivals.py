"""The league's rivals at the Pet Shop. All buy the winning tile as soon as they can."""

from collections import Counter

from marketday import Bot
from marketday.petshop import Buy, Customer, CustomerDrawn, Done, TileBought


def price(view, tile):
    return view.pack.tile(tile).price


def wealth(view):
    return view.money[view.me] + sum(price(view, tile) for tile in view.tiles(view.me))


def nearly_there(view, margin):
    return wealth(view) > margin * price(view, view.pack.winning_tile)


def missing(view, card):
    return list((Counter(card.wants) - Counter(view.tiles(view.me))).elements())


def profit(view, card):
    return card.pays - sum(price(view, tile) for tile in card.wants)


class Rival(Bot):
    def __init__(self):
        self.drawn = []

    def saw(self, event):
        if isinstance(event, CustomerDrawn):
            self.drawn.append(Customer(event.wants, event.pays))

    def move(self, view, legal):
        if view.stage == "customers" or len(legal) == 1:
            return legal[0]
        winner, shop = view.pack.winning_tile, view.tiles(view.me)
        if Buy(winner) in legal and winner not in shop:
            return Buy(winner)
        tiles = [move.tile for move in legal[:-1] if move.tile != winner]
        tile = self.choose(view, tiles, [tile for tile in tiles if tile not in shop])
        return Buy(tile) if tile else Done()

    def to_come(self, view):
        """The cards left in this pass through the deck, in order if that is known."""
        deck = view.pack.customers
        if self.knows_the_order(view):
            return self.drawn[-len(deck) :]
        gone = self.drawn[len(self.drawn) - len(self.drawn) % len(deck) :]
        return list((Counter(deck) - Counter(gone)).elements())

    def knows_the_order(self, view):
        return len(self.drawn) >= len(view.pack.customers) and not view.options.reshuffle


class Miser(Rival):
    """Keeps one of each cheap tile."""

    def choose(self, view, tiles, new):
        return next((tile for tile in new if price(view, tile) <= 30), None)


class Spendthrift(Rival):
    """Buys the dearest tile that it lacks."""

    def choose(self, view, tiles, new):
        return new[-1] if new else None


class Fraction(Rival):
    """Keeps half its wealth in cash, and buys at random with the rest."""

    def choose(self, view, tiles, new):
        spare = view.money[view.me] - wealth(view) / 2
        return self.rng.choice([tile for tile in new if price(view, tile) <= spare] or [None])


class CardCounter(Rival):
    """Stocks for the cards still to come, and stops when its shop would pay for winning."""

    def choose(self, view, tiles, new):
        cards = self.to_come(view)
        profits = Counter()
        for card in cards[: 3 * view.seats] if self.knows_the_order(view) else cards:
            if len(lacks := missing(view, card)) == 1 and lacks[0] in tiles:
                profits[lacks[0]] += profit(view, card)
        return None if nearly_there(view, 1) else max(profits, key=profits.get, default=None)


class Collector(Rival):
    """Keeps one of every tile, the cheapest first, until it is rich."""

    def choose(self, view, tiles, new):
        return new[0] if new and not nearly_there(view, 1.3) else None


class Imitator(Rival):
    """Buys what a rival bought last, or else what the last customers wanted."""

    def __init__(self):
        super().__init__()
        self.wanted = []

    def saw(self, event):
        if isinstance(event, TileBought):
            self.wanted.append(event.tile)
        elif isinstance(event, CustomerDrawn):
            self.wanted += event.wants

    def choose(self, view, tiles, new):
        copied = [tile for tile in self.wanted[-12:] if tile in new]
        return copied[-1] if copied and not nearly_there(view, 1.3) else None


class Niche(Rival):
    """Buys the tile with the best return among those that its right-hand neighbour lacks."""

    def choose(self, view, tiles, new):
        returns = Counter()
        for card in view.pack.customers:
            if len(lacks := missing(view, card)) == 1 and lacks[0] in tiles:
                taken = lacks[0] in view.tiles(view.me - 1)
                returns[lacks[0]] += profit(view, card) / price(view, lacks[0]) / (1 + 2 * taken)
        best = max(returns, key=returns.get, default=None)
        return best if best and returns[best] > 1 and not nearly_there(view, 1.4) else None


class Memoriser(Rival):
    """Keeps cheap tiles until it knows the deck, then buys for this round's customers only."""

    def choose(self, view, tiles, new):
        if not self.knows_the_order(view):
            return next((tile for tile in new if price(view, tile) <= 50), None)
        for card in sorted(self.to_come(view)[: view.seats], key=lambda card: -card.pays):
            lacks = missing(view, card)
            affordable = sum(price(view, tile) for tile in lacks) <= view.money[view.me]
            if lacks and affordable and lacks[0] in tiles:
                return lacks[0]
        return None


class MonteCarlo(Rival):
    """Deals the next rounds many times, and buys the tile that adds most to its takings."""

    TRIALS = 8

    def choose(self, view, tiles, new):
        rounds = 2 if nearly_there(view, 0.9) or self.knows_the_order(view) else 6
        cards, gains = self.to_come(view), Counter()
        trials = 1 if self.knows_the_order(view) else self.TRIALS
        for _ in range(trials):
            order = cards if trials == 1 else self.rng.sample(cards, len(cards))
            shops = [list(view.tiles(seat)) for seat in range(view.seats)]
            extra = {}
            for turn, card in enumerate([*order, *self.drawn][: rounds * view.seats]):
                self.serve(view, card, view.starter + turn + turn // view.seats, shops, extra)
            gains.update(extra)
        kept = 0 if nearly_there(view, 0.9) else 0.5
        net = {tile: gains[tile] / trials - (1 - kept) * price(view, tile) for tile in tiles}
        return max((tile for tile in net if net[tile] > 0), key=net.get, default=None)

    def serve(self, view, card, drawer, shops, extra):
        """Send a card round, and note in `extra` the one tile with which we would have sold."""
        for seat in range(drawer, drawer + view.seats):
            shop = shops[seat % view.seats]
            lacks = [
                t for n, t in enumerate(card.wants) if shop.count(t) <= card.wants[:n].count(t)
            ]
            if not lacks:
                for tile in card.wants:
                    shop.remove(tile)
                return
            if seat % view.seats == view.me and len(lacks) == 1:
                extra.setdefault(lacks[0], profit(view, card) + price(view, lacks[0]) / 2)


class Child(Rival):
    """Buys a tile or two that it likes, needed or not, and saves once it is near the goal."""

    def choose(self, view, tiles, new):
        near = view.money[view.me] > 0.6 * price(view, view.pack.winning_tile)
        if not tiles or self.rng.random() < (0.8 if near else 0.4):
            return None
        return self.rng.choice(new if new and self.rng.random() < 0.7 else tiles)


SIMPLE = {
    "miser": Miser,
    "spendthrift": Spendthrift,
    "fraction": Fraction,
    "card counter": CardCounter,
    "collector": Collector,
    "imitator": Imitator,
    "niche": Niche,
    "memoriser": Memoriser,
    "monte carlo": MonteCarlo,
}
ONE_LINERS = {
    "cheapest, or win": lambda view, legal: legal[-2 if Buy("cockatoo") in legal else 0],
    "one dearest a round": lambda view, legal: legal[-1 if view.bought[view.me] else -2],
}
