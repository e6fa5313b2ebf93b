"""The presenter's questions, as dialogs."""

from collections.abc import Callable

from textual.widgets import Static

from marketday.language import _
from marketday.presenter.questions import Cancelled, Question
from marketday.screens.tui.widgets.bars import paragraph
from marketday.screens.tui.widgets.base_app import BaseApp
from marketday.screens.tui.widgets.dialogs import Ask, Choose, Dialog, TextField, Waiting
from marketday.screens.tui.widgets.menu import Row
from marketday_protocol.errors import MarketDayError
from marketday_protocol.requests import NAME_LENGTH
from marketday_protocol.text import tidy


class DialogAsker:
    """See `presenter.questions.Asker`. Call it from a worker."""

    interactive = True

    def __init__(self, app: BaseApp) -> None:
        self._app = app

    def tell(self, text: str) -> None:
        if isinstance(screen := self._app.screen, Waiting):
            screen.query_one("#words Static", Static).update(paragraph(text))

    async def ask_name(self, suggestion: str) -> str:
        return tidy(await self._answer(name_dialog(suggestion)))

    async def ask_password(self, text: str) -> str:
        return await self._answer(Ask(_("Password"), text, TextField(password=True)))

    async def choose(self, question: Question) -> str:
        rows = [Row(each.id, each.label, detail=each.detail) for each in question.choices]
        return await self._answer(Choose(question.title, rows, question.text))

    async def _answer(self, dialog: Dialog) -> str:
        answer: str | None = await self._app.push_screen_wait(dialog)
        if answer is None:
            raise Cancelled
        return answer


def name_dialog(name: str, then: Callable[[str], object] = str) -> Ask:
    def accept(typed: str) -> None:
        if not tidy(typed):
            raise MarketDayError(_("Type a name first."))
        then(tidy(typed))

    field = TextField(tidy(name), max_length=NAME_LENGTH)
    return Ask(_("Your name"), _("What shall the others call you?"), field, accept)
