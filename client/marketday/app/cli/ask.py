"""`marketday ask`."""

import os
import sys
from contextlib import redirect_stdout
from pathlib import Path

import click

from marketday.app.cli import flags
from marketday_protocol.errors import MarketDayError


@click.command()
@click.argument("bot", help=flags.BOT_HELP)
@click.argument("record", type=flags.PATH, help="A game's record.")
@click.option(
    "--line", metavar="N", type=int, required=True, help="The line of the move, counted from 1."
)
@flags.json
def ask(bot: str, record: Path, line: int, json: bool) -> None:
    """Ask a bot what it would play in place of a recorded move.

    It is first taken through its earlier moves, with the random numbers that it had. It runs in
    the foreground, where breakpoint() works.
    """
    if os.environ.get("PYTHONHASHSEED") != "0":
        sys.exit(_run_with_the_arenas_hashes())

    from json import dumps

    from marketday.app import ask as asking
    from marketday.app.replay import read_record_file, replay_steps
    from marketday_protocol.bot_runner import BotFailure
    from marketday_protocol.codec import as_dict
    from marketday_protocol.text import clean
    from marketday_server.arena.runners.opening import in_this_process
    from marketday_server.arena.runners.submissions import one_bot

    spec, game = one_bot(bot), read_record_file(record)
    replay_steps(game)
    # What the bot itself prints must not get in among the JSON.
    with redirect_stdout(sys.stderr if json else sys.stdout):
        answer = asking.ask(in_this_process(spec), game, line)
    played, decision = answer.played, answer.decision
    if answer.doubt:
        print(clean(answer.doubt), file=sys.stderr)
    if isinstance(decision, BotFailure):
        raise MarketDayError("\n".join(map(clean, f"{spec.name} {decision}".splitlines())))
    if json:
        print(dumps({"move": as_dict(decision.move), "note": decision.note or None}))
        return
    player = f"{game.names[played.seat]} (seat {played.seat})"
    if played.timed_out or played.by in ("stand_in", "auto"):
        player = f"{'the clock' if played.timed_out else 'a house bot'}, for {player},"
    for who, move, note in (
        (f"On line {line}, {player} played", played.move, played.note),
        (f"{spec.name} would play", decision.move, decision.note),
    ):
        print(f"{who} {move!r}{f', and noted: {note}' if note else '.'}")


def _run_with_the_arenas_hashes() -> int:
    """Run this command anew, so that a bot walks through a set in the order that it did there."""
    import signal
    import subprocess

    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the bot's debugger.
    command = [sys.executable, "-P", "-m", "marketday", *sys.argv[1:]]
    return subprocess.call(command, env=os.environ | {"PYTHONHASHSEED": "0"})
