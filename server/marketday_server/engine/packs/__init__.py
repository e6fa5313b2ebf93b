"""Packs: a game's cards and prices, read from a TOML file, from a zip or from a document.

An edition is a pack together with the user's own pictures that it names.
"""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from attrs import frozen

from marketday_protocol.errors import Code, Malformed, Refusal
from marketday_protocol.games import OWN_GAMES, Part, game_spec
from marketday_protocol.model import OWN_PICTURE, Pack, Scalar
from marketday_protocol.options import settle_options
from marketday_protocol.text import (
    check_contents,
    clean,
    closest,
    decode_file,
    fold,
    listed,
    quoted,
    read_start,
)
from marketday_protocol.translation import _, ngettext
from marketday_server.engine.packs import folders, schema
from marketday_server.engine.packs.parsing import Value, parse, unplaced
from marketday_server.engine.packs.pictures import EMOJI, OwnPicture, read_picture
from marketday_server.engine.packs.reading import Reader
from marketday_server.engine.packs.schema import Document, Mistake, Mistakes, PackFormat
from marketday_server.engine.rules import AnyRules

FORMAT = 1
MAX_LISTED = 50
PACK_FORMAT = Part[PackFormat]("marketday_server.games.{}.pack", "FORMAT")
"""A game with no format has an empty pack."""


@frozen
class Edition:
    pack: Pack
    pictures: tuple[OwnPicture, ...]


def format_of(game: str) -> PackFormat:
    """Return the format of a game's packs. Raises Refusal."""
    if pack_format := PACK_FORMAT.of(game):
        return pack_format
    raise Refusal(Code.BAD_PACK, _("The game {game} has no pack.").format(game=game))


def default_text(game: str) -> str:
    """Return the commented pack that comes with a game. Raises Refusal."""
    return format_of(game).editions["default"].read_text("ascii")


@cache
def default_pack(game: str) -> Pack:
    return our_pack(game, "default") if PACK_FORMAT.of(game) else game_spec(game).pack()


@cache
def our_pack(game: str, edition: str) -> Pack:
    """Return one of the `editions` of a game's format. Raises Refusal."""
    text = format_of(game).editions[edition].read_text("ascii")
    return game_spec(game).fitted(_sound(parse_pack(text), edition))


def our_pictures() -> list[str]:
    """Return the names of the pictures that come with our games."""
    return [name for each in _formats().values() for name in each.pictures]


def load_pack(path: Path) -> Pack:
    """Read a sound pack as `load_edition` does, for a use that needs no pictures."""
    return load_edition(path).pack


def load_edition(path: Path) -> Edition:
    """Read a TOML file or a zip. Raises MarketDayError, which lists the mistakes."""
    data = read_start(path, folders.MAX_ZIP_BYTES + 1)
    return read_edition(data, clean(str(path)), folders.disk_folder(path.parent))


def read_edition(data: bytes, name: str, folder: folders.Folder = folders.no_folder) -> Edition:
    """Read the contents of a file with this name, as `load_edition` does."""
    if data.startswith(folders.ZIP_START):
        archive = folders.Zip(data, name)
        data, folder = archive.pack(), archive.picture
    check_contents(data, name, schema.MAX_BYTES)
    try:
        text = decode_file(data)
    except Malformed as error:
        raise Malformed(f"{name}: {error}") from None
    pictures: dict[str, OwnPicture] = {}

    def name_of(file: str) -> str:
        if file not in pictures:
            pictures[file] = read_picture(folder(file), quoted(file))
        return pictures[file].name

    return Edition(_sound(parse_pack(text, name_of), name), tuple(pictures.values()))


def _already_kept(file: str) -> str:
    if not OWN_PICTURE.fullmatch(file):
        raise Malformed(_("{text} is not a picture.").format(text=quoted(file)))
    return file


def parse_pack(text: str, name_of: Callable[[str], str] = _already_kept) -> Pack | list[Mistake]:
    """Return the pack if it is sound, and otherwise its mistakes in the order of their lines.

    `name_of` gives the name of the `OwnPicture` in an image file, or raises MarketDayError.
    """
    top = parse(text)
    return [top] if isinstance(top, Mistake) else _read(top, name_of)


def read_document(document: Document) -> Pack | list[Mistake]:
    """Return the pack if it is sound, and otherwise its mistakes, each with its place."""
    return _read(unplaced(document), _already_kept)


