"""A class's tournament, played by real bot processes of which three go wrong.

`python -m tests.support.class_event [BOTS [GAMES [GAME]]]` runs one, by default of 30 bots with 20
Auctions each. It checks the standings against a recount from the records, and prints the time.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from itertools import cycle
from pathlib import Path

from marketday_protocol.record import read_record
from marketday_server.engine.verify import verify
from tests.support.command import COMMAND
from tests.support.tournaments import recount

FAULTY = {
    "crashes": "raise RuntimeError('a bug')",
    "loops": "while True: pass",
    "disappears": "os._exit(1)",
}
SOURCE = """
import os
from marketday import Bot

class Faulty(Bot):
    def move(self, view, legal):
        {}
"""
MOST_SECONDS = 900
PIPES = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)


def start(stack, *arguments, **popen):
    """Start the command. It is killed, if need be, when `stack` closes."""
    popen = {"stdin": subprocess.DEVNULL, "encoding": "utf-8"} | popen
    process = stack.enter_context(subprocess.Popen([*COMMAND, *map(str, arguments)], **popen))
    stack.callback(process.kill)
    return process


def check_recount(outcome, folder):
    """The standings must follow from the records, and there must be one for each game."""
    records = [read_record(path.read_bytes()) for path in folder.iterdir()]
    assert all(map(verify, records))
    assert sorted(list(each.terms.seats) for each in records) == sorted(
        game["seats"] for game in outcome["games"]
    )
    counted = recount(records)
    for row in outcome["standings"]:
        assert counted[row["name"]] == (row["games"], row["wins"], row["forfeits"]), row


def run(folder, bots, games, game):
    """Return the organiser's JSON, once it has been checked."""
    specs = dict(zip(map("Bot {}".format, range(bots - len(FAULTY))), cycle(("steady", "random"))))
    for name, statement in FAULTY.items():
        specs[name] = folder / f"{name}.py"
        specs[name].write_text(SOURCE.format(statement))
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with ExitStack() as stack:
        flags = ("--games", games, "--entrants", bots, "--record", folder / "records", "--json")
        organiser = start(stack, "tournament", game, *flags, **PIPES)
        code = json.loads(organiser.stdout.readline())["tournament"]
        players = {
            name: start(stack, "bot", spec, "--enter", code, "--name", name, **quiet)
            for name, spec in specs.items()
        }
        assert any("type go" in line for line in organiser.stderr)
        outcome = json.loads(organiser.communicate("go\n", timeout=MOST_SECONDS)[0])
        statuses = {name: player.wait(30) for name, player in players.items()}
    check_recount(outcome, folder / "records")
    rows = {row["name"]: row for row in outcome["standings"]}
    assert {name: row["games"] for name, row in rows.items()} == dict.fromkeys(specs, games)
    assert {name: rows[name]["forfeits"] for name in FAULTY} == dict.fromkeys(FAULTY, games)
    assert all(bool(status) == bool(rows[name]["forfeits"]) for name, status in statuses.items())
    return outcome


def main(bots=30, games=20, game="auction"):
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(
            MARKETDAY_HOME=f"{folder}/home", MARKETDAY_DISCOVERY="off", MARKETDAY_HOST="127.0.0.1"
        )
        began = time.monotonic()
        outcome = run(Path(folder), int(bots), int(games), game)
        seconds = time.monotonic() - began
    others = sum(row["forfeits"] for row in outcome["standings"] if row["name"] not in FAULTY)
    print(
        f"{len(outcome['games'])} games in {seconds:.0f} s, with start-up and the recount. "
        f"The standings agree with the records. The sound bots forfeited {others}."
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
