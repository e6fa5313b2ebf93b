"""The editor of an edition as plain data, and what it needs from the server's side."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, Literal, Protocol

from attrs import frozen

from marketday.presenter.scene import Piece
from marketday_protocol.editions import Draft
from marketday_protocol.model import Pack

FieldPath = tuple[str, ...]


@frozen
class Field:
    """One value of a draft. A table and a list have their `parts`."""

    path: FieldPath
    kind: Literal["text", "number", "picture", "reference", "table", "list"]
    heading: str
    text: str = ""
    parts: tuple["Field", ...] = ()
    usual: str = ""
    """What counts if the field is left empty."""
    most: int = 0
    """The most characters of a text, or items of a list."""
    is_money: bool = False
    is_signed: bool = False
    to: str = ""
    """The key of the list that a reference, or each of a list of references, names an item of."""
    add: str = ""
    """The words on the button that adds an item."""
    suggest: str = ""
    """The words on the button that fills the whole list."""

    @property
    def is_empty(self) -> bool:
        return not self.text and all(part.is_empty for part in self.parts)

    def at(self, path: FieldPath) -> "Field | None":
        """Return the field with this path, if it is this one or lies within it."""
        if path == self.path:
            return self
        inner = (part for part in self.parts if part.path == path[: len(part.path)])
        return next((part.at(path) for part in inner), None)

    def leaves(self, kind: str) -> Iterator["Field"]:
        """Yield this field and those within it that are of this kind."""
        if self.kind == kind:
            yield self
        for part in self.parts:
            yield from part.leaves(kind)

    def first(self, kind: str) -> str:
        """Return the text of the first field of this kind, or "" if there is none."""
        return next((each.text for each in self.leaves(kind)), "")

    def pieces(self) -> dict[str, Piece]:
        """Return a list's items by key, as the game would name and picture them."""
        names = tuple(item.first("text") or "?" for item in self.parts)
        return {
            key: Piece(key, name, picture=item.first("picture"), aliases=(key,), among=names)
            for item, name in zip(self.parts, names, strict=True)
            for key in item.path[-1:]
        }


@frozen
class Note:
    """A sentence on a draft, with the paths of the fields that it is about."""

    text: str
    paths: tuple[FieldPath, ...] = ()
    kind: Literal["mistake", "fault", "fact"] = "mistake"
    """A draft with a mistake cannot be played. One with a fault can, but perhaps not well."""

    def is_about(self, path: FieldPath) -> bool:
        """Return whether it finds something wrong with this field, or with one within it."""
        return self.kind != "fact" and any(each[: len(path)] == path for each in self.paths)


class Editing(Protocol):
    """The packs' formats and trials, which `marketday.app.editing` provides.

    Every method raises MarketDayError.
    """

    PICTURE_BYTES: int

    def our_packs(self, game: str) -> Mapping[str, Pack]:
        """Return the editions that come with a game, by name."""

    def our_pictures(self) -> list[str]: ...

    def own_editions(self) -> list[Pack]:
        """Return the editions that this computer's server keeps, whether or not it runs."""

    def cover(self, pack: Pack) -> str: ...

    def to_file(self, pack: Pack) -> bytes:
        """Return a zip of the pack and its pictures."""

    def keep_picture(self, data: bytes, name: str) -> str:
        """Keep the image in a file with this name, and return what a pack calls it."""

    def free_pictures(self, given_up: Collection[str] = ()) -> None:
        """Delete the pictures that nothing shows. New ones stay, unless they are `given_up`."""

    def form_of(self, draft: Draft) -> Field: ...

    def new_item(self, draft: Draft, key: str, name: str) -> Any:
        """Return the value with which the item `name` of the list `key` starts."""

    def read(self, draft: Draft) -> Pack | list[Note]:
        """Return a draft's pack, or else its mistakes."""

    async def try_out(self, draft: Draft, pack: Pack) -> list[Note]:
        """Return what games between bots show about a draft's pack."""

    async def suggest(self, draft: Draft, key: str) -> Any:
        """Return a value for the list `key` that suits the rest. Each call gives another."""
