"""Finding a pack file on this computer."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

from textual.widgets import Static

from marketday.language import _
from marketday.presenter.lobby.settings import typed_path
from marketday.presenter.services import Services
from marketday.screens.tui.widgets.bars import paragraph
from marketday.screens.tui.widgets.dialogs import Ask, Form, ScrollDialog, TextField, explained
from marketday.screens.tui.widgets.menu import Row, caption
from marketday_protocol.errors import MarketDayError
from marketday_protocol.model import Pack

_MOST_ENTRIES = 2000
_HOW_TO_START = "marketday pack show GAME > my.toml"


class PackPicker(Form):
    def __init__(self, services: Services, chosen: Callable[[Pack], object]) -> None:
        super().__init__(_("Choose a pack file"))
        self._services, self._chosen = services, chosen
        self._folder = Path()
        with suppress(OSError):  # The folder may have been deleted under us.
            self._folder = Path.cwd()

    def rows(self) -> Sequence[Row]:
        folders, files = [], []
        with suppress(OSError):
            for path in sorted(islice(self._folder.iterdir(), _MOST_ENTRIES)):
                if path.name.startswith("."):
                    continue
                if ".toml" in path.name.lower():  # Notepad saves it as pack.toml.txt.
                    files.append(self._row(path, path.name, self._load))
                elif path.is_dir():
                    folders.append(self._row(path, f"{path.name}/", self._enter))
        advice = [caption(_("No pack here. To start one:")), caption(_HOW_TO_START), caption()]
        return [
            *(files or advice),
            Row("typed", _("Type a path…"), self._ask, help=str(self._folder)),
            self._row(self._folder.parent, "../", self._enter),
            *folders,
        ]

    def _row(self, path: Path, name: str, act: Callable[[Path], None]) -> Row:
        return Row(f"{self._folder}:{name}", name, partial(act, path), help=str(path))

    def _enter(self, folder: Path) -> None:
        self._folder = folder
        self.redraw()

    def _ask(self) -> None:
        def go(typed: str | None) -> None:
            if typed and typed.strip():
                path = self._folder / typed_path(typed)
                (self._enter if os.path.isdir(path) else self._load)(path)  # noqa: PTH112

        question = _("Type the file's path, or drag the file here.")
        self.app.push_screen(Ask(_("Choose a pack file"), question, TextField()), go)

    def _load(self, path: Path) -> None:
        try:
            pack = self._services.load_pack(path)
        except MarketDayError as error:
            self.app.push_screen(ScrollDialog(path.name, Static(paragraph(explained(error)))))
        else:
            self.action_close()
            self._chosen(pack)
