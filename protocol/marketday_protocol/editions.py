"""The requests and notices for the editions that a server keeps, and that people make together."""

from typing import Any

from attrs import field, frozen

from marketday_protocol.model import Label, Pack, Tag
from marketday_protocol.notices import Notice
from marketday_protocol.requests import Request


@frozen
class ListEditions(Request):
    tag = Tag(80, "list_editions")


@frozen
class GetEdition(Request):
    """Ask for an edition's pack, as it was when it last had no mistakes."""

    tag = Tag(81, "get_edition")
    id: str


@frozen
class NewEdition(Request):
    """Start an edition from a pack, as its first maker, and open it."""

    tag = Tag(82, "new_edition")
    pack: Pack


@frozen
class OpenEdition(Request):
    """Ask for `draft`, now and whenever it changes. The edition's `key` makes one a maker."""

    tag = Tag(83, "open_edition")
    id: str
    key: str = field(default="", repr=False)


@frozen
class ChangeDraft(Request):
    """Set one value of the open draft, or with None remove an item from its list."""

    tag = Tag(84, "change_draft")
    serial: int
    path: tuple[str, ...]
    value: Any = None


@frozen
class MoveItem(Request):
    """Give an item of the open draft another place in its list, counted from 0."""

    tag = Tag(85, "move_item")
    serial: int
    path: tuple[str, ...]
    place: int


@frozen
class DeleteEdition(Request):
    """Delete the open edition. The answer is `editions`."""

    tag = Tag(86, "delete_edition")


@frozen
class EditionInfo:
    id: str
    game: str
    title: Label
    picture: str
    """One of the pack's pictures, as the pack names it, or "" if it has none."""
    makers: tuple[str, ...]
    mine: bool
    """True if this device holds one of the makers, or is the host's."""


@frozen
class Editions(Notice):
    """The server's editions, the newest first."""

    tag = Tag(80, "editions")
    editions: tuple[EditionInfo, ...]


@frozen
class EditionPack(Notice):
    tag = Tag(81, "edition_pack")
    pack: Pack


@frozen
class Draft(Notice):
    """An edition as its makers have typed it, mistakes and all."""

    tag = Tag(82, "draft")
    id: str
    key: str = field(repr=False)
    game: str
    values: dict[str, Any]
    makers: tuple[str, ...]
    serial: int
    """The `serial` of this connection's last change, which has been stored or refused."""


DraftRequest = ChangeDraft | MoveItem | DeleteEdition
EditionRequest = ListEditions | GetEdition | NewEdition | OpenEdition | DraftRequest
