"""Stored games outlast a change of the rules."""

from pathlib import Path

import pytest
from attrs import evolve

from marketday.app.records import read_record_file
from marketday_protocol.errors import MarketDayError
from marketday_server.engine.rules import rules_of
from marketday_server.engine.verify import verify
from tests.support.playing import deal, played_out
from tests.support.raw import play_until, seated
from tests.support.server import running

RELEASED_RECORD = Path(__file__).parents[2] / "released" / "v1" / "auction.jsonl"


@pytest.fixture
def raise_version(monkeypatch):
    """Call it to release an Auction that deals other cards from the same seed."""
    old = rules_of("auction")

    def start(deal):
        return old.start(evolve(deal, seed=deal.seed[::-1]))

    new = evolve(old, version=old.version + 1, start=start, earlier=(old, *old.earlier))

    def release():
        monkeypatch.setitem(old.spec.parts, "RULES", new)
        rules_of.cache_clear()

    yield release
    rules_of.cache_clear()


def test_each_record_verifies_by_its_own_version_only(raise_version):
    raise_version()
    old, new = read_record_file(RELEASED_RECORD), played_out(deal("auction", 3)).record()
    assert new.terms.rules > old.terms.rules
    for record, other in ((old, new), (new, old)):
        assert verify(record) == record.result
        with pytest.raises(MarketDayError, match="differs"):
            verify(evolve(record, terms=evolve(record.terms, rules=other.terms.rules)))


async def test_an_unfinished_game_goes_on_by_the_rules_that_it_began_with(tmp_path, raise_version):
    async with running(tmp_path) as server:
        before = await seated(server)
        await play_until(before, lambda view: view.round == 2)
    raise_version()
    async with running(tmp_path) as server:
        after = [await player.reconnected(server) for player in before]
        assert after[0].events == before[0].events
        await play_until(after, lambda view: view.result)
        newcomer, *_ = await seated(server)
        assert newcomer.terms.rules == after[0].terms.rules + 1
