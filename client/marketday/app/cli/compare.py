"""`marketday compare`."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from marketday.app.cli import flags
from marketday_protocol.errors import MarketDayError

if TYPE_CHECKING:
    from marketday_server.arena.compare import Comparison
    from marketday_server.arena.match import Match


@click.command()
@flags.game
@click.argument("old", help=flags.BOT_HELP)
@click.argument("new", help="The bot to judge, named in the same way.")
@flags.seats
@flags.seed
@flags.option
@flags.pack
@flags.record
@flags.time_limit
@flags.workers
@flags.json
def compare(
    game: str,
    old: str,
    new: str,
    seats: int | None,
    seed: int | None,
    option: tuple[str, ...],
    pack: Path | None,
    record: Path | None,
    time_limit: float,
    workers: int | None,
    json: bool,
) -> None:
    """Tell whether a new bot is better than an old one.

    They share a table, of four seats by default, and play each deal from both sides until the
    verdict is sure: better, worse or same.
    """
    from marketday.app.arena import logged, play
    from marketday.app.cli.arena_output import progress
    from marketday_protocol.options import parse_options
    from marketday_server.arena import compare as comparing
    from marketday_server.arena.runners.submissions import one_bot

    match = comparing.plan_comparison(
        game,
        one_bot(old),
        one_bot(new),
        seats=seats,
        seed=seed,
        options=parse_options(option),
        pack=pack,
        time_limit=time_limit,
        records=record is not None,
    )
    latest = comparing.Comparison()
    try:
        with (
            closing(play(match, comparing.paired_games(match), workers)) as played,
            progress(None) as advance,
        ):
            reports = logged(match, comparing.in_order(played), record)
            for comparison in comparing.comparisons(reports):
                latest = comparison
                advance()
                advance()
    except KeyboardInterrupt:
        raise click.Abort from None
    finally:
        if latest.games:
            print(_as_json(match, latest) if json else _in_words(match, latest))
    for side, forfeits in zip(("old", "new"), latest.forfeits, strict=True):
        if forfeits == latest.games:
            raise MarketDayError(f"The {side} bot forfeited every game.")


def _as_json(match: "Match", comparison: "Comparison") -> str:
    from json import dumps

    old, new = comparison.forfeits
    fields = {key: getattr(comparison, key) for key in ("verdict", "games", "share")}
    return dumps(fields | {"seed": match.seed, "forfeits": {"old": old, "new": new}})


def _in_words(match: "Match", comparison: "Comparison") -> str:
    from marketday.app.cli.arena_output import count_games
    from marketday_server.arena.compare import FALSE_DIFFERENCE, FALSE_SAME, MARGIN

    rarely = f"A bot that is not gets this verdict at most {FALSE_DIFFERENCE:.0%} of the time."
    verdicts = {
        "better": f"The new bot is better. {rarely}",
        "worse": f"The new bot is worse. {rarely}",
        "same": f"The bots are the same, to within {0.5 - MARGIN:.0%} to {0.5 + MARGIN:.0%} of the "
        f"wins. Bots further apart get this verdict at most {FALSE_SAME:.0%} of the time.",
        None: "It was stopped before there was a verdict.",
    }
    old, new = comparison.forfeits
    games = count_games(comparison.games)
    return "\n".join(
        [
            f"{match.game}, {match.seats} seats, {games}, seed {match.seed}",
            f"The new bot took {comparison.share:.1%} of the wins.",
            *(
                [f"Games with a forfeit: {old} by the old bot, {new} by the new."]
                if old or new
                else []
            ),
            verdicts[comparison.verdict],
        ]
    )
