"""`marketday history`."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import click

from marketday.app.cli import flags

if TYPE_CHECKING:
    from marketday.presenter.services import PastGame

_SHOWN = 20


@click.command()
@click.option(
    "--limit",
    metavar="N",
    type=click.IntRange(min=1),
    help=f"The newest N. Without it: {_SHOWN}, or all with --json.",
)
@click.option("--totals", is_flag=True, help="Only each name's games and wins, over all games.")
@flags.json
def history(limit: int | None, totals: bool, json: bool) -> None:
    """List the games finished on this machine, the newest first, and each name's totals."""
    from itertools import islice

    from marketday.app.history import past_games

    games = past_games()
    chosen = islice(games, limit or (None if json or totals else _SHOWN))
    if json:
        for line in _totals_as_json(chosen) if totals else map(_as_json, chosen):
            print(line)
    elif not (listed := list(chosen)):
        print("No game has been finished here yet. `marketday play` starts one.")
    else:
        if not totals:
            print(*map(_in_words, listed), "", sep="\n")
        print(*_totals_in_words(listed), sep="\n")
        if next(games, None):
            print("There are older ones: --limit N shows more, and --totals counts them all.")


def _totals_as_json(games: Iterable["PastGame"]) -> Iterator[str]:
    from json import dumps

    from attrs import asdict

    from marketday.presenter.history import name_totals

    return (dumps(asdict(total)) for total in name_totals(games))


def _totals_in_words(games: list["PastGame"]) -> Iterator[str]:
    from marketday.presenter.history import name_totals
    from marketday_protocol.text import clean

    yield f"Wins in {len(games):,} game{'s' * (len(games) > 1)}:"
    for total in name_totals(games):
        yield f"  {clean(total.name)}: {total.wins:,} of {total.games:,}"


def _as_json(game: "PastGame") -> str:
    from json import dumps

    from attrs import asdict

    fields = {key: getattr(game, key) for key in ("game", "table", "started", "seats", "totals")}
    return dumps(fields | asdict(game.result) | {"record": str(game.record)})


def _in_words(game: "PastGame") -> str:
    from datetime import datetime

    from marketday.presenter.table.result import bot_shares, scores_line
    from marketday_protocol.text import listed

    when = datetime.fromisoformat(game.started).astimezone()
    winners = listed([game.seats[seat] for seat in game.result.winners] or ["Nobody"], "and")
    scores = scores_line(game.game, game.seats, game.result)
    lines = (
        f"{when:%Y-%m-%d %H:%M}  {game.game} at {game.table}: {winners} won. {scores}",
        bot_shares(game.seats, game.bot_shares),
        str(game.record),
    )
    return "\n  ".join(filter(None, lines))
