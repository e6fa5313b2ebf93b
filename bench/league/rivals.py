"""Who plays in the league."""

import auction_rivals
import petshop_rivals

from marketday import Bot
from marketday_server.engine.house_bots import house_bot
from marketday_server.engine.rules import rules_of

OWN = {"auction": auction_rivals, "petshop": petshop_rivals}


def house(game, name):
    return house_bot(name, rules_of(game))


def one_liner(choose):
    return type("OneLiner", (Bot,), {"move": lambda self, view, legal: choose(view, legal)})


def one_liners(game):
    """At the Auction, `first` raises by the least for ever, and `last` goes all in."""
    return {
        "first": one_liner(lambda view, legal: legal[0]),
        "second": one_liner(lambda view, legal: legal[1]),
        "middle": one_liner(lambda view, legal: legal[len(legal) // 2]),
        "last but one": one_liner(lambda view, legal: legal[-2]),
        "last": one_liner(lambda view, legal: legal[-1]),
        "random": house(game, "random"),
    } | {name: one_liner(choose) for name, choose in OWN[game].ONE_LINERS.items()}


def simple(game):
    return {"random": house(game, "random")} | OWN[game].SIMPLE