def read_unfinished(document: Document, key: str) -> Pack | list[Mistake]:
    """Read a document whose list `key` is about to be replaced, so that its mistakes do not count.

    The pack's other values are within their limits, but it may be impossible to play.
    """
    top, mistakes = unplaced(document), Mistakes(MAX_LISTED + 1)
    mistakes.add((key,), "")  # Only the first mistake at a place, or within it, is kept.
    with suppress(schema.EnoughMistakes):
        if found := _take_values(top, mistakes, _already_kept):
            pack_format, pack = found
            pack_format.check_limits(pack, mistakes)
            if len(mistakes.found) == 1:
                return pack
    return list(mistakes.found.values())[1:]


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


def _read(top: Value, name_of: Callable[[str], str]) -> Pack | list[Mistake]:
    if not top.data:
        return [Mistake((), _("it is empty. Start from `marketday pack show GAME`."), 1)]
    mistakes = Mistakes(MAX_LISTED)
    with suppress(schema.EnoughMistakes):
        if found := _take_values(top, mistakes, name_of):
            pack_format, pack = found
            pack_format.find_mistakes(pack, mistakes)
            if not mistakes.found:
                return pack
    return sorted(mistakes.found.values(), key=lambda mistake: mistake.line or 0)


def _take_values(
    top: Value, mistakes: Mistakes, name_of: Callable[[str], str]
) -> tuple[PackFormat, Pack] | None:
    """Return the format and the unchecked pack, or None if it is unclear how to read the keys."""
    if (game := _take_game(top, mistakes)) is None:
        return None
    reader = Reader(mistakes, lambda written: _picture(written, name_of))
    pack_format, base = format_of(game), None
    if key := closest("based_on", top.data):
        value = top.data.pop(key)
        named = reader.text(value, (key,))
        if fold(key) != fold("based_on"):
            mistakes.unknown((key,), _("there is no key {word}."), key, ["based_on"])
        if fold(named) not in pack_format.editions:
            mistakes.unknown((key,), _("there is no edition {word}."), named, pack_format.editions)
            return None
        # A mistake in a value that comes from the edition is given this line.
        base, mistakes.lines[()] = our_pack(game, fold(named)), value.line
    return pack_format, reader.pack(pack_format.table, top, base)


def _picture(written: str, name_of: Callable[[str], str]) -> str:
    """Return what a pack holds for a picture. Raises MarketDayError."""
    if re.fullmatch(EMOJI, written):
        return written
    if "." in written:
        return name_of(written)
    guess = closest(written, our_pictures())
    if guess and fold(guess) == fold(written):
        return guess
    text = _(
        "{text} is not one emoji, the name of one of our pictures, or a file such as cat.jpg."
    ).format(text=quoted(written))
    raise Malformed(
        f"{text} {_('Did you mean {choices}?').format(choices=guess)}" if guess else text
    )


def _sound(found: Pack | list[Mistake], name: str) -> Pack:
    if isinstance(found, Pack):
        return found
    heading = ngettext("{file} has a mistake:", "{file} has {count} mistakes:", len(found))
    lines = [heading.format(file=name, count=len(found)), *map(str, found)]
    if len(found) == MAX_LISTED:
        lines.append(_("There may be more."))
    raise Refusal(Code.BAD_PACK, "\n  ".join(lines))


def _formats() -> dict[str, PackFormat]:
    return {game.name: each for game in OWN_GAMES if (each := PACK_FORMAT.of(game.name))}


def _take_game(top: Value, mistakes: Mistakes) -> str | None:
    """Take the keys `format` and `game` out of the top table, and return the pack's game."""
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
    formats = _formats()
    shared = {game: len(keys.keys() & map(fold, each.table.keys)) for game, each in formats.items()}
    likeliest = [game for game in shared if shared[game] == max(shared.values())]
    if "game" in keys:
        named = reader.text(top.data.pop(keys["game"]), ("game",))
        if fold(named) in likeliest:
            return fold(named)
        if fold(named) not in formats:
            mistakes.unknown(("game",), _("there is no game {word}."), named, formats)
        text = _("it says {named}, but the rest is a pack for {game}.")
        mistakes.add(("game",), text, named=fold(named), game=listed(likeliest))
    if len(likeliest) == 1:
        return likeliest[0]
    choices = listed(f'game = "{game}"' for game in likeliest)
    mistakes.add(("game",), _("it is missing. Begin the pack with {choices}."), choices=choices)
    return None
