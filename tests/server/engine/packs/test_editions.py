"""`based_on`, `picture`, and a pack written back as a document, as TOML and as a zip."""

import json

import msgpack
import pytest
from attrs import evolve

from marketday_protocol import codec
from marketday_protocol.errors import Refusal
from marketday_protocol.model import Pack
from marketday_server.engine.packs import (
    check_pack,
    default_pack,
    format_of,
    our_pack,
    parse_pack,
    read_document,
    read_edition,
    schema,
)
from marketday_server.engine.packs.writing import to_document, to_toml, to_zip
from marketday_server.engine.rules import rules_of
from tests.support.packs import edited, load, mistakes
from tests.support.pictures import UNICORN_ZIP, with_picture

SHOP, AUCTION = default_pack("petshop"), default_pack("auction")
OURS = [(game, edition) for game in ("petshop", "auction") for edition in ("default", "easy")]
ZOO = read_edition(UNICORN_ZIP, "zoo.zip")


@pytest.mark.parametrize(("game", "edition"), OURS)
def test_every_key_that_is_left_out_comes_from_the_edition(game, edition):
    text = f'game = "{game}"\n"Based On" = "{edition.title()}"\nstart_money = 19'
    assert parse_pack(text) == evolve(our_pack(game, edition), start_money=19)


def test_a_tile_is_changed_in_its_place_and_keeps_its_other_keys():
    pack = parse_pack('based_on = "default"\n[tiles]\n"Cat Food" = { price = 7 }')
    tiles = tuple(evolve(t, price=7) if t.id == "cat_food" else t for t in SHOP.tiles)
    assert pack == evolve(SHOP, tiles=tiles)


def test_of_the_editions_tiles_only_those_stay_that_something_names():
    names = [tile.name["en"] for tile in ZOO.pack.tiles]
    assert names == ["fish food", "bird food", "carrot", "capybara", "McFluffy", "Rex", "Unicorn"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('based_on = "eazy"', 'line 2, based_on: there is no edition "eazy". Did you mean easy?'),
        ('base_on = "easy"', 'line 2, base_on: there is no key "base_on". Did you mean based_on?'),
        ("based_on = true", "line 2, based_on: it must be text in quotes."),
        ('based_on = "easy"\nstart_mony = 5', "line 3, start_mony: there is no key"),
        (
            'based_on = "easy"\ntiles.yak = { price = 1 }',
            "line 3, tiles, yak, stock: it is missing",
        ),
        (
            'based_on = "easy"\ntiles.cockatoo.price = 999999',
            "line 2, winning_tile: the game cannot",
        ),
    ],
)
def test_a_slip_in_a_short_file_gets_one_message(tmp_path, text, message):
    (mistake,) = mistakes(tmp_path, f'game = "petshop"\n{text}')
    assert mistake.startswith(message)


@pytest.mark.parametrize(
    ("written", "held"),
    [(emoji, emoji) for emoji in ("🦄", "❤️", "👍🏽", "🇩🇰", "🐻‍❄️", "👨‍👩‍👧‍👦", "1️⃣")]
    + [(" Guinea Pig", "guinea_pig"), ("guitar", "guitar"), ("", "")],
)
def test_a_picture_is_an_emoji_or_one_of_ours(tmp_path, written, held):
    assert load(tmp_path, with_picture(written)).tile("hay").picture == held


@pytest.mark.parametrize(
    ("written", "advice"),
    [("rabit", "Did you mean rabbit?"), ("🦄🦄", "one emoji"), ("<b>", "cat.jpg")],
)
def test_any_other_picture_is_a_mistake(tmp_path, written, advice):
    (mistake,) = mistakes(tmp_path, with_picture(written))
    assert mistake.startswith("line 3, tiles, hay, picture: ")
    assert advice in mistake


@pytest.mark.parametrize(
    "written",
    [
        '{ name = "mug", picture = "☕" }',
        '{ en = "mug", Picture = "☕" }',
        '{ name.en = "mug", picture = "☕" }',
    ],
)
def test_a_product_may_have_a_picture(tmp_path, written):
    pack = load(tmp_path, edited("auction", {'"mug"': written}))
    assert (pack.products, pack.picture(6), pack.picture(7)) == (AUCTION.products, "☕", "")


@pytest.mark.parametrize("pictures", [("../server.db",), ("",) * 25, ("x" * 41,)])
def test_a_pack_from_the_wire_has_its_pictures_checked(pictures):
    with pytest.raises(Refusal, match="products"):
        check_pack(rules_of("auction"), evolve(AUCTION, pictures=pictures))


def test_the_bytes_of_a_pack_hold_a_pictures_name_and_nothing_for_no_picture():
    tiles = msgpack.unpackb(codec.pack(ZOO.pack))[8]
    assert [tile[4:] for tile in tiles[3:5]] == [[], [ZOO.pictures[0].name]]
    assert "picture" not in codec.to_json(SHOP) + codec.to_json(AUCTION)
    assert codec.unpack(codec.pack(ZOO.pack), Pack) == ZOO.pack
    assert codec.from_json(codec.to_json(ZOO.pack), Pack) == ZOO.pack


AWKWARD = evolve(
    AUCTION,
    title={"da": 'Æ "ø" \\ #1'},
    products=({"da": "clips", "es": "clip"}, *AUCTION.products[1:]),
    pictures=("📎", *[""] * 23),
    challenges=(evolve(AUCTION.challenges[0], amount=0), *AUCTION.challenges[1:]),
)


@pytest.mark.parametrize("pack", [*(our_pack(*each) for each in OURS), AWKWARD, ZOO.pack], ids=type)
def test_a_pack_that_is_written_reads_back_the_same(pack):
    assert parse_pack(to_toml(pack)) == pack
    assert read_document(json.loads(json.dumps(to_document(pack)))) == pack


def test_an_edition_is_the_same_after_a_trip_through_its_zip():
    pictures = {picture.name: picture.data for picture in ZOO.pictures}
    assert read_edition(to_zip(ZOO.pack, pictures.get), "again.zip") == ZOO


def test_a_zip_that_is_written_without_a_lost_picture_still_opens():
    again = read_edition(to_zip(ZOO.pack, lambda name: None), "again.zip")
    assert [tile.picture for tile in again.pack.tiles[4:]] == ["", "puppy", "🦄"]


def test_a_mistake_in_a_document_has_the_path_of_its_field():
    document = to_document(SHOP)
    document["tiles"]["hay"] |= {"price": "5,5", "picture": "../hay.png"}
    document["tiles"]["tile_17"] = {"name": "", "price": "12 kr", "stock": 8}
    document["customers"][1]["wants"] = []
    assert {each.path for each in read_document(document)} == {
        ("tiles", "hay", "price"),
        ("tiles", "hay", "picture"),
        ("tiles", "tile_17", "name"),
        ("customers", 2, "wants"),
    }


@pytest.mark.parametrize("game", ["petshop", "auction"])
def test_a_form_has_a_heading_for_every_key_but_an_id(game):
    tables = [format_of(game).table]
    for table in tables:
        shown = {key for key, kind in table.keys.items() if not isinstance(kind, schema.Id)}
        assert table.headings.keys() == shown
        items = (kind.item for kind in table.keys.values() if isinstance(kind, schema.List))
        tables += [item for item in items if isinstance(item, schema.Table)]
