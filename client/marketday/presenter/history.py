"""Each name's totals over past games."""

from collections import Counter
from collections.abc import Iterable

from attrs import frozen

from marketday.presenter.services import PastGame


@frozen
class NameTotal:
    name: str
    games: int
    wins: int
    """A shared win counts for each who shared it."""


def name_totals(games: Iterable[PastGame]) -> list[NameTotal]:
    """Return the totals, the most wins first. A seat that a bot mostly played does not count."""
    played, won = Counter[str](), Counter[str]()
    for game in games:
        own = {seat: name for seat, name in enumerate(game.seats) if game.bot_shares[seat] <= 0.5}
        played.update(own.values())
        won.update(name for seat, name in own.items() if seat in game.result.winners)
    totals = (NameTotal(name, count, won[name]) for name, count in played.items())
    return sorted(totals, key=lambda total: (-total.wins, total.games, total.name))
