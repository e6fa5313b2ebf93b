"""`marketday new-bot`."""

from pathlib import Path

import click

from marketday.app.cli import flags
from marketday_protocol.errors import MarketDayError
from marketday_protocol.text import clean, listed, quoted

_STARTERS = {".py": "python", ".js": "javascript", ".mjs": "javascript"}


@click.command()
@click.argument("file", type=flags.PATH, help="A new file: mybot.py, or mybot.js for Node.")
def new_bot(file: Path) -> None:
    """Write a starter bot that plays both games."""
    from importlib.resources import files

    from marketday.app.arena import shell_command

    language = _STARTERS.get(file.suffix.lower())
    if language is None:
        raise MarketDayError(
            f"Give the file a name that ends in {listed(_STARTERS)}. For any other language, "
            "docs/bots.md has the line that a bot reads and the line that it writes."
        )
    starter = (files(__package__) / "starters" / f"{language}.txt").read_bytes()
    try:
        if not file.parent.exists():
            file.parent.mkdir(parents=True)
        with file.open("xb") as new:
            new.write(starter)
    except FileExistsError:
        raise MarketDayError(f"{quoted(file, 200)} exists already: choose another name.") from None
    except OSError as error:
        raise MarketDayError(f"Cannot write {quoted(file, 200)}: {error.strerror}.") from None
    in_quotes = f'"{file}"' if set(str(file)) & set(" '") else str(file)
    bot = str(file) if language == "python" else f"run:node {in_quotes}"
    print(clean(f"Wrote {file}. Try it: {shell_command('arena', 'auction', bot, 'random')}"))
