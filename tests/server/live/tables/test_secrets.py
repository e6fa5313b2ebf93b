"""Nothing that a seat may not know changes a byte of what it is sent."""

import logging
import shutil

from attrs import evolve

from marketday_protocol import notices as n
from marketday_protocol import requests as r
from marketday_protocol.deal import commit
from marketday_protocol.errors import Code
from marketday_protocol.games.auction import Pick
from marketday_server.live.tables.limits import Limits
from tests.support.browser import with_pages
from tests.support.page_socket import PageSocket
from tests.support.raw import Raw, arrive, person, play_until, seated, settle, step
from tests.support.server import running


async def pry(server, players):
    """Everything that seat 0 and a spectator can get the server to say."""
    watcher = await arrive(server, r.Watch("Wim", players[0].code))
    for client in (players[0], watcher):
        for request in (r.Resync(), r.GetRecord(), r.ListTables(), r.Play(Pick(99), 1)):
            await client.ask(request)
    again = await players[0].reconnected(server)
    await watcher.settle()
    return players[0].frames + watcher.frames + again.frames + await pry_by_page(server, again)


async def pry_by_page(server, player):
    """All that seat 0's page and the TV show."""
    seated, shown = player.seated, []
    saved = {"format": 2, "device": "P0", "preferences": {"name": "P0"}}
    saved |= {"at": seated.table, "names": ["P0"]}
    for path, dialogs in ((f"/t/{seated.table}", ("sheet 0", "chat")), ("/tv", ())):
        page = await PageSocket.open(server, path, saved=saved)
        await page.in_phase("playing")
        for dialog in dialogs:
            await page.act(dialog)
            await page.until('class="sheet' if dialog == "sheet 0" else 'class="log"')
            shown.append(page.shown["dialog"])
        shown += [page.shown[part] for part in ("header", "main", "footer")]
    return [html.replace(f":{server.port}", "") for html in shown]


async def twins(tmp_path, game, ready, diverge):
    """Restart one stored game twice, so that ids, times and commitments are equal."""
    async with running(tmp_path / "game") as server:
        # A page's device is the hash of its stored secret and the server's id.
        devices = [commit(f"P{seat}{server.id}") for seat in range(3)]
        originals = await seated(server, game, devices=devices)
        await play_until(originals, ready)
    heard = []
    for twin in (0, 1):
        shutil.copytree(tmp_path / "game", tmp_path / str(twin))
        async with with_pages(tmp_path / str(twin)) as server:
            players = [await player.reconnected(server) for player in originals]
            [table] = server.lobby.tables.values()
            await diverge(twin, players, table.game.referee)
            heard.append(await pry(server, players))
    return heard


async def test_no_byte_depends_on_anothers_pick(tmp_path):
    async def pick(twin, players, referee):
        for player in players[1:]:
            assert await player.play(player.prompt.moves()[-twin]) is None
        assert players[1].view.pick == players[1].view.hand(1)[-twin]

    one, other = await twins(tmp_path, "auction", lambda view: view.stage == "selling", pick)
    assert one == other


async def test_no_byte_depends_on_the_auctions_piles(tmp_path):
    async def restack(twin, players, referee):
        hidden = referee.state.hidden
        if twin:
            hidden = evolve(hidden, products=hidden.products[::-1], cheques=hidden.cheques[::-1])
        referee.state = evolve(referee.state, hidden=hidden)
        await step(players)

    one, other = await twins(tmp_path, "auction", lambda view: view.round == 2, restack)
    assert one == other


async def test_no_byte_depends_on_the_undrawn_customers(tmp_path):
    async def restack(twin, players, referee):
        hidden = referee.state.hidden
        if twin:
            hidden = evolve(hidden, deck=hidden.deck[:3] + hidden.deck[:2:-1], seed=b"other")
        referee.state = evolve(referee.state, hidden=hidden)
        await step(players)

    one, other = await twins(tmp_path, "petshop", lambda view: view.round == 2, restack)
    assert one == other


async def test_verbose_logging_shows_no_secret(tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    async with running(tmp_path, password="sesame-street") as server:
        anna = await Raw.connect(server, hello=False)
        await anna.send(r.Hello("sesame-street"))
        await anna.ask(r.Open(person(), "auction", 2, {"pace": 0}, ("steady",)))
        [table] = server.lobby.tables.values()
        await anna.send(r.Auto())
        await anna.until(n.Ended)
    harmless = ("asyncio", "filelock", "websockets.client")  # The last is the test's own client.
    lines = [record.getMessage() for record in caplog.records if record.name not in harmless]
    assert lines == [
        f"Table {anna.code} starts a game of auction.",
        f"Table {anna.code} has finished its game.",
    ]
    assert table.last.stored.setup.deal.secret not in repr(table.last.stored)


async def test_a_wrong_token_gets_one_error_and_the_owner_still_gets_in(server):
    anna, *_ = await seated(server)
    await anna.close()
    thief = await Raw.connect(server)
    await thief.send(r.Resume(anna.seated.id, "0" * 32))
    [refused] = await thief.settle()
    assert refused.code == Code.BAD_TOKEN
    assert (await anna.reconnected(server)).prompt == anna.prompt


async def test_the_journal_holds_no_token(server):
    anna, *_ = await seated(server)
    folder = server.lobby.resources.journal.path.parent
    data = b"".join(path.read_bytes() for path in folder.glob("server.db*"))
    assert commit(anna.seated.token).encode() in data
    assert anna.seated.token.encode() not in data


async def test_values_are_revealed_only_after_the_terms_and_feed_the_deal(server):
    anna = await arrive(server, r.Open(person(commitment=commit("mine")), "auction", 2))
    assert await anna.ask(r.Reveal("mine")) == Code.NOT_STARTED
    await anna.ask(r.Start())
    assert (anna.table.phase, anna.view) == ("dealing", None)
    assert anna.terms.commitments == (commit("mine"), None)
    assert await anna.ask(r.Reveal("another")) == Code.BAD_REVEAL
    assert await anna.ask(r.Reveal("mine")) is None
    assert anna.table.phase == "playing"
    [table] = server.lobby.tables.values()
    assert table.game.referee.proof.values == ("mine", None)
    assert await anna.ask(r.GetRecord()) == Code.NOT_FINISHED


async def test_a_seat_that_is_slow_to_reveal_is_left_out_visibly(tmp_path):
    async with running(tmp_path, limits=Limits(reveal=0.01)) as server:
        slow = await arrive(server, r.QuickMatch(person(commitment=commit("x")), "auction", 2))
        other = await arrive(server, r.QuickMatch(person("Bo"), "auction", 2))
        await slow.until(n.Snapshot)
        await settle(other)
        assert [seat.left_out for seat in other.table.seats] == [True, False]
