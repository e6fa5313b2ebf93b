"""The Auction's board: cards on the felt, the bidders below it, and one's own hand below them."""

from marketday.games.auction.board.widget import AuctionBoard

BOARD = AuctionBoard
