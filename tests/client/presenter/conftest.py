"""Presenters at a real server's tables, with no terminal and no port."""

import asyncio
from contextlib import closing
from types import SimpleNamespace

import pytest

from marketday.app.hosting.in_process import InProcessTransport
from marketday.app.services import LocalServices
from marketday.link.address import Address
from marketday.link.join_options import JoinOptions
from marketday.link.store import Store
from marketday.presenter.joining.finder import Finder
from marketday.presenter.table.actions import action
from marketday_server.live.network.server import Gateway
from marketday_server.live.room.room import Room
from marketday_server.live.tournaments.directory import Directory
from tests.support.fake import fake_server
from tests.support.raw import eventually


class Person:
    """A presenter that is kept up to date, and all that it has said."""

    def __init__(self, presenter):
        self.presenter, self.messages = presenter, []
        self.task = asyncio.create_task(self._follow())

    async def _follow(self):
        async for update in self.presenter:
            self.messages += update.messages if update else ()

    @property
    def told(self):
        return [message.text for message in self.messages]

    @property
    def state(self):
        return self.presenter.state

    def do(self, kind, subject=None):
        self.presenter.perform(action(self.state, kind, subject))

    async def play(self, move):
        await eventually(lambda: self.state.decision)
        self.presenter.play(move)
        await eventually(lambda: not self.state.answered)

    async def hears(self, words):
        await eventually(lambda: any(words in text for text in self.told))


async def first_choice(question):
    return question.choices[0].id


@pytest.fixture
async def room(tmp_path):
    people = []
    with fake_server(tmp_path) as lobby, closing(Directory(lobby)) as directory:
        gateway = Gateway(Room(directory), "")
        address = Address("room", dial=lambda: InProcessTransport(gateway.connect("10.0.0.1")))

        def joiner(name, **options):
            asker = SimpleNamespace(interactive=True, choose=first_choice, wait=lambda _, it: it)
            return Finder(JoinOptions(name=name, **options), LocalServices(), Store(), asker)

        def follow(presenter):
            people.append(Person(presenter))
            return people[-1]

        async def arrive(name, **options):
            going = joiner(name, **options)
            return follow(await going.at_server(address, going.options))

        async def family(game="auction", names=("Ana", "Bo"), bots=0, **options):
            options = {"pace": 0, "first": 0} | options
            seats = len(names) + bots
            host = await arrive(names[0], new=True, game=game, seats=seats, options=options)
            all_ = [host, *[await arrive(name, table=host.state.table.table) for name in names[1:]]]
            host.do("start")
            await eventually(lambda: all(each.state.view for each in all_))
            return all_

        yield SimpleNamespace(
            arrive=arrive, family=family, joiner=joiner, follow=follow, address=address
        )
        for person in people:
            person.task.cancel()
            await person.presenter.close(give_up=False)
        await gateway.close()
