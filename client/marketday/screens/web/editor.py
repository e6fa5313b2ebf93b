"""The editor: one edition's draft as a form, with whether its game works."""

import asyncio
from collections.abc import Callable
from functools import partial
from secrets import randbelow
from typing import Any
from urllib.parse import quote, unquote

from marketday.language import _, refusal_text
from marketday.link.connection import Connection
from marketday.link.room import RoomSession
from marketday.presenter.description import title_of
from marketday.presenter.editor import Field, FieldPath, Note
from marketday.presenter.forms import STAY, Cancelled, LobbySetup, confirmation
from marketday.presenter.joining.joiner import Joiner
from marketday.presenter.scene import Piece
from marketday.presenter.tasks import run_until_first_ends
from marketday.screens.web.home import RoomScreen
from marketday.screens.web.page import Dialog, Fields, Page, Toast
from marketday_protocol.editions import ChangeDraft, DeleteEdition, Draft, Editions, MoveItem
from marketday_protocol.errors import Code, MarketDayError, ServerRefusal
from marketday_protocol.model import Pack
from marketday_protocol.notices import Refused
from marketday_protocol.text import quoted

QUIET = 0.8
"""The bots try a draft out once nobody has changed it for these seconds."""
_TEMPLATE = "editor.html"


class EditorScreen(RoomScreen):
    template = _TEMPLATE

    def __init__(
        self, page: Page, joiner: Joiner, room: RoomSession, connection: Connection, draft: Draft
    ) -> None:
        super().__init__(page, joiner, room)
        self.editing, self.draft = page.services.editing, draft
        self.form = self.editing.form_of(draft)
        self.notes: list[Note] = []
        self.is_checked = False
        """The notes are about the draft as it is now."""
        self.opened: FieldPath = ()
        """The path of the field whose dialog is open."""
        self.shows_gallery = False
        self._connection = connection
        self._serial = 0
        self._typed = (0, "")
        """The serial of the last change that was typed, and the script's stamp on it."""
        self._fresh: tuple[FieldPath, Any] = ((), None)
        """The item that has just been added, and the value that it began with."""
        self._news = asyncio.Condition()

    # What is drawn

    @property
    def title(self) -> str:
        return self.form.first("text").strip() or title_of(self.draft.game)

    @property
    def link(self) -> str:
        return f"/editions/{self.draft.id}/{self.draft.key}"

    @property
    def saved(self) -> str:
        """The stamp of the last typing, once that is on the disk."""
        return self._typed[1] if self.draft.serial >= self._typed[0] else ""

    @property
    def mistake(self) -> Note | None:
        return next((note for note in self.notes if note.kind == "mistake"), None)

    @property
    def remedy(self) -> Field | None:
        """The list to suggest anew, if every mistake is about that whole list or a chosen item."""
        curable = [part.path for part in self.form.parts if part.suggest or (part.to and part.text)]
        if all(note.paths[0] in curable for note in self.notes if note.kind == "mistake"):
            return next((part for part in self.form.parts if part.suggest), None)
        return None

    @property
    def pieces(self) -> dict[str, dict[str, Piece]]:
        """The items of each list that can be added to, by the list's key and their own."""
        return {part.path[0]: part.pieces() for part in self.form.parts if part.add}

    @staticmethod
    def ref(field: Field) -> str:
        return _written(field.path)

    def notes_on(self, field: Field, within: bool = True) -> list[Note]:
        """Return what is wrong with a field. One that is about to be filled in is let be."""
        if field.path[:2] == self._fresh[0] == self.opened and field.is_empty:
            return []
        notes = [note for note in self.notes if note.is_about(field.path)]
        return [note for note in notes if within or field.path in note.paths]

    def placed(self, note: Note) -> str:
        """Return a mistake with the names of the item and the field that it is in."""
        field = self.form.at(note.paths[0]) or self.form
        item = self.form.at(note.paths[0][:2]) or field
        name = item.first("text") if item.path and item is not field else ""
        place = ", ".join(filter(None, (name, field.heading)))
        return f"{place}: {note.text}" if place else note.text

    # Keeping up

    async def edit(self, opened: FieldPath) -> None:
        """Show the editor until the edition is deleted. Raises MarketDayError."""
        self.page.show(self)
        self._open(opened)
        await run_until_first_ends(self.follow_room(), self._follow(), self._keep_checking())
        self.page.go("/editions")

    async def _follow(self) -> None:
        while True:
            match notice := await self._connection.receive():
                case Draft():
                    self.draft, self.form = notice, self.editing.form_of(notice)
                    if not self.form.at(self.opened):
                        self._open(())
                    async with self._news:
                        self._news.notify_all()
                case Editions():
                    given_up = [each.text for each in self.form.leaves("picture")]
                    await asyncio.to_thread(self.editing.free_pictures, given_up)
                    return
                case Refused(Code.UNKNOWN_EDITION | Code.NOT_MAKER):
                    raise ServerRefusal(notice.code, notice.text)
                case Refused():
                    self.page.notify(Toast(refusal_text(notice.code, notice.text)))
            self.page.redraw()

    async def _keep_checking(self) -> None:
        while True:
            self.is_checked = False
            await run_until_first_ends(self._check(self.draft), self._change_from(self.form))

    async def _change_from(self, form: Field) -> None:
        await self._until(lambda: self.form != form)

    async def _check(self, draft: Draft) -> None:
        found = await asyncio.to_thread(self.editing.read, draft)
        if isinstance(found, Pack):
            self.notes = [note for note in self.notes if note.kind != "mistake"]
            self.page.redraw()
            await asyncio.sleep(QUIET)
            try:
                found = await self.editing.try_out(draft, found)
            except MarketDayError:
                found = [Note(_("The bots could not try this edition out."), kind="fault")]
        self.notes, self.is_checked = found, True
        self.page.redraw()
        await asyncio.Future()

    async def _until(self, is_so: Callable[[], bool]) -> None:
        async with self._news:
            await self._news.wait_for(is_so)

    async def _stored(self) -> Draft:
        """Return the draft once it holds all that this page has sent."""
        await self._until(lambda: self.draft.serial >= self._serial)
        return self.draft

    async def _set(self, path: FieldPath, value: Any) -> None:
        self._serial += 1
        await self._connection.send(ChangeDraft(self._serial, path, value))

    # Changing

    async def do_type(self, stamp: str, fields: Fields) -> None:
        """Take what static/typing.js has not yet seen stored, by the inputs' `data-type`."""
        for name, text in fields.items():
            edition, _slash, path = name.partition("/")
            if edition == self.draft.id:
                await self._set(_read(path), text)
        self._typed = self._serial, stamp

    async def do_choose(self, argument: str, _fields: Fields) -> None:
        """Give "PATH VALUE" to a field. A full list of references makes room for it."""
        path, _space, value = argument.partition(" ")
        field, self.shows_gallery = self._field(path), False
        if field.kind != "list":
            await self._set(field.path, value)
            return
        if len(field.parts) >= field.most:
            await self._set(field.parts[0].path, None)
        await self._set((*field.path, _new_key(field)), value)

    async def do_photo(self, path: str, fields: Fields) -> None:
        if file := self.page.upload.add(fields, self.editing.PICTURE_BYTES):
            name = await asyncio.to_thread(self.editing.keep_picture, file[0], quoted(file[1]))
            await self.do_choose(f"{path} {name}", fields)

    async def do_add(self, path: str, _fields: Fields) -> None:
        if not (items := self._field(path)).add:
            return
        if len(items.parts) >= items.most:
            raise MarketDayError(_("There can be {count} at most.").format(count=items.most))
        key = _new_key(items)
        self._fresh = (*items.path, key), self.editing.new_item(self.draft, items.path[0], key)
        await self._set(*self._fresh)
        await self._stored()
        self._open(self._fresh[0])

    async def do_remove(self, path: str, _fields: Fields) -> None:
        field = self._field(path)
        if name := field.first("text"):
            text = _("Every card that names it is removed too.")
            is_named = any(each.to == field.path[0] for each in self.form.parts)
            await self._confirm(_("Remove {name}").format(name=name), text * is_named)
        await self._set(field.path, None)

    async def do_move(self, argument: str, _fields: Fields) -> None:
        path, _space, way = argument.partition(" ")
        item = self._field(path)
        if (items := self.form.at(item.path[:-1])) and item in items.parts:
            place = max(0, items.parts.index(item) + (1 if way == "later" else -1))
            self._serial += 1
            await self._connection.send(MoveItem(self._serial, item.path, place))

    async def do_suggest(self, path: str, _fields: Fields) -> None:
        if (items := self._field(path)).suggest:
            if items.parts:
                await self._confirm(items.suggest, _("The new cards replace all the old ones."))
            working = self.editing.suggest(await self._stored(), items.path[0])
            await self._set(
                items.path, await self.page.wait(_("The bots are trying it out…"), working)
            )

    async def do_delete(self, _argument: str, _fields: Fields) -> None:
        text = _("It is gone for everyone. Games that were played with it stay as they are.")
        await self._confirm(_("Delete the edition"), text)
        await self._connection.send(DeleteEdition())

    async def _confirm(self, deed: str, text: str) -> None:
        if await self.page.choose(confirmation(deed, text)) == STAY:
            raise Cancelled

    # Going about

    def do_open(self, path: str, _fields: Fields) -> None:
        self._open(self._field(path).path)

    def do_mend(self, number: str, _fields: Fields) -> None:
        """Open the field that the note with this number is about."""
        for at, note in enumerate(self.notes):
            if str(at) == number and note.paths:
                self._open(note.paths[0])

    async def do_close(self, _argument: str, _fields: Fields) -> None:
        """Close a dialog. A new item that has been given nothing but numbers is not kept."""
        (path, start), opened = self._fresh, self.opened
        self._fresh = (), None
        self.page.answer(None)
        is_new = path == opened and isinstance(start, dict)
        if is_new and (await self._stored()).values[path[0]].get(path[1]) == start:
            await self._set(path, None)

    def do_gallery(self, _argument: str, _fields: Fields) -> None:
        self.shows_gallery = not self.shows_gallery

    def do_verdict(self, _argument: str, _fields: Fields) -> None:
        self.page.open(Dialog("verdict", template=_TEMPLATE))

    def do_share(self, _argument: str, _fields: Fields) -> None:
        self.page.open(Dialog("share", template=_TEMPLATE))

    def do_back(self, _argument: str, _fields: Fields) -> None:
        self.page.go("/editions")

    async def do_play(self, _argument: str, _fields: Fields) -> None:
        self.page.go(partial(self.joiner.host, LobbySetup.growing(await self._pack())))

    async def do_download(self, _argument: str, _fields: Fields) -> None:
        await self.page.download_pack(await self._pack())

    def dialog_closed(self) -> None:
        self._open(())

    def _open(self, path: FieldPath) -> None:
        """Open a field's dialog. The page's path leads back to it, as a camera may cut the link."""
        self.opened, self.shows_gallery = path[:2] if self.form.at(path[:2]) else (), False
        self.page.path = f"{self.link}/{_written(self.opened)}".rstrip("/")
        self.page.open(Dialog("opened", template=_TEMPLATE) if self.opened else None)

    async def _pack(self) -> Pack:
        """Return the draft's pack, or else show its first mistake and raise Cancelled."""
        found = await asyncio.to_thread(self.editing.read, await self._stored())
        if isinstance(found, Pack):
            return found
        self.notes = found
        self.do_verdict("", {})
        raise Cancelled

    def _field(self, written: str) -> Field:
        if written and (field := self.form.at(_read(written))):
            return field
        raise Cancelled  # Another maker has just removed it.


def _written(path: FieldPath) -> str:
    return "/".join(quote(key, safe="") for key in path)


def _read(written: str) -> FieldPath:
    return tuple(map(unquote, written.split("/")))


def _new_key(items: Field) -> str:
    """Return a key such as tile_482113, which no other maker is likely to choose just now."""
    return f"{items.path[-1].removesuffix('s')}_{randbelow(10**6)}"
