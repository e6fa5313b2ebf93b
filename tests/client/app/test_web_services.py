import asyncio

from attrs import evolve

from marketday.app.web_services import WebServices
from marketday_protocol.analysis import Progress
from tests.support.playing import deal, played_out
from tests.support.tournaments import short_pack


async def test_a_review_that_is_made_already_waits_behind_no_other():
    services, record = WebServices(None), played_out(deal("auction", 2, pack=short_pack())).record()

    def review(game):
        return services.review(evolve(record, terms=evolve(record.terms, id=game)))

    async def finished(steps):
        return [step async for step in steps][-1]

    first, other = review("first"), review("other")
    await anext(first)
    # The other game is next in line, and is then left half done.
    others_step = asyncio.ensure_future(anext(other))
    neighbour = asyncio.ensure_future(finished(review("first")))
    made = await finished(first)
    assert isinstance(await others_step, Progress)
    assert await neighbour is made
    assert await finished(review("first")) is made
    await other.aclose()
