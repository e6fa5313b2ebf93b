"""Measures the house bots, searches for exploits, and fits `expert`. See bench/README.md."""

import argparse
import gc
import inspect
from itertools import pairwise

import calibration
import exploits
import fitting
import variants
from play import heading, row, score
from rivals import OWN, house, one_liners, simple

from marketday_protocol.games import named_game
from marketday_server.engine.house_bots import HOUSE_BOTS
from marketday_server.engine.rules import rules_of


def table(game, games, seed, seats=(2, 4), rivals=()):
    """`expert` against each rival, and `steady` on the same deals."""
    heading("Rival", "Seats", "`expert`", "`steady`", "ms")
    for name, rival in simple(game).items():
        for size in seats if name in rivals or not rivals else ():
            expert = score(game, house(game, "expert"), rival, size, games, seed)
            steady = score(game, house(game, "steady"), rival, size, games, seed)
            row(name, size, expert, steady, f"{expert.ms_a_move:.1f}")


def one_line(game, games, seed):
    """The one-line strategy against which `steady` does worst, at each table size."""
    heading("Seats", "Hardest rival", "`steady`")
    for seats in rules_of(game).spec.seats:
        scores = {
            name: score(game, house(game, "steady"), rival, seats, games, seed)
            for name, rival in one_liners(game).items()
        }
        worst = min(scores, key=lambda name: scores[name].rate)
        row(seats, worst, scores[worst])


def child(game, games, seed):
    """How often the model of a child wins against `gentle`."""
    heading("Against one `gentle`", "Against three")
    row(*(score(game, OWN[game].Child, house(game, "gentle"), n, games, seed) for n in (2, 4)))


def levels(game, games, seed):
    """Each level against the one below it, at two seats."""
    heading("Level", "Against", "Wins", "ms")
    for lower, level in pairwise(HOUSE_BOTS):
        result = score(game, house(game, level), house(game, lower), 2, games, seed)
        row(f"`{level}`", f"`{lower}`", result, f"{result.ms_a_move:.0f}")


REPORTS = {
    "levels": levels,
    "table": table,
    "one-line": one_line,
    "child": child,
    "exploit": exploits.report,
    "calibration": calibration.report,
    "variants": variants.report,
}

FITS = {"fit": fitting.report, "fit-chances": calibration.fit}

parser = argparse.ArgumentParser(prog="python bench/league", description=__doc__)
parser.add_argument("report", choices=REPORTS | FITS)
parser.add_argument("--game", help="only this game, which for `levels` may be a file")
parser.add_argument("--games", type=int, default=1000, help="for each figure")
parser.add_argument("--seed", default="2026")
parser.add_argument("--seats", type=int, nargs="+", help="for `table`, `exploit` and `fit`")
parser.add_argument("--rivals", nargs="+", help="for `table`: only these")
parser.add_argument("--search", type=int, help="for `exploit`: whole games, by default 20,000")
arguments = parser.parse_args()
command = (REPORTS | FITS)[arguments.report]
given = {name: value for name, value in vars(arguments).items() if value is not None}
taken = inspect.signature(command).parameters
if spare := sorted(given.keys() - taken.keys() - {"report", "games"}):
    parser.error(f"{arguments.report} takes no --{spare[0]}")
given = {name: value for name, value in given.items() if name in taken}
gc.set_threshold(50_000)
if arguments.report in FITS:
    command(**given)
else:
    for game in [named_game(arguments.game).name] if arguments.game else OWN:
        print(f"\n{game}, {arguments.games} games each")
        command(**given | {"game": game})
