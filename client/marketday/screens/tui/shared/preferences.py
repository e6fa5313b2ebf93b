"""The player's own settings, which are remembered."""

from collections.abc import Callable, Sequence
from typing import Any

from marketday.language import LANGUAGES, _, current
from marketday.language import switch as switch_language
from marketday.link.storage.store import login_name
from marketday.screens.tui.shared.asker import name_dialog
from marketday.screens.tui.widgets.dialogs import Form
from marketday.screens.tui.widgets.menu import Row, caption, choice


class Settings(Form):
    """At a table, the name and the language are settled and are left out."""

    def __init__(self, *, at_table: bool = False) -> None:
        super().__init__(_("Settings"))
        self._at_table = at_table

    def rows(self) -> Sequence[Row]:
        liked, switch = self.app.store.preferences, {True: _("on"), False: _("off")}
        looks = {False: _("dark"), True: _("light")}
        light = not self.app.current_theme.dark
        bell = _("The terminal's bell rings when it is your turn.")
        careful = _("You are asked before a likely slip.")
        motion = _("Cards and coins move across the table.")
        return [
            *(() if self._at_table else self._who_rows()),
            choice("bell", _("Bell"), switch, liked.bell, self._setter("bell"), bell),
            choice("motion", _("Motion"), switch, liked.motion, self._setter("motion"), motion),
            choice(
                "careful", _("Questions"), switch, liked.careful, self._setter("careful"), careful
            ),
            choice("light", _("Colours"), looks, light, self._setter("light")),
            caption(),
            Row("done", _("Done"), self.action_close),
        ]

    def _who_rows(self) -> list[Row]:
        name = self.app.store.preferences.name or login_name()

        def ask() -> None:
            self.app.push_screen(name_dialog(name, self._setter("name")))

        machine_made = _("Danish and Spanish are machine-made translations.")
        return [
            Row("name", _("Your name"), ask, name),
            choice("language", _("Language"), LANGUAGES, current(), self._speak, machine_made),
        ]

    def _setter(self, preference: str) -> Callable[[Any], None]:
        def change(value: object) -> None:
            self.app.prefer(**{preference: value})
            self.redraw()

        return change

    def _speak(self, language: str) -> None:
        switch_language(language)
        self._setter("language")(language)
        self.set_heading(_("Settings"))
