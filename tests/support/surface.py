"""What the promises cover: the public names and flags, and the layout of what is stored or sent."""

import inspect
from importlib import import_module

import attrs

from docs.protocol_schema import wire_schema
from marketday.app.cli import app
from marketday_protocol.record import Turn
from marketday_server.live.journal.stored import (
    StoredDeal,
    StoredEntrant,
    StoredGame,
    StoredSeat,
    StoredTournament,
    TableSetup,
)

MODULES = ("marketday", "marketday.auction", "marketday.game", "marketday.petshop", "marketday.rl")


def layout():
    """The names of each type's fields, in order. A tagged type is known by its tag alone."""
    stored = (Turn, TableSetup, StoredSeat, StoredDeal, StoredTournament, StoredEntrant, StoredGame)
    fields = {kind.__name__: list(attrs.fields_dict(kind)) for kind in stored}
    for name, kind in wire_schema()["$defs"].items():
        if "x-tag" in kind:
            family, tag = next(iter(kind["properties"].items()))
            if family == "game":  # A game's view and its pack have the same tag.
                family = "view" if "to_move" in kind["x-fields"] else "pack"
            fields[f"{family} {kind['x-tag']} {tag['const']}"] = kind["x-fields"]
        elif "x-fields" in kind:
            fields[name] = kind["x-fields"]
    return fields


def surface():
    """Every command, flag, public name and parameter, as a line each."""
    lines = set(_command("marketday", app))
    for module in map(import_module, MODULES):
        for name in module.__all__:
            lines.update(_name(f"{module.__name__}.{name}", getattr(module, name)))
    return lines


def _command(path, command):
    yield path
    yield from (f"{path} {flag}" for parameter in command.params for flag in parameter.opts)
    for name, inner in getattr(command, "commands", {}).items():
        yield from _command(f"{path} {name}", inner)


def _name(path, thing):
    yield path
    if inspect.isfunction(thing):
        yield from _parameters(path, thing)
    elif inspect.isclass(thing):
        if attrs.has(thing):
            yield from (f"{path}.{name}" for name in attrs.fields_dict(thing))
        for name in dir(thing):
            if name == "__init__" or not name.startswith("_"):
                yield from _name(f"{path}.{name}", getattr(thing, name))


def _parameters(path, function):
    for at, parameter in enumerate(inspect.signature(function).parameters.values()):
        place = "keyword" if parameter.kind is parameter.KEYWORD_ONLY else f"parameter {at}"
        optional = "" if parameter.default is parameter.empty else " (optional)"
        yield f"{path} {place}: {parameter.name}{optional}"
