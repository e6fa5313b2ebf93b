"""The commands with which an author starts: `new-bot`, `new-game`, `check-game` and `manual`."""

import re
from pathlib import Path

import click

from marketday.app.cli import flags
from marketday_protocol.errors import MarketDayError
from marketday_protocol.text import clean, fold, listed, quoted

_STARTERS = {".py": "python", ".js": "javascript", ".mjs": "javascript"}


@click.command()
@click.argument("file", type=flags.PATH, help="A new file: mybot.py, or mybot.js for Node.")
def new_bot(file: Path) -> None:
    """Write a starter bot that plays any game."""
    from marketday.link.join_options import shell_command
    from marketday_protocol.games import OWN_GAMES

    language = _STARTERS.get(file.suffix.lower())
    if language is None:
        raise MarketDayError(
            f"Give the file a name that ends in {listed(_STARTERS)}. For any other language, "
            "`marketday manual bots` has the line that a bot reads and the line that it writes."
        )
    games = [f"    marketday manual {game.name}" for game in OWN_GAMES]
    _write_new(file, _starter(language).replace("$games", "\n".join(games)))
    in_quotes = f'"{file}"' if set(str(file)) & set(" '") else str(file)
    bot = str(file) if language == "python" else f"run:node {in_quotes}"
    print(
        clean(f"Wrote {file}. Try it: {shell_command('arena', OWN_GAMES[-1].name, bot, 'random')}")
    )


@click.command()
@click.argument("file", type=flags.PATH, help="A new file, such as my_game.py.")
def new_game(file: Path) -> None:
    """Write a small game, to change into your own."""
    from string import Template

    from marketday.link.join_options import shell_command
    from marketday_protocol.games import GAMES

    if file.suffix.lower() != ".py":
        raise MarketDayError("Give the file a name that ends in .py.")
    name = "_".join(
        re.findall("[a-z][a-z0-9]*", " ".join(map(fold, re.split(r"[\W_]", file.stem))))
    )
    name = name[:24] if name and name not in GAMES else f"my_{name or 'game'}"[:24]
    words = {"file": re.sub(r"[^\w. -]", "_", file.name), "title": name.replace("_", " ").title()}
    _write_new(file, Template(_starter("game")).substitute(words, name=name))
    print(clean(f"Wrote {file}. Try it: {shell_command('play', str(file))}"))


@click.command()
@flags.game
def check_game(game: str) -> None:
    """Play a game at random, and name what is wrong with it."""
    from marketday.app.game_check import GameCheck
    from marketday_protocol.games import GAMES

    games, seats = GameCheck(game).run(), listed(map(str, GAMES[game].seats), "and")
    print(f"Found nothing wrong in {games} games of {game}, at {seats} seats.")


@click.command()
@click.argument(
    "name", default="bots", help="A page, such as bots or games; a game; or an example's file."
)
def manual(name: str) -> None:
    """Read the manual, or what a bot sees and does in a game."""
    from marketday.app.manual import manual_text

    click.echo_via_pager(manual_text(name))


def _starter(kind: str) -> str:
    return (Path(__file__).with_name("starters") / f"{kind}.txt").read_text("utf-8")


def _write_new(file: Path, text: str) -> None:
    try:
        if not file.parent.exists():
            file.parent.mkdir(parents=True)
        with file.open("xb") as new:
            new.write(text.encode())
    except FileExistsError:
        raise MarketDayError(f"{quoted(file, 200)} exists already: choose another name.") from None
    except OSError as error:
        raise MarketDayError(f"Cannot write {quoted(file, 200)}: {error.strerror}.") from None
