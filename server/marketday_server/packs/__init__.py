"""Packs: a game's cards and prices, as a TOML file."""

import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from marketday_protocol.errors import Code, Refusal
from marketday_protocol.words import Pack, Scalar
from marketday_server.games import AnyGame, find_game


def default_text(game: str) -> str:
    return (Path(__file__).parents[1] / "games" / game / "pack.toml").read_text("utf-8")


@cache
def default_pack(game: str) -> Pack:
    return find_game(game).read_pack(tomllib.loads(default_text(game)))


def load_pack(path: Path) -> Pack:
    """Read a sound pack from a file. Raises MarketDayError."""
    data = tomllib.loads(path.read_text("utf-8"))
    return find_game(data["game"]).read_pack(data)


def check_pack(game: AnyGame, pack: Pack) -> None:
    """Raise Refusal unless `pack`, wherever it came from, is a sound one for `game`."""
    if pack.tag.name != game.words.name:
        raise Refusal(Code.BAD_PACK, f"That pack is for {pack.tag.name}, not {game.words.name}.")
    if faults := game.faults(pack):
        raise Refusal(Code.BAD_PACK, faults[0])


def check_house_rules(game: AnyGame, pack: Pack, options: Mapping[str, Scalar]) -> None:
    """Raise Refusal unless a sound pack can be played with these options."""
    if objection := game.objection(pack, options):
        raise Refusal(Code.BAD_OPTION, objection)
