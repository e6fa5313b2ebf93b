"""Writes a pack back: as a document, as TOML, and as one zip with its pictures."""

import zipfile
from collections.abc import Callable
from io import BytesIO
from typing import Any

from marketday_protocol.model import OWN_PICTURE, Pack
from marketday_server.engine.packs import FORMAT, format_of, schema
from marketday_server.engine.packs.schema import Document


def to_document(pack: Pack) -> Document:
    """Return the plain data that `read_document` makes this pack of. Raises Refusal."""
    game = pack.tag.name
    return {"format": FORMAT, "game": game, **plain(format_of(game).table, pack)}


def plain(kind: schema.Kind, value: Any) -> Any:
    """Return a value as a document holds it. Keys that have their default are left out."""
    match kind:
        case schema.Text():
            return value["en"] if value.keys() == {"en"} else dict(value)
        case schema.Table():
            written = {key: plain(kind.keys[key], each) for key, each in kind.given(value).items()}
            if kind.amount_or_percent and "percent" not in written:
                written.setdefault("amount", 0)
            return written
        case schema.List(inner, keyed=True):
            return {item.id: plain(inner, item) for item in value}
        case schema.List(inner):
            return [plain(inner, item) for item in value]
    return value


def to_toml(pack: Pack) -> str:
    """Return a pack as TOML. It names each of the user's own pictures as a file beside it."""
    import tomli_w

    return tomli_w.dumps(to_document(pack))


def to_zip(pack: Pack, picture: Callable[[str], bytes | None]) -> bytes:
    """Return a pack and its pictures as one file, which is the same for the same pack.

    `picture` gives the data of an `OwnPicture` by its name. One that it lacks is left out.
    """
    files = {name: picture(name) for name in own_pictures(pack)}
    found = {name: data for name, data in files.items() if data}
    text = to_toml(pack)
    for lost in files.keys() - found.keys():
        text = text.replace(f'picture = "{lost}"', 'picture = ""')
    zipped = BytesIO()
    with zipfile.ZipFile(zipped, "w") as archive:
        for name, data in {"pack.toml": text.encode(), **found}.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o644 << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return zipped.getvalue()


def own_pictures(pack: Pack) -> list[str]:
    """Return the names of the user's own pictures in a pack, each once."""
    values = schema.values_of(schema.Picture, format_of(pack.tag.name).table, pack)
    return [name for name in dict.fromkeys(values) if OWN_PICTURE.fullmatch(name)]


def cover(pack: Pack) -> str:
    """Return the picture that stands for a pack: its last, of the user's own if it has any."""
    every = schema.values_of(schema.Picture, format_of(pack.tag.name).table, pack)
    return ["", *every, *own_pictures(pack)][-1]
