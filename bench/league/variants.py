"""`expert` and the evaluator under house rules, and with the odd packs of the tests."""

import runpy
from pathlib import Path

from attrs import evolve
from calibration import banded, positions
from play import heading, row, score
from rivals import house, one_liners

from marketday_server.engine.packs import default_pack

PACKS_FILE = Path(__file__).parents[2] / "tests/support/odd_packs.py"
ODD_PACKS = runpy.run_path(str(PACKS_FILE))["ODD_PACKS"]
RULES = {
    "auction": [{"raise_over": "highest"}, {"cheques": "per_seller"}, {"challenges": True}],
    "petshop": [{"reshuffle": True}, {"may_decline": True}, {"cockatoos": "one"}],
}
PACKS = {
    "auction": ["rich", "long auction", "money to burn"],
    "petshop": ["lean shop", "big shop", "tiny shop"],
}
BANDS = {0: "0 to 20", 2: "40 to 60", 4: "80 to 100"}


def variants(game):
    """Yield (name, options, pack)."""
    for options in RULES[game]:
        [(rule, value)] = options.items()
        yield f"`{rule}={str(value).lower()}`", options, None
    for name in PACKS[game]:
        yield name, None, ODD_PACKS[name]
    pack = default_pack(game)
    yield "five times the money", None, evolve(pack, start_money=5 * pack.start_money)


def report(game, games, seed):
    """Wins at two seats, and for three bands of chances the mean given and the share won."""
    heading("Rule or pack", "Against `steady`", "Against `first`", *BANDS.values())
    expert, rivals = house(game, "expert"), [house(game, "steady"), one_liners(game)["first"]]
    for name, options, pack in variants(game):
        wins = [score(game, expert, rival, 2, games, seed, options, pack) for rival in rivals]
        bands = banded(game, positions(game, games, seed, options, pack))
        pairs = [
            f"{100 * bands[b][1]:.0f}, {100 * bands[b][2]:.0f}" if b in bands else "" for b in BANDS
        ]
        row(name, *wins, *pairs)
