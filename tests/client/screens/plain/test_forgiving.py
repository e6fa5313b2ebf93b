"""Taking a move back, changing seats and stopping at bedtime, in lines of text."""

import asyncio
import json
import re

import pytest

from marketday.app.cli import app
from marketday.link.join_options import JoinOptions
from tests.support.plain import Person
from tests.support.screens import Lent
from tests.support.tournaments import short_pack

WITH_A_BOT = {"new": True, "seats": 2, "bots": ("steady",)}


async def test_a_script_undoes_and_finishes_with_nothing_to_confirm(person):
    script = ["buy kitten", "undo", "buy hay", "finish", "auto"]
    told = await person("Ana", script, game="petshop", **WITH_A_BOT).transcript()
    assert told.index("Ana takes back a move.") < told.index("This is the last round.")
    assert "Round 2" not in told
    assert '"yes"' not in told


async def test_an_early_finish_is_won_with_money_and_tiles(pair):
    ana, bo = await pair("petshop")
    await ana.ask("buy kitten", "Ana buys")
    await ana.ask("finish", "^Finish after this round: whoever leads")
    ana.type("yes")
    await bo.hear('^Ana asks to finish after this round. 1 for, 0 against. Agree: type "vote yes"')
    assert sum("asks to finish" in line for line in bo.heard) == 1
    await bo.ask("vote yes", "This is the last round")
    ana.type("auto")
    bo.type("auto")
    won = await ana.hear(r"win\w* with (\d+) kr")
    first, second = [int((await ana.hear(r"^Place.* (\d+) kr"))[1]) for _ in range(2)]
    assert int(won[1]) == first >= second


async def test_a_names_totals_count_an_abandoned_game_but_none_that_a_bot_played(person, capsys):
    for script in (["abandon"], ["auto"]):
        await person("Ana", script, game="auction", **WITH_A_BOT).transcript()
    app(["history", "--totals", "--json"], standalone_mode=False)
    totals = {each["name"]: each for each in map(json.loads, capsys.readouterr().out.splitlines())}
    assert totals["Ana"] == {"name": "Ana", "games": 1, "wins": 0}
    assert totals["Steady"]["games"] == 2
    app(["history"], standalone_mode=False)
    listed = capsys.readouterr().out
    assert listed.count("Moves made by a bot: Ana 100%.") == 1
    assert "\n  Ana: 0 of 1" in listed


async def test_a_player_on_another_computer_is_vouched_for_by_one_who_is_rung(pair, person):
    ana, _ = await pair()
    rings, laptop = ana.rings, person("bo", table=ana.heard[0].split()[1].rstrip(":"))
    await laptop.hear("Is that you")
    await laptop.ask("1", "Ask Ana to say that it is you")
    await ana.hear('type "let in Bo"')
    assert ana.rings == rings + 1
    ana.type("let in bo")
    await laptop.hear("Ana's turn")


async def test_two_scripts_of_one_name_get_a_seat_each(person):
    code = await person("Ana", game="auction", seats=3, new=True).code()
    assert "Ana 2 (you)" in await person("Ana", ["who"], table=code).transcript()


async def test_a_watcher_sits_down_and_starting_without_one_asks_first(person):
    code = await (ana := person("Ana", game="auction", seats=2, new=True)).code()
    bo = person("Bo", table=code, watch=True)
    await bo.hear('There is a seat for you. Sit down: type "sit"')
    await ana.hear("Waiting for Bo")
    await ana.ask("start", "Bo is not ready yet")
    await bo.ask("sit", "Bo sits down")


async def test_the_help_leaves_out_what_only_a_host_or_a_spectator_can_do(pair):
    _, bo = await pair()
    await bo.ask("help", "^leave:")
    listed = {line.split(":")[0] for line in bo.heard}
    assert "undo" in listed
    assert not listed & {"let in NAME", "take NAME", "goodnight", "qr"}


@pytest.mark.parametrize(("answer", "fate"), [("2", "stopped"), ("1", "left running")])
async def test_a_host_who_quits_may_stay_or_close_for_the_night(server, person, answer, fate):
    services = Lent(server)
    ana = Person(JoinOptions(name="Ana", seats=2, options={"pace": 0}), services)
    ana.type((await ana.hear(r"(\d)\. Host The Auction"))[1])
    bo = person("Bo", table=(code := await ana.code()))
    await ana.hear(f"Phones open http://192.168.1.20:7117/t/{code}")
    await ana.hear("Every seat is taken")
    await ana.ask("start", "The game begins")
    await ana.ask("quit", "3. Stay")
    ana.type("3")
    await ana.ask("quit", "2. Close for the night")
    ana.type(answer)
    await asyncio.wait_for(ana.task, 30)
    assert services.fate == fate
    await bo.hear("Ana has closed for the night" if fate == "stopped" else "Ana is away")


async def test_a_review_tells_each_players_chances_in_words(person):
    ana = person("Ana", ["auto", "review"], game="auction", pack=short_pack(), **WITH_A_BOT)
    told = await ana.transcript()
    assert (
        len(
            re.findall(
                r"Chance to win: \d+% \(Buying · round 1 of \d+\), .* and \d+% at the end\.", told
            )
        )
        == 2
    )
