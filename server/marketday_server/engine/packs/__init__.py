"""Packs: a game's cards and prices, as a TOML file."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from marketday_protocol.errors import Code, Malformed, Refusal
from marketday_protocol.games import OWN_GAMES, Part, game_spec
from marketday_protocol.model import Pack, Scalar
from marketday_protocol.options import settle_options
from marketday_protocol.text import check_contents, clean, decode_file, fold, listed, read_file
from marketday_protocol.translation import _, ngettext
from marketday_server.engine.packs import schema
from marketday_server.engine.packs.parsing import Value, parse
from marketday_server.engine.packs.reading import Reader
from marketday_server.engine.packs.schema import Mistake, Mistakes, PackFormat
from marketday_server.engine.rules import AnyRules

FORMAT = 1
MAX_LISTED = 50
PACK_FORMAT = Part[PackFormat]("marketday_server.games.{}.pack", "FORMAT")
"""A game with no format has an empty pack."""


def default_text(game: str) -> str:
    """Return the commented pack that comes with a game. Raises Refusal."""
    pack_format = PACK_FORMAT.of(game)
    if pack_format is None:
        raise Refusal(Code.BAD_PACK, _("The game {game} has no pack.").format(game=game))
    return pack_format.default.read_text("ascii")


@cache
def default_pack(game: str) -> Pack:
    spec = game_spec(game)
    if PACK_FORMAT.of(game) is None:
        return spec.pack()
    return spec.fitted(_sound_pack(default_text(game), "The default pack"))


def load_pack(path: Path) -> Pack:
    """Read a sound pack from a file. Raises MarketDayError, which lists the mistakes."""
    return read_pack(read_file(path, schema.MAX_BYTES), clean(str(path)))


def read_pack(data: bytes, name: str) -> Pack:
    """Read a sound pack from the contents of a file with this name, as `load_pack` does."""
    check_contents(data, name, schema.MAX_BYTES)
    try:
        text = decode_file(data)
    except Malformed as error:
        raise Malformed(f"{name}: {error}") from None
    return _sound_pack(text, name)


def parse_pack(text: str) -> Pack | list[Mistake]:
    """Return the pack if it is sound, and otherwise its mistakes in the order of their lines."""
    top, mistakes = parse(text), Mistakes(MAX_LISTED)
    if isinstance(top, Mistake):
        return [top]
    if not top.data:
        return [Mistake((), _("it is empty. Start from `marketday pack show GAME`."), 1)]
    with suppress(schema.EnoughMistakes):
        if pack_format := _take_format(top, mistakes):
            pack: Pack = Reader(mistakes).read(pack_format.table, top, ())
            pack_format.find_mistakes(pack, mistakes)
            if not mistakes.found:
                return pack
    return sorted(mistakes.found.values(), key=lambda mistake: mistake.line or 0)


def check_pack(rules: AnyRules, pack: Pack) -> None:
    """Raise Refusal unless `pack`, wherever it came from, is a sound one for these rules."""
    if pack.tag.name != rules.spec.name:
        text = _("That pack is for {other}, not {game}.")
        raise Refusal(Code.BAD_PACK, text.format(other=pack.tag.name, game=rules.spec.name))
    mistakes = Mistakes(most=1)  # A server does this on its event loop.
    try:
        if pack_format := PACK_FORMAT.of(rules.spec.name):
            pack_format.find_mistakes(pack, mistakes)
    except schema.EnoughMistakes:
        text = _("The pack has a mistake: {mistake}")
        raise Refusal(Code.BAD_PACK, text.format(mistake=mistakes.found.popitem()[1])) from None


def checked_options(
    rules: AnyRules, seats: int, given: Mapping[str, Scalar], pack: Pack
) -> dict[str, Scalar]:
    """Return a table's options with their defaults, if they suit a sound pack. Raises Refusal."""
    options, pack_format = settle_options(rules.spec, seats, given), PACK_FORMAT.of(rules.spec.name)
    if pack_format and (objection := pack_format.objection(pack, options)):
        raise Refusal(Code.BAD_OPTION, objection)
    return options


def _sound_pack(text: str, name: str) -> Pack:
    found = parse_pack(text)
    if isinstance(found, Pack):
        return found
    heading = ngettext("{file} has a mistake:", "{file} has {count} mistakes:", len(found))
    lines = [heading.format(file=name, count=len(found)), *map(str, found)]
    if len(found) == MAX_LISTED:
        lines.append(_("There may be more."))
    raise Refusal(Code.BAD_PACK, "\n  ".join(lines))


def _take_format(top: Value, mistakes: Mistakes) -> PackFormat | None:
    """Take the keys `format` and `game` out of the top table, and return the format to read."""
    reader, keys = Reader(mistakes), {fold(key): key for key in top.data}
    mistakes.lines[()] = top.line
    if "format" in keys:
        version = reader.read(schema.Number(1), top.data.pop(keys["format"]), ("format",))
        if version > FORMAT:  # Whatever else looks wrong may be right in that format.
            text = _("a pack in format {version} needs a newer Market Day.")
            mistakes.add(("format",), text, version=version)
            return None
        if version != FORMAT:
            mistakes.add(("format",), _("it must be {kind}."), kind=FORMAT)
    formats = {game.name: each for game in OWN_GAMES if (each := PACK_FORMAT.of(game.name))}
    shared = {game: len(keys.keys() & map(fold, each.table.keys)) for game, each in formats.items()}
    likeliest = [game for game in shared if shared[game] == max(shared.values())]
    if "game" in keys:
        named = reader.text(top.data.pop(keys["game"]), ("game",))
        if fold(named) in likeliest:
            return formats[fold(named)]
        if fold(named) not in formats:
            mistakes.unknown(("game",), _("there is no game {word}."), named, formats)
        text = _("it says {named}, but the rest is a pack for {game}.")
        mistakes.add(("game",), text, named=fold(named), game=listed(likeliest))
    if len(likeliest) == 1:
        return formats[likeliest[0]]
    choices = listed(f'game = "{game}"' for game in likeliest)
    mistakes.add(("game",), _("it is missing. Begin the pack with {choices}."), choices=choices)
    return None
