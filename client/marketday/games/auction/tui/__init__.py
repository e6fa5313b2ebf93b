"""The Auction's board: cards on the felt, the bidders below it, and one's own hand below them."""
