"""`marketday tournament` and `marketday bot --enter`, as real processes."""

import csv
import json
from contextlib import ExitStack
from subprocess import PIPE

import pytest

from tests.support.class_event import SOURCE, check_recount, start
from tests.support.command import refusal
from tests.support.server import kill, serving

PIPES = {"stdout": PIPE, "stderr": PIPE}


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


def read_until(stream, wanted):
    assert any(wanted in line for line in stream), wanted


def test_it_hosts_takes_typed_commands_and_exports(stack, tmp_path):
    exports = ("--csv", tmp_path / "results.csv", "--record", tmp_path / "records", "--json")
    exports += ("--standings", tmp_path / "marks.csv")
    organiser = start(
        stack, "tournament", "auction", "--seats", 3, "--games", 2, *exports, stdin=PIPE, **PIPES
    )
    code = json.loads(organiser.stdout.readline())["tournament"]
    (tmp_path / "bug.py").write_text(SOURCE.format("raise RuntimeError('a bug')"))
    good = start(
        stack, "bot", "steady", "--enter", code.lower(), "--name", "=1+1", "--json", **PIPES
    )
    read_until(organiser.stderr, "=1+1 has entered.")
    bad = start(stack, "bot", tmp_path / "bug.py", "--enter", code, **PIPES)
    read_until(organiser.stderr, "bug has entered.")
    out, said = organiser.communicate("strat\nadd random\nstart\n")
    assert (organiser.returncode, "Did you mean start?" in said) == (0, True)
    outcome = json.loads(out)
    check_recount(outcome, tmp_path / "records")
    assert [(row["rank"], row["name"], row["forfeits"]) for row in outcome["standings"]] == [
        (1, "=1+1", 0),
        (2, "bug", 2),
    ]
    rows = list(csv.DictReader((tmp_path / "results.csv").read_text().splitlines()))
    assert sorted(row["bot"] for row in rows) == sorted(["'=1+1", "Random", "bug"] * 2)
    marks = csv.DictReader((tmp_path / "marks.csv").read_text().splitlines())
    assert [(row["rank"], row["bot"], row["games"], row["forfeits"]) for row in marks] == [
        ("1", "'=1+1", "2", "0"),
        ("2", "bug", "2", "2"),
    ]
    seats = [json.loads(line)["seat"] for line in good.communicate()[0].splitlines()]
    assert sorted(seats) == sorted(game["seats"].index("=1+1") for game in outcome["games"])
    assert good.returncode == 0
    assert "forfeited 2 of 2" in bad.communicate()[1]
    assert not list((tmp_path / "home" / "tournaments").iterdir())


def test_the_same_commands_go_on_after_the_server_the_organiser_and_a_bot_are_killed(
    stack, tmp_path
):
    with serving() as server:
        flags = ("--seats", 2, "--games", 4, "--entrants", 2, "--option", "clock=600", "--json")
        command = ("tournament", "auction", server.url, *flags, "--record", tmp_path / "records")
        organiser = start(stack, *command, **PIPES)
        opening = organiser.stdout.readline()
        enter = ("bot", "steady", server.url, "--enter", json.loads(opening)["tournament"])
        one, other = (start(stack, *enter, **PIPES) for _ in range(2))
        one.stdout.readline()
        for process in (server, organiser, one):
            kill(process)
    again = start(stack, "serve", "--port", server.port, **PIPES)
    read_until(again.stdout, "://")
    organiser, one = start(stack, *command, **PIPES), start(stack, *enter, **PIPES)
    assert organiser.stdout.readline() == opening
    outcome = json.loads(organiser.communicate()[0])
    check_recount(outcome, tmp_path / "records")
    assert sorted((row["name"], row["games"]) for row in outcome["standings"]) == [
        ("steady", 4),
        ("steady 2", 4),
    ]
    assert "is number" in one.communicate()[1]
    assert "is number" in other.communicate()[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("tournament", "auction", "--csv", "."), "give --csv a file"),
        (("bot", "steady", "--enter", "TCFHJ", "--game", "auction"), "--enter alone"),
    ],
)
def test_a_wrong_flag_is_named_before_anything_starts(marketday, arguments, message):
    assert message in refusal(marketday(*arguments))
