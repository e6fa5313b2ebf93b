"""The Auction's rules as a player reads them, with a pack's own amounts."""

from marketday.language import _, money
from marketday.presenter.description import Section
from marketday_protocol.games.auction import AuctionPack


def sections(pack: AuctionPack) -> tuple[Section, ...]:
    setting_up = _(
        "There are {products} products, worth 1 to {products}, and {cheques} cheques, from {least} "
        "to {most}. Everyone starts with {money}. Products that cannot make up a whole round are "
        "taken out unseen, with as many cheques."
    ).format(
        products=len(pack.products),
        cheques=len(pack.cheques),
        least=money(pack, min(pack.cheques)),
        most=money(pack, max(pack.cheques)),
        money=money(pack, pack.start_money),
    )
    opening = _(
        "Each round, one product is laid face up for each player who has money. Going "
        "clockwise, each of them must make an opening bid. It may be higher or lower than the "
        "others, but no two bids may be equal. If every amount that you can afford is taken, "
        "you sit the round out."
    )
    raising = _(
        "The bidding then goes on round the table. On your turn, raise your bid over one that "
        "is above yours, or pass. Once you pass, your bid stays where it is. The highest "
        "bidder is skipped until someone bids more."
    )
    paying = _(
        "When all the others have passed, the highest bid takes the best product, the second "
        "the next best, and so on. Everyone pays their own last bid, even after passing. "
        "Buying ends when the products or the money run out."
    )
    selling = _(
        "Each round, one cheque for each player is laid face up. Everyone who has a product "
        "puts one face down, and all are turned over together. The best product takes the "
        "best cheque, the second the next best, and so on, until everything is sold."
    )
    winning = _(
        "Add your cheques to the money that you have left. If you play with challenges, "
        "everyone draws one card with a gain or a cost. The highest total wins, and equal "
        "totals share the win."
    )
    return (
        Section(_("Setting up"), (setting_up,)),
        Section(_("Buying"), (opening, raising, paying)),
        Section(_("Selling"), (selling,)),
        Section(_("Winning"), (winning,)),
    )
