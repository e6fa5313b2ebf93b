"""Sums in the plain client."""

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
    await bo.ask("sum 51", r"^That makes A\$ 52: 1 × A\$ 50 in notes and 1 × A\$ 2 in coins\.")
    for each in (anna, bo):
        each.task.cancel()
