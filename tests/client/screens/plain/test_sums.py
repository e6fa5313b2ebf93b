"""Sums in the plain client."""

import re

from tests.support.plain import Person
from tests.support.tournaments import short_pack


async def test_a_sum_is_told_in_place_of_the_money_and_a_bare_number_is_no_bid(server):
    options = {"sums": True, "first": 0}
    flags = {"new": True, "game": "auction", "seats": 2, "pack": short_pack(), "options": options}
    anna = Person.joining(server.url, "Anna", **flags)
    bo = Person.joining(server.url, "Bo", table=await anna.code())
    await anna.hear("Bo sits down")
    await anna.ask("start", "Your turn")
    anna.type("7")
    await bo.hear("Your turn")
    bo.type("8")
    await anna.hear("Your turn")
    await anna.ask("pass", r"You had A\$ 60\. You paid A\$ 7\.")
    await anna.ask("53", r"^Right! That makes A\$ 53\.")
    await bo.hear(r"You paid A\$ 8\.")
    await bo.ask("look", r"1 to \?")
    await bo.ask("sheet", r"Money left: \?")
    assert not any("52" in line for line in bo.heard if "Table" not in line and "://" not in line)
    await bo.ask("51", 'For your sum, type "sum 51"')
    await bo.ask("sum 51", r"^That makes A\$ 52: a note of A\$ 50 and a coin of A\$ 2\.")
    for each in (anna, bo):
        each.task.cancel()


async def test_the_result_is_told_only_after_the_sheet(server):
    flags = {"game": "auction", "seats": 2, "pack": short_pack(), "options": {"sums": True}}
    anna = Person.joining(server.url, "Anna", new=True, bots=("steady",), **flags)
    while not (found := await anna.hear(r"Your turn.*|What is your total"))[0].startswith("What"):
        first = re.search(r"\d+", found[0].partition("Type")[2])
        verb = "pick" if "face down" in found[0] else "bid"
        anna.type("pass" if '"pass"' in found[0] else f"{verb} {first[0]}")
    await anna.ask("look", "What is your total")
    await anna.ask("sheet", r"Total: \?")
    assert not any("game is over" in line for line in anna.heard)
    await anna.ask("sum show", "Here is how it goes")
    await anna.hear("The game is over: ")
    await anna.hear("Place 1")
    anna.task.cancel()
