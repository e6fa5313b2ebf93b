"""Packs as people save and type them."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from marketday_protocol.errors import Malformed, MarketDayError
from marketday_protocol.games import GAMES
from marketday_server.engine.packs import (
    check_pack,
    default_pack,
    default_text,
    load_pack,
    parse_pack,
)
from marketday_server.engine.packs.parsing import parse
from marketday_server.engine.packs.reading import read_amount
from marketday_server.engine.packs.schema import MAX_BYTES
from marketday_server.engine.rules import rules_of
from tests.support.packs import edited, load, mistakes
from tests.support.playing import deal, played_out

HAY = "\nhay = { price = 5, stock = 8 }"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("name", ["pájaro på 5 €", "æble"])
def test_accents_and_crlf_read_the_same_in_every_encoding(tmp_path, encoding, name):
    text = edited("auction", {"mug": name})
    pack = load(tmp_path, text.replace("\n", "\r\n"), encoding)
    assert pack == load(tmp_path, text)
    assert pack.products[5] == {"en": name}


@pytest.mark.parametrize(
    ("game", "old", "new"),
    [
        ("petshop", "format = 1\n", ""),
        ("petshop", 'game = "petshop"\n', ""),
        ("petshop", 'currency = "kr"\n', ""),
        ("petshop", 'game = "petshop"', 'Game = " Pet Shop"'),
        ("petshop", "1_000_000", '"1.000.000 kr."'),
        ("petshop", "price = 500", 'price = "500 kr."'),
        ("petshop", "start_money = 50", '"Start Money" = 50.0'),
        ("petshop", '["mouse", "hay"]', "['Mouse ', \" HÁY\",]"),
        ("petshop", '["hay"]', '"hay"'),
        ("petshop", "\nfish_food =", '\n"Fish Food" ='),
        ("petshop", "\n[tiles]", "\n[ Tiles ]"),
        ("petshop", HAY, "\nhay.price = 5\nhay.'stock' = 8"),
        (
            "petshop",
            "cockatoo = { price = 500, stock = 8 }",
            "[tiles.cockatoo]\nprice=500\nstock=8",
        ),
        ("auction", 'game = "auction"\n', ""),
        ("auction", ", ", ", \t"),
        ("auction", "5, 10, 15, 20", "5,10,15,20"),
        ("auction", "start_money = 60", 'start_money = "A$ 60"'),
        ("auction", "amount = -25", 'amount = "\u221225"'),
        ("auction", "percent = -10", 'percent = "-10 %"'),
        ("auction", "percent = 5", 'amount = "5%"'),
        ("auction", '"big_order"', '"Big Order"'),
        ("auction", '"paper clip"', '{ EN = " paper  clip" }'),
    ],
)
def test_a_pack_typed_another_way_is_the_same_pack(tmp_path, game, old, new):
    assert load(tmp_path, edited(game, {old: new})) == default_pack(game)


def test_with_the_same_seed_it_gives_the_same_game(tmp_path):
    pack = load(tmp_path, edited("petshop", {'"cockatoo"': '"Cockatoo "'}), "utf-16")
    assert played_out(deal("petshop", pack=pack)).record() == played_out(deal("petshop")).record()


def test_a_pack_names_its_things_in_several_languages(tmp_path):
    names = '\nhay = { price = 5, stock = 8, name = { da = "hø", es = "heno" } }'
    changes = {HAY: names, '"kr"': '{ da = "kr", es = "€" }', "= 500": '= "500 euros"'}
    pack = load(tmp_path, edited("petshop", changes | {"# title": "title"}))
    assert pack.tile("hay").name == {"da": "hø", "es": "heno"}
    assert (pack.currency["es"], pack.title["da"]) == ("€", "Vores eget spil")


@pytest.mark.parametrize("name", ["hø", "pájaro azul", "st. bernard", "cat's toy", "干草"])
def test_a_tile_may_be_keyed_in_the_familys_own_words(tmp_path, name):
    pack = load(tmp_path, edited("petshop", {"\nhay =": '\n"hay" =', "hay": name}))
    assert (pack.tiles[2].name, pack.customers[4].wants) == ({"en": name}, (pack.tiles[2].id,))


@pytest.mark.parametrize(
    "text",
    [
        "1000",
        "1.000",
        "1,000",
        "1 000",
        "1\u202f000",
        "1'000",
        "kr. 1.000,-",
        "1,000.00 DKK",
        "+1000",
    ],
)
def test_an_amount_may_be_written_in_any_usual_way(text):
    assert read_amount(text, ["kr"]) == 1000


@pytest.mark.parametrize(
    "text", ["", "1,5", ".5", "0.500", "5-", "--5", "1.00.000", "1.000,000", "1 mio.", "5k", "5 €"]
)
def test_an_amount_that_could_be_misread_is_refused(text):
    with pytest.raises(Malformed):
        read_amount(text, ["kr"])


NUMBER = "Write a number in digits alone"
KEY = "Put quotes round a key"


@pytest.mark.parametrize(
    ("game", "old", "new", "line", "message"),
    [
        ("petshop", "money = 50", "money = 1.000", 16, "money: the unquoted 1.000 is ambiguous"),
        ("petshop", "money = 50", "money = 1,000", 16, NUMBER),
        ("petshop", "pays = 45", "pays = 1,000", 40, NUMBER),
        ("petshop", "pays = 45", "pays = 1.000.000", 40, NUMBER),
        ("petshop", "price = 500", "price = 500 kr.", 93, NUMBER),
        ("auction", "= 60", "= A$ 60", 16, NUMBER),
        ("auction", "= -25", "= \u221225", 47, NUMBER),
        ("auction", "115, 120", "115, 1,200", 29, "cheques #24: the unquoted 1,200 is ambiguous"),
        ("auction", "115, 120", "115 120", 29, "A comma or a ] is missing"),
        ("auction", "60,\n", "60\n", 29, "A comma or a ] is missing"),
        ("auction", "115, 120,", "115,", 27, "cheques: the 24 products need a cheque each"),
        ("auction", "= 60", '= "60 kr"', 16, '"60 kr" is not in the pack\'s currency'),
        ("auction", "percent = 10", "percent = 0.1", 45, '#10, percent: "0.1" has decimals'),
        ("auction", ", percent = 10", "", 45, "#10: give it an amount or a percent"),
        ("auction", "= 60", "= true", 16, "start_money: it must be a whole number"),
        ("auction", "= 60", "= 2026-01-01 10:00:00", 16, "start_money: it must be a whole number"),
        ("auction", "start_money = 60", "", 1, "start_money: it is missing"),
        ("auction", "= 60", "= 60\nStart_Money = 70", 17, 'duplicate of "start_money"'),
        ("auction", "= 60", "= 60\nstart_money = 70", 17, "repeats a key"),
        ("auction", "= 60", "=\u00a060", 16, "a special space"),
        ("auction", "# A pack for", "```toml\n# A pack for", 1, "begin a comment with #"),
        ("auction", '"mug"', "mug", 20, "Put quotes round text"),
        ("auction", '"mug"', "“mug”", 20, "straight quotes"),
        ("auction", '"mug"', '"mug', 20, "A quote is missing"),
        ("auction", '"mug"', '"m\\ug"', 20, "backslash"),
        ("auction", '"mug"', '{ dk = "krus" }', 20, '"dk" is not a language\'s code'),
        ("auction", '"mug"', '"m\x1bug"', 20, "an invisible character"),
        ("auction", '"car"', '"Mug"', 23, '#22, name: "Mug" is a duplicate of "mug"'),
        ("auction", "format = 1", "format = 2", 10, "needs a newer Market Day"),
        ("auction", '"auction"', '"auktion"', 11, "Did you mean auction?"),
        ("auction", '"auction"', '"petshop"', 11, "the rest is a pack for auction"),
        ("petshop", "buys_per_round", "buy_per_round", 20, "Did you mean buys_per_round?"),
        ("petshop", "\n[tiles]", "\n[tile]", 77, "Did you mean tiles?"),
        ("petshop", '["hay"]', '["hey"]', 34, 'customers #5, wants #1: there is no tile "hey"'),
        ("petshop", '["hay"]', '["hay]', 34, "A quote is missing"),
        ("petshop", ", pays = 45", "", 40, "customers #11, pays: it is missing"),
        ("petshop", "price = 500", "price = 1_000_000_000", 24, "can never afford it"),
        ("petshop", "\nfish_food =", "\nFish Food =", 78, KEY),
        ("petshop", "\nhay =", "\nhø =", 80, KEY),
        ("petshop", "\nhay =", "\næble =", 80, KEY),
        ("petshop", HAY, "\nhay = { price = 5,\nstock = 8 }", 80, "on one line"),
        ("petshop", HAY, HAY + HAY.upper(), 81, "duplicate"),
        ("petshop", HAY, HAY + '\ncurrency = "€"', 81, "Move this above it."),
    ],
    ids=lambda value: str(value)[:15],
)
def test_one_slip_gets_one_message_with_its_line_and_cause(tmp_path, game, old, new, line, message):
    (mistake,) = mistakes(tmp_path, edited(game, {old: new}))
    assert re.match(f"line {line}[,:] ", mistake)
    assert message in mistake
    assert mistake.isprintable()


def test_all_mistakes_are_found_at_once_each_with_its_line_and_key_path():
    slips = {"money = 50": "money = 1.000", '["hay"]': '["hey"]', "price = 100": "Price = 0"}
    slips |= {'winning_tile = "cockatoo"': "wining_tile = []"}
    assert [(each.line, each.path) for each in parse_pack(edited("petshop", slips))] == [
        (16, ("start_money",)),
        (24, ("wining_tile",)),
        (24, ("winning_tile",)),
        (34, ("customers", 5, "wants", 1)),
        (92, ("tiles", "parrot", "price")),
    ]


def test_a_long_list_of_mistakes_is_cut_short(tmp_path):
    lines = mistakes(tmp_path, "".join(f"x{n} = 1\n" for n in range(80)) + default_text("auction"))
    assert (len(lines), lines[-1]) == (51, "There may be more.")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# nothing\n", "is empty"),
        ("start_money = 5", 'Begin the pack with game = "petshop" or game = "auction"'),
        ("{\\rtf1 game}", "as plain text"),
        ("#" * (MAX_BYTES + 1), "limit of 128 KiB"),
        ("\na = " + "[" * 5000, "line 2: a word is too long, or keys or brackets nest too deep"),
        ("\n" + "a." * 5000 + "a = 1", "line 2: a word is too long, or keys"),
        ('game = "auction"\nformat = ' + "9" * 5000, "line 2: a word is too long"),
    ],
    ids=lambda text: text[:15],
)
def test_what_is_no_pack_at_all_is_told_so(tmp_path, text, message):
    assert message in mistakes(tmp_path, text)[0]


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(MarketDayError, match=r"Cannot read .*box\.toml"):
        load_pack(tmp_path / "box.toml")


AWKWARD_TOML = """\
a = \"\"\"x # "y" \\"
[z]\"\"\" # it's
"c.\\u0064" = [ # [
  ["e"]
  # ]
  , [5], {}, { 'f' . g = [
    7]},
  [8]
]
[[h]]
[[ h ]]
i = \'\'\'
\'\'\'
[h.j]
k = 15
"""


def test_each_value_has_its_line_however_the_toml_is_laid_out():
    def lines(value):
        inner = value.data.values() if isinstance(value.data, dict) else value.data
        return (
            [value.line, *map(lines, inner)] if isinstance(value.data, dict | list) else value.line
        )

    assert lines(parse(AWKWARD_TOML)) == [
        1,
        1,
        [3, [4, 4], [6, 6], [6], [6, [6, [6, 7]]], [8, 8]],
        [10, [10], [11, 12, [14, 15]]],
    ]


keystrokes = st.text("\"'[]{},=.#\\\n -01a_“\x1bé", max_size=3)


@settings(max_examples=120)
@given(st.sampled_from(list(GAMES)), st.integers(300, 3000), st.integers(0, 30), keystrokes)
def test_a_mistyped_pack_is_sound_or_has_a_line_for_each_mistake(game, at, cut, typed):
    text = default_text(game)
    found = parse_pack(text[:at] + typed + text[at + cut :])
    if isinstance(found, list):
        assert {bool(mistake.line) for mistake in found} == {True}
    else:
        check_pack(rules_of(game), found)
