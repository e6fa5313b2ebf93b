"""A screen with a form that sets a table up: the front page, or a lobby."""

import asyncio
import base64
from abc import ABC, abstractmethod

from marketday.language import _
from marketday.presenter.forms import STAY, Choice, Form, LobbySetup, Question, changed
from marketday.screens.web.page import Fields, Screen, picked
from marketday_protocol.errors import MarketDayError


class SetupScreen(Screen, ABC):
    PACK_BYTES = 129 * 2**10
    """The most that a page sends of a pack's file: a little over what a pack may have."""

    @property
    @abstractmethod
    def setup(self) -> LobbySetup: ...

    @property
    @abstractmethod
    def form(self) -> Form: ...

    @abstractmethod
    def set_up(self, setup: LobbySetup) -> None:
        """Make this the screen's set-up. Raises MarketDayError."""

    def do_set(self, key: str, fields: Fields) -> None:
        self.set_up(changed(self.setup, key, picked(self.form, key, fields)))

    async def do_pack(self, _argument: str, fields: Fields) -> None:
        if self.form.off:
            raise MarketDayError(self.form.off)
        try:
            data, name = base64.b64decode(fields.get("data", "")), fields.get("file", "")[:80]
            pack = await asyncio.to_thread(self.page.services.read_pack, data, name)
        except (ValueError, MarketDayError) as error:
            await self.page.choose(Question(_("Sorry"), (Choice(STAY, _("OK")),), str(error)))
        else:
            self.set_up(self.setup.with_pack(pack))
