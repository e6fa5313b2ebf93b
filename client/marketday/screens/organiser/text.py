"""The sentences and the standings that both of the organiser's displays show."""

from collections.abc import Sequence

from rich.cells import cell_len, set_cell_size

from marketday.link.address import page_link
from marketday.presenter.joining.invitation import as_typed
from marketday.presenter.tournament import outcome
from marketday_protocol.tournaments import Entrant, Holdup, TournamentInfo


def invitation(code: str, url: str) -> list[str]:
    """Return the ways to enter at the server with this ws:// URL."""
    return [
        f"Phones: {page_link(url, code)}",
        f"The TV: {page_link(url)}/tv/{code}",
        f"marketday join {as_typed(url)} --enter {code}",
        f"marketday bot BOT {as_typed(url)} --enter {code}",
    ]


def heading(info: TournamentInfo) -> str:
    games = "1 game" if info.games == 1 else f"{info.games} games"
    final = " and a final" if info.final else ""
    return f"Tournament {info.tournament}: {info.game}, {info.seats} seats, {games} each{final}"


def status(info: TournamentInfo) -> str:
    """Return how the tournament stands, and what the organiser can type about it."""
    if info.phase == "waiting":
        then = (
            f"It starts at {info.starts_at}." if info.starts_at else "Type start when all are in."
        )
        return f"{len(info.entrants)} entered. {then}"
    if info.phase == "over":
        return (
            outcome(info)
            if info.played
            else "It was ended before any game was finished, so nobody has won."
        )
    if info.paused:
        return "Paused. Type resume to go on."
    if info.holdup:
        return _holdup(info.holdup)
    if info.phase == "final":
        return "The final is being played."
    return f"{info.played} of {info.scheduled} games played." if info.scheduled else "Starting."


def standings(info: TournamentInfo) -> list[str]:
    """Return a heading, and a line for each entrant."""
    rows = [
        (
            str(each.rank or ""),
            each.name,
            str(each.games),
            f"{round(each.wins, 2):g}",
            str(each.forfeits),
            _remark(info, each),
        )
        for each in info.entrants
    ]
    if info.phase == "waiting":
        return _aligned([("", "Entered", ""), *((row[0], row[1], row[-1]) for row in rows)])
    return _aligned([("#", "Name", "Games", "Wins", "Forfeits", ""), *rows])


def _holdup(holdup: Holdup) -> str:
    why = "Paused, as most players lost their link" if holdup.outage else "No game can begin"
    wait = "Wait" if holdup.minutes is None else f"It goes on by itself within {holdup.minutes} min"
    return (
        f"{why}. Missing: {', '.join(holdup.missing)}. "
        f"{wait}, or type go, and they forfeit their games until they are back."
    )


def _remark(info: TournamentInfo, entrant: Entrant) -> str:
    if entrant.kind == "house":
        return "house bot"
    if info.phase == "waiting":
        return entrant.kind if entrant.connected else "away"
    if entrant.rank is None and any(each.rank for each in info.entrants):
        return "removed"
    if info.phase == "over":
        return ""
    if not entrant.connected:
        return "away"
    return f"at {entrant.table}" if entrant.table else ""


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Return aligned lines: the name and the remark to the left and numbers to the right."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            set_cell_size(cell, width) if at in (1, len(row) - 1) else cell.rjust(width)
            for at, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    ]
