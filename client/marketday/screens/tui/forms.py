"""The presenter's forms as rows of a menu, and the dialogs that hold one."""

import os
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

from attrs import evolve
from textual import work
from textual.widgets import Static

from marketday import language
from marketday.language import _
from marketday.presenter import editions, forms
from marketday.presenter.editions import Offer
from marketday.presenter.forms import Form, LobbySetup, Setting
from marketday.presenter.services import Services
from marketday.screens.tui.widgets import dialogs
from marketday.screens.tui.widgets.bars import paragraph
from marketday.screens.tui.widgets.dialogs import Ask, FormDialog, ScrollDialog, TextField
from marketday.screens.tui.widgets.menu import Row, caption
from marketday_protocol.errors import MarketDayError
from marketday_protocol.model import Pack, Scalar

_MOST_ENTRIES = 2000


def form_rows(form: Form, change: Callable[[str, Scalar], object]) -> list[Row]:
    """Return a row for each setting. The arrows step through its values, and call `change`."""

    def step(setting: Setting, by: int = 1) -> None:
        values = list(setting.values)
        change(setting.key, values[(values.index(setting.current) + by) % len(values)])

    def row(setting: Setting) -> Row:
        stepped = None if form.off else partial(step, setting)
        arrows = stepped if len(setting.values) > 1 else None
        value = setting.values[setting.current]
        return Row(setting.key, setting.name, stepped, value, arrows, setting.explanation)

    return [row(setting) for setting in form.settings]


class SoloDialog(FormDialog):
    """The form for a game against bots."""

    def __init__(
        self, services: Services, setup: LobbySetup, start: Callable[[LobbySetup], object]
    ) -> None:
        super().__init__(forms.solo_form(setup).title)
        self._services, self._setup, self._begin = services, setup, start

    def rows(self) -> Sequence[Row]:
        saved = _("Every move is saved, so you can stop and come back.")
        start = Row("start", _("Start the game"), self._start_game, help=saved)
        return [start, caption(), *form_rows(forms.solo_form(self._setup), self._change)]

    def _start_game(self) -> None:
        if self.is_active:
            self.action_close()
            self._begin(self._setup)

    def _change(self, key: str, value: Scalar) -> None:
        if key == "pack":
            offers = partial(editions.on_offer, self._services, self._setup.game, None)
            self.app.push_screen(PackPicker(self._services, self._setup, offers, self._keep))
        else:
            self._keep(forms.changed(self._setup, key, value))

    def _keep(self, setup: LobbySetup) -> None:
        self._setup = setup
        self.redraw()


class PreferencesDialog(FormDialog):
    """The player's own settings. At a table, the name and the language are settled."""

    def __init__(self, *, at_table: bool = False) -> None:
        super().__init__(_("Settings"))
        self._at_table = at_table

    def rows(self) -> Sequence[Row]:
        liked = evolve(self.app.store.preferences, light=not self.app.current_theme.dark)
        form = forms.preferences_form(liked, "language", "bell", "motion", "careful", "light")
        name = liked.name or ""
        rename = partial(dialogs.name_dialog, name, partial(self._change, "name"))
        rows = [
            Row("name", _("Your name"), lambda: self.app.push_screen(rename()), name),
            *form_rows(form, self._change),
            caption(),
            Row("done", _("Done"), self.action_close),
        ]
        return [row for row in rows if not (self._at_table and row.id in ("name", "language"))]

    def _change(self, key: str, value: Scalar) -> None:
        if key == "language":
            language.switch(str(value))
            self.set_heading(_("Settings"))
        self.app.prefer(**{key: value})
        self.redraw()


class PackPicker(FormDialog):
    """The editions on offer, and this computer's files. `chosen` gets `setup` with the pack."""

    def __init__(
        self,
        services: Services,
        setup: LobbySetup,
        find_offers: Callable[[], Awaitable[list[Offer]]],
        chosen: Callable[[LobbySetup], object],
    ) -> None:
        super().__init__(_("Choose an edition"))
        self._find_offers = find_offers
        self._offers: list[Offer] = []
        self._services, self._setup, self._chosen = services, setup, chosen
        self._folder = Path()
        with suppress(OSError):  # The folder may have been deleted under us.
            self._folder = Path.cwd()

    def on_mount(self) -> None:
        self._list_offers()

    @work
    async def _list_offers(self) -> None:
        with suppress(MarketDayError):  # The files are on offer even if the link is down.
            self._offers = await self._find_offers()
            self.redraw()

    def rows(self) -> Sequence[Row]:
        folders, files = [], []
        with suppress(OSError):
            for path in sorted(islice(self._folder.iterdir(), _MOST_ENTRIES)):
                if path.name.startswith("."):
                    continue
                # Notepad saves a pack as pack.toml.txt.
                if ".toml" in path.name.lower() or path.suffix.lower() == ".zip":
                    files.append(self._row(path, path.name, self._load))
                elif path.is_dir():
                    folders.append(self._row(path, f"{path.name}/", self._enter))
        return [
            *(Row(o.id, o.label, partial(self._take, o), o.detail) for o in self._offers),
            caption(),
            *files,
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
                path = self._folder / forms.typed_path(typed)
                (self._enter if os.path.isdir(path) else self._load)(path)  # noqa: PTH112

        question = _("Type the file's path, or drag the file here.")
        self.app.push_screen(Ask(_("Choose a pack file"), question, TextField()), go)

    def _load(self, path: Path) -> None:
        try:
            pack = self._services.load_pack(path)
        except MarketDayError as error:
            self._explain(path.name, error)
        else:
            self._finish(pack)

    @work(exclusive=True, group="taking")
    async def _take(self, offer: Offer) -> None:
        try:
            self._finish(await offer.pack())
        except MarketDayError as error:
            self._explain(offer.title, error)

    def _explain(self, name: str, error: MarketDayError) -> None:
        self.app.push_screen(ScrollDialog(name, Static(paragraph(dialogs.explained(error)))))

    def _finish(self, pack: Pack) -> None:
        self.action_close()
        self._chosen(self._setup.with_pack(pack))
