"""Why the expert would make a move in the Pet Shop, in one sentence."""

from marketday.games.petshop.tiles import counted
from marketday.language import _, money, ngettext
from marketday_protocol.analysis import Reason
from marketday_protocol.games.petshop import PetShopPack


def explain(reason: Reason, pack: PetShopPack) -> str:
    """Empty for a reason from a later release."""
    numbers = reason.numbers
    rounds, count = numbers.get("rounds", 0), numbers.get("count", 0)
    wanted = ngettext(
        "{count} of the {cards} customers still to come wants {tiles}.",
        "{count} of the {cards} customers still to come want {tiles}.",
        count,
    )
    winner = _("The next customer for {tiles} comes {when}.")
    sentence = {
        "winner_due": winner,
        "winner_later": winner,
        "winner_may_come": wanted + " " + _("That sale would win the game."),
        "saving": _("Save up: you need {short} more for {tiles}."),
        "customer_due": _("A customer who pays {pays} for {tiles} comes {when}."),
        "better_customer": _(
            "Wait: a customer who pays {pays} for {tiles} comes later this round."
        ),
        "customers_to_come": wanted,
        "no_customer_soon": ngettext(
            "No customer will ask for {tiles} for {rounds} round.",
            "No customer will ask for {tiles} for {rounds} rounds.",
            rounds,
        ),
        "rival_sells_first": _("The customer for {tiles} comes to a rival who can sell first."),
        "nothing_pays": _("Nothing else that you can buy is likely to sell soon enough."),
        "sale_wins": _("This sale wins the game."),
        "sale_pays": _("This customer pays {pays}, and waiting for another is not worth it."),
    }.get(reason.code, "")
    later = ngettext("in {rounds} round", "in {rounds} rounds", rounds).format(rounds=rounds)
    values: dict[str, str] = {
        key: money(pack, numbers[key]) for key in ("pays", "short") if key in numbers
    }
    values |= {"tiles": counted(pack, reason.items), "when": later if rounds else _("this round")}
    return sentence.format_map({**numbers, **values})
