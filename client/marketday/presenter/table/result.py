"""A game's result: the winner, the places, and the check of the deal."""

from collections import Counter
from collections.abc import Iterable, Sequence

from attrs import frozen

from marketday.language import _, all_of, money, ngettext, number, percent
from marketday.link.events import DealCheck, Finished
from marketday.presenter.description import description_of
from marketday.presenter.names import names_in, shown_names
from marketday.presenter.services import PastGame
from marketday_protocol.model import View
from marketday_protocol.notices import TableInfo
from marketday_protocol.record import Record
from marketday_protocol.result import Result, result_of

_MUCH = 0.25
"""The share of a seat's moves from which the result says that a bot made them."""


@frozen
class Placing:
    """A seat's line in the standings of a finished game."""

    place: int
    """The place, from 1. Equal players share one."""
    seat: int
    name: str
    score: int
    amount: str
    won: bool
    forfeited: bool
    note: str
    """A few words if the seat forfeited, or if a bot made many of its moves."""


def placings(view: View, record: Record) -> list[Placing]:
    """Return a finished game's standings, the first place first."""
    result, names = result_of(view), names_in(record)
    return [
        Placing(
            result.places[seat],
            seat,
            names[seat],
            result.scores[seat],
            money(view.pack, result.scores[seat]),
            seat in result.winners,
            seat in result.forfeited,
            _("forfeited") if seat in result.forfeited else bot_note(record.bot_share(seat)),
        )
        for seat in result.seats_by_place
    ]


def scores_line(game: str, names: Sequence[str], result: Result) -> str:
    """Return the standings as one line: "Money and tiles: Ana 275, Bo 160 (forfeited)."."""
    mark = " ({})".format(_("forfeited"))
    scores = (
        f"{names[seat]} {number(result.scores[seat])}{mark * (seat in result.forfeited)}"
        for seat in result.seats_by_place
    )
    return f"{description_of(game).score_name}: {', '.join(scores)}."


def bot_shares(names: Sequence[str], shares: Iterable[float]) -> str:
    """Return a line on the seats for which a bot made many moves. The arguments are by seat."""
    named = zip(names, shares, strict=True)
    much = [f"{name} {percent(share)}" for name, share in named if share >= _MUCH]
    return _("Moves made by a bot: {shares}.").format(shares=", ".join(much)) if much else ""


def scoreboard(table: TableInfo) -> str:
    """Return the wins at a table, or nothing before its second game."""
    scores = sorted(table.scores, key=lambda score: -score.wins)
    bots = [at for at, score in enumerate(scores) if score.kind == "house"]
    names = shown_names([score.name for score in scores], bots)
    wins = zip(names, (score.wins for score in scores), strict=True)
    return wins_line(table.games, wins) if table.games > (table.phase == "over") else ""


def readiness(table: TableInfo) -> str:
    """Return who is ready for the next game, or nothing if nobody is."""
    ready = [score.name for score in table.scores if score.ready and score.kind != "house"]
    text = ngettext(
        "{names} is ready to play again.", "{names} are ready to play again.", len(ready)
    )
    return text.format(names=all_of(ready)) if ready else ""


def wins_line(games: int, wins: Iterable[tuple[str, int]]) -> str:
    listed = ", ".join(f"{name} {count}" for name, count in wins)
    text = ngettext("Wins in {games} game: {wins}.", "Wins in {games} games: {wins}.", games)
    return text.format(games=games, wins=listed)


def headline(view: View, names: Sequence[str], *, by_name: bool = False) -> str:
    """Return who won. `by_name` is for a shared device, where "you" could be anyone."""
    winners = result_of(view).winners
    if not winners:
        return _("Nobody wins.")
    if winners == (view.seat,) and not by_name:
        return _("You win!")
    text = _("{name} wins!") if len(winners) == 1 else _("{name} share the win!")
    return text.format(name=all_of(names[seat] for seat in winners))


def deal_verdict(deal: DealCheck) -> str:
    if deal is DealCheck.FAIR:
        return _("The deal was checked, and it was fair.")
    if deal is DealCheck.WITHOUT_US:
        return _("The deal matches its commitments, but this computer had no part in the shuffle.")
    return _("Warning: the deal does not match what the server committed to.")


def bot_note(share: float) -> str:
    note = _("a bot made {percent}% of the moves").format(percent=round(100 * share))
    return note if share >= _MUCH else ""


def record_saved_text(finished: Finished) -> str:
    if finished.path is None:
        return _("The record could not be saved on this computer.")
    return _("The record is saved as {path}").format(path=finished.path)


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
