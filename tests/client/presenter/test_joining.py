import asyncio
import os
from types import SimpleNamespace

import pytest
from attrs import evolve

from marketday.app.services import LocalServices
from marketday.link.files import write_server_file
from marketday.link.join_options import JoinOptions
from marketday.link.store import FolderStore
from marketday.presenter.forms import Cancelled, LobbySetup, typed_path
from marketday.presenter.joining import destinations, leaving
from marketday.presenter.joining.finder import Finder
from marketday.presenter.table import status
from marketday_protocol.errors import MarketDayError
from tests.support.raw import eventually


def joiner(answer="yes", **options):
    async def choose(question):
        return answer

    asker = SimpleNamespace(interactive=True, choose=choose)
    return Finder(JoinOptions(name="Ana", **options), LocalServices(), FolderStore(), asker)


async def test_a_code_in_place_of_an_address_finds_its_table(server):
    write_server_file(id=server.id, url=server.url)
    going = joiner(new=True, game="auction", address=server.url)
    host = await going.follow_options()
    guest = await joiner().by_invitation(host.state.table.table.lower())
    assert (guest.state.table.table, guest.state.seat) == (host.state.table.table, 1)
    for presenter in (host, guest):
        await presenter.close()


@pytest.fixture
async def solo_game(home):
    """The journal of an unfinished game against bots."""
    await (await joiner().play_bots(LobbySetup("auction", 2))).close(give_up=False)
    return home / "solo.db"


@pytest.mark.parametrize("damage", [lambda path: path.write_bytes(b""), os.remove])
async def test_a_solo_game_whose_journal_is_gone_is_said_to_be_and_is_forgotten(solo_game, damage):
    damage(solo_game)
    going = joiner()
    [game] = destinations.unfinished_games(going.store, going.options)
    with pytest.raises(MarketDayError, match="saved game is gone"):
        await going.go(game)
    assert going.store.tickets() == []


async def test_old_games_are_removed_only_when_the_player_says_so(solo_game):
    going = joiner("stay")
    assert leaving.removal_offer(going) == ""
    going.store.save(evolve(going.store.tickets()[0], taken="2001-01-01T00:00:00Z"))
    assert leaving.removal_offer(going) == "Remove 1 old unfinished game"
    with pytest.raises(Cancelled):
        await leaving.remove_old_games(going)
    assert going.store.tickets()
    await leaving.remove_old_games(joiner("yes"))
    assert going.store.tickets() == []


async def test_a_hosted_server_that_fails_names_a_log_that_says_why(home):
    home.mkdir()
    (home / "server.db").write_text("not a journal " * 100)
    with pytest.raises(MarketDayError, match=r"server\.log"):
        await joiner().host(LobbySetup())
    assert "damaged" in (home / "server.log").read_text()


@pytest.mark.skipif(os.sep != "/", reason="a backslash parts folders there")
@pytest.mark.parametrize("typed", ["'{}/our box.toml' ", '"{}/our box.toml"', r"{}/our\ box.toml"])
def test_a_dragged_file_is_found(tmp_path, typed):
    assert typed_path(typed.format(tmp_path)) == tmp_path / "our box.toml"


async def test_two_who_each_open_the_first_table_sit_together(room):
    both_see_no_table = asyncio.Barrier(2)

    async def choose(question):
        await both_see_no_table.wait()
        return question.choices[0].id

    terminals = [room.joiner(name) for name in ("Ana", "Bo")]
    for terminal in terminals:
        terminal.asker.choose = choose
    arriving = (each.at_server(room.address, each.options) for each in terminals)
    ana, bo = map(room.follow, await asyncio.gather(*arriving))
    assert ana.state.table.table == bo.state.table.table


async def test_a_running_game_on_the_list_gives_ones_seat_back_or_offers_a_bots(room):
    ana, _bo = await room.family(bots=1)
    cy = await room.arrive("Cy")
    [late] = status.open_questions(cy.state)
    assert [offer.kind for offer in late.offers] == ["ask_seat", "second_table"]
    arriving = asyncio.create_task(room.arrive("ana"))
    await eventually(lambda: ana.state.vouch_requests)
    ana.do("let_in", ana.state.vouch_requests[0])
    assert (await arriving).state.seat == 0
