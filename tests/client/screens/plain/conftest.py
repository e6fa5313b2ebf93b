import asyncio

import pytest

from tests.support.plain import Person


@pytest.fixture
async def person(server):
    """Sends a plain client to the server, and interrupts any that is still there at the end."""
    people = []

    def send(name, script=None, url=server.url, **options):
        people.append(Person.joining(url, name, script, **options))
        return people[-1]

    yield send
    for each in people:
        each.task.cancel()
    await asyncio.gather(*(each.task for each in people), return_exceptions=True)


@pytest.fixture
def pair(person):
    """Ana, whose turn it is, and Bo, in a game that has just begun."""

    async def start(game="auction", **options):
        ana = person("Ana", game=game, seats=2, new=True, options={"first": 0} | options)
        bo = person("Bo", table=await ana.code())
        await ana.hear("Every seat is taken")
        await ana.ask("start", "Your turn")
        await bo.hear("Ana's turn|Your turn")
        return ana, bo

    return start
