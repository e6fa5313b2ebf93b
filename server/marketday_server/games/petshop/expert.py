"""The Pet Shop's `expert` bot."""

from marketday_protocol.games.petshop import Buy, PetShopView
from marketday_protocol.words import Event, Move
from marketday_server.games.petshop.imagine import known_deck
from marketday_server.games.petshop.orders import lacking, order_book, way_to_win
from marketday_server.games.petshop.steady import Steady


class Expert(Steady):
    def __init__(self) -> None:
        self._events: list[Event] = []

    def saw(self, event: Event) -> None:
        self._events.append(event)

    def move(self, view: PetShopView, legal: list[Move]) -> Move:
        way = way_to_win(view)
        if len(legal) > 1 and way and order_book(view.pack).cost(way) > view.money[view.me]:
            deck = known_deck(view, self._events)
            for ahead in range(view.seats):
                card = deck[(view.drawn + ahead) % len(deck)]
                tiles = lacking(view.shops[view.me], card.wants) if card else ()
                if tiles and Buy(tiles[0]) in legal:
                    return Buy(tiles[0])
        return super().move(view, legal)
