"""A ten-line bot for the Auction: it spreads its money evenly over the rounds."""

from marketday import Bot
from marketday.auction import Bid


class Thrifty(Bot):
    def move(self, view, legal):
        rounds_left = len(view.pack.products) // view.seats - view.round + 1
        bids = [move for move in legal if isinstance(move, Bid)]
        fair = [bid for bid in bids if bid.amount * rounds_left <= view.money[view.me]]
        return fair[-1] if fair else legal[0 if view.bids[view.me] == 0 else -1]
