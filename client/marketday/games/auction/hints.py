"""Why the expert would make a move in the Auction, in one sentence."""

from marketday.games.auction.figures import named
from marketday.language import _, money, ngettext
from marketday_protocol.analysis import Reason
from marketday_protocol.games.auction import AuctionPack


def explain(reason: Reason, pack: AuctionPack) -> str:
    """Empty for a reason from a later release."""
    numbers, rounds = reason.numbers, reason.numbers.get("rounds", 0)
    sentence = {
        "open_low": _("Every bid is paid, so start low: you can still raise."),
        "small_gap": _(
            "The best product here should fetch only about {gain} more than the poorest, "
            "so spend little."
        ),
        "worth_bidding": _(
            "Product {product} should fetch about {gain} more than what you would get otherwise."
        ),
        "cannot_be_outbid": _("Nobody can take product {product} from you at this price."),
        "bid_is_enough": _(
            "As things stand this bid is enough for product {product}, and every bid is paid."
        ),
        "too_dear": _(
            "Product {product} should fetch only about {gain} more, "
            "and would cost you at least {cost} more."
        ),
        "rivals_will_raise": _(
            "The others may well go higher for product {product}, "
            "and you would pay your bid anyway."
        ),
        "money_buys_more_later": ngettext(
            "Your money should buy more in the last round of buying.",
            "Your money should buy more in the {rounds} rounds of buying still to come.",
            rounds,
        ),
        "keep_for_later_rounds": ngettext(
            "Keep enough to bid in the last round: a product fetches about {worth}.",
            "Keep enough to bid in the {rounds} rounds to come: a product fetches about {worth}.",
            rounds,
        ),
        "sure_cheque": _("Whatever the others pick, this gets you at least {cheque}."),
        "likely_cheque": _(
            "Against what the others are likely to pick, this should be enough for {cheque}."
        ),
        "high_stakes": _(
            "The cheques run from {low} to {high}, so a strong product earns a lot now."
        ),
        "low_stakes": _(
            "From {low} to {high} is a smaller gap than usual, "
            "so keep your stronger products for later."
        ),
        "outmatched": _(
            "Someone will probably pick a stronger product, so give up a weak one "
            "and keep the rest."
        ),
        "keep_them_guessing": _(
            "Several picks are about as good here, and varying them keeps the others guessing."
        ),
    }.get(reason.code, "")
    values = {key: money(pack, amount) for key, amount in numbers.items()}
    if "product" in numbers:
        values["product"] = named(pack, numbers["product"])
    return sentence.format_map(values | {"rounds": rounds})
