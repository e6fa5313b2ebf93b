"""The installed pages of the manual, and a game's reference, which is made from its types."""

import ast
import inspect
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from textwrap import dedent, indent
from typing import Any, get_args

import attrs

from marketday_protocol.errors import MarketDayError, Refusal
from marketday_protocol.games import GAMES, OWN_GAMES, named_game
from marketday_protocol.model import COMMON_TYPES, Event, GameSpec, Move, Pass, View
from marketday_protocol.text import listed, quoted

_FOLDERS = (Path(__file__).parents[1] / "manual", Path(__file__).parents[3])
"""The docs and the examples are in the first after an install, and in the second in a checkout."""
_NOT_FOR_BOTS = ("_", "without_secrets", "expand", "allows")
_MODULE = re.compile(r"\w+\.(?=\w)")


def manual_text(name: str) -> str:
    """Return a page, an example or a game's reference. Raises MarketDayError."""
    folder = next(filter(Path.is_dir, _FOLDERS))
    pages = {page.stem: page for page in sorted(folder.glob("docs/*.md"))}
    examples = {example.name: example for example in sorted(folder.glob("examples/*.*"))}
    # A link can be given as a page has it, but a game of the user's own comes first.
    own = Path(name)
    file = (pages | examples).get(Path(name.partition("#")[0]).name.removesuffix(".md"))
    if file and not (file.suffix == ".py" and own.is_file() and b"GAME" in own.read_bytes()):
        return file.read_text("utf-8")
    try:
        return "\n\n".join(_reference(named_game(name))) + "\n"
    except Refusal:
        raise MarketDayError(
            f"The manual has no {quoted(name)}. Name a page ({listed(pages)}), "
            f"a game ({listed(GAMES)}) or an example ({listed(examples)})."
        ) from None


def _reference(spec: GameSpec) -> Iterator[str]:
    """Yield the paragraphs that describe all that a bot is handed, and all that it may answer."""
    # A range such as `Bids` is expanded before a bot sees it.
    moves = [cls for cls in spec.types if issubclass(cls, Move) and cls.prompted]
    sections: dict[str, list[type]] = {
        "The view": [spec.view],
        "Moves": [cls for cls in moves if cls.expand is Move.expand],
        "A move that any game may use": [Pass],
        "Events": [cls for cls in spec.types if issubclass(cls, Event)],
        "Events of every game": [cls for cls in COMMON_TYPES if issubclass(cls, Event)],
    }
    shown = [cls for classes in sections.values() for cls in classes]
    inner = dict.fromkeys(each for cls in (*shown, spec.pack) for each in _classes_in(cls))
    sections["Inside those"] = [cls for cls in inner if cls not in shown]
    yield f"What a bot sees and does in {spec.name}. Seats are numbered from 0."
    if spec in OWN_GAMES:
        yield f"In Python, import the game's classes from marketday.{spec.name}."
    for heading, classes in sections.items():
        yield f"## {heading}"
        yield from map(_describe, dict.fromkeys(classes))


def _classes_in(kind: Any) -> Iterator[type]:
    """Yield the attrs classes that a type is made of."""
    parts = get_args(kind)
    if isinstance(kind, type) and attrs.has(kind):
        yield kind
        parts = tuple(field.type for field in attrs.fields(kind))
    for part in parts:
        yield from _classes_in(part)


def _describe(cls: type) -> str:
    """Return a class's name and docstring, and a line for each of its fields and methods."""
    heading = cls.__name__
    if issubclass(cls, Move | Event | View):
        heading += f', in JSON {{"{cls.family}": "{cls.tag.name}"}}'
    said = {name: text for base in reversed(cls.__mro__) for name, text in _field_docs(base)}
    members = {
        f"{field.name}: {_MODULE.sub('', inspect.formatannotation(field.type))}": said.get(
            field.name
        )
        for field in attrs.fields(cls)
    }
    for name, member in inspect.getmembers(cls):
        if isinstance(member, property):
            members[name] = member.__doc__
        elif inspect.isfunction(member) and not name.startswith(_NOT_FOR_BOTS):
            arguments = list(inspect.signature(member).parameters)[1:]
            members[f"{name}({', '.join(arguments)})"] = member.__doc__
    lines = [inspect.cleandoc(cls.__doc__ or "")]
    lines += [f"{member:28}  {text or ''}".rstrip() for member, text in members.items()]
    return "\n".join([heading, *(indent(line, "    ") for line in lines if line)])


def _field_docs(cls: type) -> Iterator[tuple[str, str]]:
    """Yield each field's name with the docstring below it, which only the source has."""
    with suppress(OSError, TypeError):  # A built-in or a generated class has no source.
        for pair in pairwise(ast.walk(ast.parse(dedent(inspect.getsource(cls))))):
            match pair:
                case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                    yield name, text
