"""Editions: who may change one, changes made at once, and what lasts."""

import pytest
from attrs import evolve

from marketday_protocol import editions as e
from marketday_protocol import requests as r
from marketday_protocol.errors import Code
from marketday_server.engine.packs import our_pack

EASY = our_pack("petshop", "easy")


def last(tab, kind=e.Draft):
    return next(notice for notice in reversed(tab.notices) if type(notice) is kind)


def change(tab, path, value=None):
    return tab.ask(e.ChangeDraft(1, tuple(path.split("/")), value))


def pack_of(tab, draft):
    assert tab.ask(e.GetEdition(draft.id)) is None
    return last(tab, e.EditionPack).pack


@pytest.fixture
def mia(house):
    tab = house.come("Mia")
    assert tab.ask(e.NewEdition(EASY)) is None
    return tab


@pytest.fixture
def bo(house, mia):
    tab = house.come("Bo")
    assert tab.ask(e.OpenEdition(last(mia).id, last(mia).key)) is None
    return tab


def test_only_a_maker_or_the_host_opens_an_edition_and_anyone_may_play_it(house, mia):
    draft, cy = last(mia), house.come("Cy")
    assert cy.ask(e.OpenEdition(draft.id, "gæt")) == Code.NOT_MAKER
    assert {change(cy, "title", "Cy's"), cy.ask(e.DeleteEdition())} == {Code.UNKNOWN_EDITION}
    assert house.connect().ask(e.OpenEdition(draft.id, draft.key)) == Code.NOT_MAKER
    assert pack_of(cy, draft) == EASY
    host = house.host()
    assert (host.ask(e.OpenEdition(draft.id)), host.ask(e.DeleteEdition())) == (None, None)
    assert (last(host, e.Editions).editions, mia.refusals) == ((), [Code.UNKNOWN_EDITION])
    house.restart()
    assert house.come("Mia").ask(e.OpenEdition(draft.id)) == Code.UNKNOWN_EDITION


def test_a_makers_name_is_not_enough_until_the_host_vouches(house, mia):
    draft = last(mia)
    mia.close()
    phone = house.come("Mia", "a new phone", "same")
    assert phone.ask(e.OpenEdition(draft.id)) == Code.NOT_VOUCHED
    host = house.host()
    phone.introduce("Mia", "everything")
    host.vouch()
    assert phone.ask(e.OpenEdition(draft.id)) is None


def test_a_change_finds_its_card_after_another_is_removed_and_outlasts_a_restart(house, mia, bo):
    change(mia, "customers/n1")
    change(bo, "customers/n5/pays", "19")
    assert change(bo, "customers/n1/pays", "18") is None
    change(bo, "start_money", "a lot")
    draft = last(mia)
    assert (draft.values, draft.makers) == (last(bo).values, ("Mia", "Bo"))
    house.restart()
    again = house.come("Bo")
    assert (again.ask(e.OpenEdition(draft.id)), last(again).values) == (None, draft.values)
    cards = EASY.customers
    sound = evolve(EASY, customers=(*cards[1:4], evolve(cards[4], pays=19), *cards[5:]))
    assert pack_of(again, draft) == sound


def test_a_removed_tile_takes_its_customers_along_and_no_table_changes(house, mia):
    player = house.come("Cy")
    player.ask(r.Open(player.player(), "petshop", 2, pack=pack_of(player, last(mia))))
    change(mia, "tiles/fish_food")
    mia.ask(e.MoveItem(2, ("tiles", "kitten"), 0))
    pack = pack_of(mia, last(mia))
    assert (pack.start_tiles, pack.tiles[0].id) == (("bird_food",), "kitten")
    assert pack.customers == tuple(c for c in EASY.customers if "fish_food" not in c.wants)
    assert house.lobby.by_code(player.code).stored.pack == EASY


@pytest.mark.parametrize(
    ("path", "value", "code"),
    [
        ("title", None, Code.MALFORMED),
        ("title", "x" * 401, Code.MALFORMED),
        ("title/en", "deeper", Code.MALFORMED),
        ("game", "auction", Code.MALFORMED),
        ("start_money", 5, Code.MALFORMED),
        ("tiles/new", {"name": "half a tile"}, Code.MALFORMED),
        ("start_tiles", {b"bytes": "mouse"}, Code.MALFORMED),
        ("customers/n1/wants", dict.fromkeys("abc", "mouse"), Code.LIMIT),
    ],
)
def test_a_change_that_does_not_fit_is_refused(mia, path, value, code):
    before = last(mia).values
    assert (change(mia, path, value), last(mia).values) == (code, before)


def test_editions_are_limited_in_number_and_size(house, mia):
    card = {"wants": {"a": "x" * 400}, "pays": "1" * 400}
    assert [change(mia, f"customers/c{n}", card) for n in range(170)][-1] == Code.LIMIT
    house.room._editions._limit = 2
    assert [mia.ask(e.NewEdition(EASY)) for _ in range(2)] == [None, Code.LIMIT]
