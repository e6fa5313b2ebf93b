"""The Auction's `expert` bot."""

from marketday_protocol.games.auction import AuctionView, Pick
from marketday_protocol.words import Move
from marketday_server.games.auction.steady import Steady


class Expert(Steady):
    def _pick(self, view: AuctionView) -> Move:
        hand = view.hand(view.me)
        rivals = [view.hand(seat) for seat in range(view.seats) if seat != view.me]
        draws = [[self.rng.choice(other) for other in rivals if other] for _ in range(50)]

        def gain(product: int) -> float:
            cheques = [view.cheques[sum(p > product for p in picks)] for picks in draws]
            return sum(cheques) / len(draws) - 3 * product

        return Pick(max(hand, key=gain))
