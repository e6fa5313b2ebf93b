"""For each game, a second set of books: nothing may appear or vanish unless an event says so.

A ledger is told each move's events, and then checks the new position against them.
"""

from collections import Counter

from marketday_protocol.games import auction, petshop


class PetShopLedger:
    def __init__(self, state):
        view = state.public
        self.money = [view.pack.start_money] * view.seats
        self.tiles = Counter({tile.id: tile.stock for tile in view.pack.tiles})
        if view.options.cockatoos == "one":
            self.tiles[view.pack.winning_tile] = 1
        self.cards = Counter(view.pack.customers)
        self.deck = None

    def check(self, events, state):
        view = state.public
        for event in events:
            if isinstance(event, petshop.TileBought):
                self.money[event.seat] -= view.pack.tile(event.tile).price
            elif isinstance(event, petshop.Sold):
                assert petshop.Customer(event.tiles, event.amount) in self.cards
                self.money[event.seat] += event.amount
        assert list(view.money) == self.money
        assert min(*view.money, *view.stock) >= 0
        assert max(view.bought) <= view.pack.buys_per_round
        for tile, left in zip(view.pack.tiles, view.stock, strict=True):
            held = [shop.count(tile.id) for shop in view.shops]
            assert left + sum(held) == self.tiles[tile.id]
            assert max(held) <= view.pack.max_of_a_kind
        if state.hidden.deck is not self.deck:
            self.deck = state.hidden.deck
            assert Counter(self.deck) == self.cards
        if view.result:
            assert list(view.result.totals) == self.money


class AuctionLedger:
    def __init__(self, state):
        view = state.public
        self.money = [view.pack.start_money] * view.seats
        self.gains = [0] * view.seats
        self.hands = [set() for _ in range(view.seats)]
        self.products = {*view.products, *state.hidden.products}
        self.cheques = Counter(state.hidden.cheques)
        self.laid = Counter()

    def check(self, events, state):
        for event in events:
            self._enter(event)
        view = state.public
        assert list(view.money) == self.money
        assert all(0 <= bid <= money for bid, money in zip(view.bids, view.money, strict=True))
        assert len(set(view.bids) - {0}) == view.seats - view.bids.count(0)
        assert [set(view.hand(seat)) for seat in range(view.seats)] == self.hands
        assert self.products >= set(state.hidden.products)
        assert Counter(state.hidden.cheques) == self.cheques
        if view.result:
            assert not any(self.hands)
            assert view.result.totals == tuple(map(sum, zip(self.money, self.gains, strict=True)))

    def _enter(self, event):
        match event:
            case auction.ProductsLaid(products):
                assert self.products >= set(products)
                self.products -= set(products)
                self.laid = Counter(products)
            case auction.ProductBought(seat, product, price):
                self._take(product)
                self.hands[seat].add(product)
                self.money[seat] -= price
            case auction.ChequesLaid(cheques):
                self.laid = Counter(cheques)
                assert self.laid <= self.cheques
                self.cheques -= self.laid
            case auction.Revealed(sales):
                for sale in sales:
                    self._take(sale.cheque)
                    self.hands[sale.seat].remove(sale.product)
                    self.gains[sale.seat] += sale.cheque
            case auction.ChallengeDrawn(seat, _, amount):
                self.gains[seat] += amount

    def _take(self, card):
        assert self.laid[card] > 0
        self.laid[card] -= 1


LEDGERS = {"petshop": PetShopLedger, "auction": AuctionLedger}
