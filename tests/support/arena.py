"""Small matches, and bot files to play in them."""

from textwrap import dedent, indent

from marketday_server.arena.match import plan_match

HEAD = "import asyncio, ctypes, os, random, sys, time\nfrom marketday import Bot\n"


def plan(*bots, game="auction", **settings):
    defaults = {"seats": None, "games": 4, "seed": 1, "options": {}, "pack": None}
    settings = defaults | {"time_limit": 60, "records": False} | settings
    return plan_match(game, [str(bot) for bot in bots], **settings)


def write_bot(path, move="", more="", define="def"):
    """A bot that runs the lines `move`, and then plays its first legal move."""
    body = indent(dedent(move).strip() + "\nreturn legal[0]\n", " " * 8)
    method = f"    {define} move(self, view, legal):\n{body}"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"{HEAD}class Mine(Bot):\n{method}{indent(dedent(more), '    ')}", "utf-8")
    return path
