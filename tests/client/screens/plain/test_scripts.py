import re

import pytest

from marketday_protocol.errors import MarketDayError
from tests.support.odd_packs import ODD_PACKS

FAIR = "The deal was checked, and it was fair."


@pytest.mark.parametrize("game", ["auction", "petshop"])
async def test_auto_plays_a_whole_game_and_its_replay_tells_the_same(person, marketday, game):
    told = await person("Ana", ["auto"], game=game, seats=3, bots=("steady",) * 2).transcript()
    record = re.search("saved as (.*)", told)[1]
    retold = marketday("replay", record, "--plain").stdout.splitlines()
    live = iter(told.splitlines())
    assert "wins with" in told or "share the win" in told
    assert len(retold) > 50
    assert all(line in live for line in retold[1:])


async def test_a_move_waits_for_its_prompt(person):
    match = {"game": "auction", "seats": 2, "options": {"first": 1}}
    ana = person("Ana", ["bid 7", "auto"], **match)
    await ana.hear("The game starts when the table is full")
    bo = person("Bo", ["A$ 9", "auto"], **match)
    told = await ana.transcript()
    assert told.index("Bo bids A$ 9.") < told.index("Ana bids A$ 7.") < told.index(FAIR)
    assert FAIR in await bo.transcript()


async def test_a_hosts_script_sets_up_the_table_and_plays(person):
    script = ["nonsense", "set challenges on", "set raise over highest", "add bot", "start", "auto"]
    told = await person("Ana", script, game="auction", seats=3, new=True).transcript()
    assert "Raise over: the highest bid." in told
    assert told.count("draws a challenge") == 3


async def test_a_host_whose_script_ended_starts_a_full_table(person):
    ana = person("Ana", ["auto"], game="auction", seats=2, new=True)
    await ana.hear("A bot plays for you")
    assert FAIR in await person("Bo", ["auto"]).transcript()


async def test_a_script_that_ends_early_keeps_the_seat_for_the_same_command(person):
    options = {"game": "petshop", "seats": 2, "bots": ("steady",)}
    told = await person("Ana", ["hay", "", "# then a mouse", "buy mouse"], **options).transcript()
    assert "Ana buys a mouse for 10 kr." in told
    assert "Your seat is kept" in told
    told = await person("Ana", ["auto"], **options).transcript()
    assert told.startswith("You are back in your seat.")
    assert "You have 35 kr" in told
    assert FAIR in told


@pytest.mark.parametrize("change", [{"new": False}, {"options": {"challenges": True}}])
async def test_another_command_does_not_lead_back_to_the_old_seat(person, change):
    options = {"game": "auction", "seats": 2, "new": True}
    assert "Your seat is kept" in await person("Ana", [], **options).transcript()
    assert "You are back" in await person("Ana", [], **options).transcript()
    assert "You are back" not in await person("Ana", ["leave"], **options | change).transcript()


async def test_flags_beside_a_code_must_describe_its_table(person):
    code = await (ana := person("Ana", game="auction", seats=2, new=True)).code()
    with pytest.raises(MarketDayError, match="plays auction with 2 seats"):
        await person("Bo", [], table=code, seats=3).task
    with pytest.raises(MarketDayError, match="has challenges=false"):
        await person("Bo", [], table=code, options={"challenges": True}).task
    await person("Bo", [], table=code.lower(), game="auction", options={"pace": 0}).task
    await ana.hear("Bo sits down")


async def test_look_tells_the_standing_bids_once(person):
    options = {"game": "auction", "seats": 2, "bots": ("steady",), "options": {"first": 1}}
    told = await person("Ana", ["hint", "look"], **options).transcript()
    assert told.partition("> look")[2].count("As it stands") == 1


async def test_a_script_plays_a_rematch(person):
    script = ["auto", "rematch", "auto"]
    told = await person("Ana", script, game="auction", seats=2, bots=("steady",)).transcript()
    assert told.count(FAIR) == 2


async def test_a_spectator_needs_no_input(pair, person):
    ana, bo = await pair()
    cleo = person("Cleo", [], watch=True)
    await ana.hear("is watching")
    ana.type("auto")
    bo.type("auto")
    told = await cleo.transcript()
    assert "The game is over" in told
    assert "this computer had no part in the shuffle" in told


async def test_a_script_is_not_asked_where_to_go(person):
    with pytest.raises(MarketDayError, match="--table CODE or with --game"):
        await person("Ana", ["auto"]).task


@pytest.mark.parametrize("name", ["one coin", "money to burn", "tiny shop"])
async def test_any_valid_pack_is_played_to_the_end(person, name):
    pack = ODD_PACKS[name]
    script = ["hint", "look", "prices", "sheet", "auto"]
    ana = person("Ana", script, game=pack.tag.name, seats=2, bots=("steady",), pack=pack)
    assert FAIR in await ana.transcript()


async def test_a_script_never_hangs_on_its_own_pause(person):
    script = ["pause", "7", "auto"]
    told = await person("Ana", script, game="auction", seats=2, bots=("steady",)).transcript()
    assert "so that move was not made." in told
    assert FAIR in told


async def test_a_lesson_says_what_to_type_and_repeats_it_after_another_move(person, quick_lessons):
    ana = person("Ana", learn=True, game="auction")
    await ana.hear('Open with 2. Type "bid 2".')
    await ana.ask("9", 'Open with 2. Type "bid 2".')
    await ana.ask("2", 'raise to 6. Type "bid 6".')
    assert not any("Hint:" in line for line in ana.heard)
