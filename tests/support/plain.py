"""Plain clients in the test's own event loop, with lines in place of a keyboard and a screen."""

import asyncio
import re

from marketday.app.services import LocalServices
from marketday.link.join_options import JoinOptions
from marketday.screens.plain.client import play
from marketday.screens.plain.console import Console
from tests.support import raw


class Person(Console):
    """Types as on a terminal, or with a `script` as through a pipe that then closes."""

    def __init__(self, options, services=None, script=None):
        super().__init__(scripted=script is not None)
        self.heard = []
        self.rings = 0
        self._read_up_to = 0
        self._spoke = asyncio.Event()
        if script is not None:
            self.type(*script, None)
        self.task = asyncio.create_task(play(options, services or LocalServices(), self))
        self.task.add_done_callback(lambda _: self._spoke.set())

    @classmethod
    def joining(cls, url, name, script=None, **flags):
        flags["options"] = {"pace": 0} | flags.get("options", {})
        return cls(JoinOptions(join=True, address=url, name=name, **flags), script=script)

    def say(self, *lines):
        self.heard += lines
        self._spoke.set()

    def ring(self):
        self.rings += 1

    def type(self, *lines):
        for line in lines:
            self._lines.put_nowait(line)

    async def hear(self, pattern):
        """Read on to the next line in which `pattern` is found, and return the match."""
        while True:
            while self._read_up_to < len(self.heard):
                self._read_up_to += 1
                if found := re.search(pattern, self.heard[self._read_up_to - 1]):
                    return found
            assert not self.task.done(), (pattern, self.heard[-20:], self.task.result())
            self._spoke.clear()
            try:
                await asyncio.wait_for(self._spoke.wait(), raw.PATIENCE)
            except TimeoutError:
                raise AssertionError((pattern, self.heard[-20:])) from None

    async def ask(self, line, answer):
        self.type(line)
        return await self.hear(answer)

    async def code(self):
        return (await self.hear(r"^Table (\w+):"))[1]

    async def transcript(self):
        await self.task
        return "\n".join(self.heard)
