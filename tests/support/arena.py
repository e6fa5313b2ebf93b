"""Small matches, and bot files to play in them."""

import shlex
import sys
import time
from textwrap import dedent, indent

import psutil

from marketday_server.arena.match import scheduled_games
from marketday_server.arena.planning import plan_match
from marketday_server.arena.play import play_locally

HEAD = "import asyncio, ctypes, os, random, sys, time\nfrom marketday import Bot\n"


def plan(*bots, game="auction", **settings):
    defaults = {"seats": None, "games": 4, "seed": 1, "options": {}, "pack": None}
    settings = defaults | {"time_limit": 60, "records": False} | settings
    return plan_match(game, [str(bot) for bot in bots], **settings)


def play(*bots, workers=1, **settings):
    match = plan(*bots, **settings)
    reports = play_locally(match, scheduled_games(match), workers)
    return sorted(reports, key=lambda report: report.result.number)


def forfeits(reports):
    """The first of each bot."""
    return {game.bot_in(f.seat): f for game in reports[::-1] for f in game.forfeits}


def write_program(path, step="", before=""):
    """A `run:` bot that runs the lines `step` with `ask` read, and then answers `answer`."""
    body = "ask = json.loads(line); answer = ask['legal'][0]\n" + dedent(step).strip()
    loop = f"for line in sys.stdin:\n{indent(body, '    ')}\n    print(json.dumps(answer))\n"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"import json, os, sys, time\n{before}\n{loop}", "utf-8")
    return "run:" + shlex.join([sys.executable, "-S", str(path)])


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def wait_for(condition):
    while not condition():
        time.sleep(0.01)


def write_bot(path, move="", more="", define="def"):
    """A bot that runs the lines `move`, and then plays its first legal move."""
    body = indent(dedent(move).strip() + "\nreturn legal[0]\n", " " * 8)
    method = f"    {define} move(self, view, legal):\n{body}"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"{HEAD}class Mine(Bot):\n{method}{indent(dedent(more), '    ')}", "utf-8")
    return path
