"""Whether a pack can be played and won, and the `pack` command."""

from contextlib import closing
from statistics import median

import pytest
from attrs import evolve

from marketday_protocol.errors import Code, Refusal
from marketday_protocol.games import GAMES
from marketday_protocol.games.auction import Challenge
from marketday_protocol.games.petshop import Customer, Tile
from marketday_server.arena.pack_trial import suggest, table, try_out, verdict
from marketday_server.arena.worker import Worker
from marketday_server.engine.packs import (
    check_pack,
    checked_options,
    default_pack,
    default_text,
    format_of,
    our_pack,
    read_document,
    read_unfinished,
)
from marketday_server.engine.packs.schema import Number, values_of
from marketday_server.engine.packs.writing import to_document
from marketday_server.engine.rules import rules_of
from tests.support.command import marketday, refusal
from tests.support.packs import edited, load
from tests.support.playing import deal, played_out

SHOP, AUCTION = default_pack("petshop"), default_pack("auction")
TRADE, WIN = Customer(("hay",), 20), Customer(("cockatoo",), 1000)


def with_tile(tile, **fields):
    return evolve(SHOP, tiles=tuple(evolve(t, **fields) if t.id == tile else t for t in SHOP.tiles))


def names(count):
    return tuple({"en": f"thing {n}"} for n in range(count))


def challenges(count, **fields):
    return tuple(Challenge(f"card {n}", {"en": "Text."}, **fields) for n in range(count))


@pytest.mark.parametrize(
    ("pack", "reason"),
    [
        (evolve(SHOP, customers=()), "customers: there must be from 1 to 300"),
        (evolve(SHOP, customers=(WIN,) * 301), "customers: there must be from 1 to 300"),
        (evolve(SHOP, customers=(TRADE,)), "no customer wants cockatoo"),
        (evolve(SHOP, customers=(WIN,)), "can never afford it"),
        (evolve(SHOP, customers=(WIN, Customer(("hay",), 5))), "can never afford it"),
        (evolve(SHOP, customers=(WIN, Customer(("parrot",), 900))), "can never afford it"),
        (evolve(SHOP, customers=(WIN, Customer(("hay",) * 3, 5))), "from 1 to 2 of them, not 3"),
        (evolve(SHOP, customers=(WIN, Customer(("cow",), 5))), 'no tile "cow"'),
        (evolve(SHOP, customers=(Customer(WIN.wants * 2, 5),), max_of_a_kind=1), "wants two"),
        (evolve(SHOP, tiles=()), "tiles: there must be from 1 to 40"),
        (evolve(SHOP, tiles=SHOP.tiles + SHOP.tiles[:1]), "duplicate"),
        (evolve(SHOP, winning_tile="dodo"), 'no tile "dodo"'),
        (evolve(SHOP, start_tiles=("hay",) * 3), "less than the 3 of hay"),
        (evolve(SHOP, buys_per_round=0), "buys_per_round: it must be from 1 to 40"),
        (with_tile("fish_food", stock=3), "at least 4"),
        (with_tile("hay", price=-5), "price: it must be from 1"),
        (with_tile("hay", name={"en": "Mouse"}), "duplicate"),
        (with_tile("cockatoo", price=10**9), "can never afford it"),
        (evolve(AUCTION, start_money=0), "start_money: it must be from 1 to 10,000"),
        (evolve(AUCTION, products=names(5)), "products: there must be from 6 to 100"),
        (evolve(AUCTION, products=names(25)), "a cheque each, but there are only 24"),
        (evolve(AUCTION, cheques=(0,) * 24), "cheques #1: it must be from 1"),
        (evolve(AUCTION, challenges=challenges(5)), "from 6 to 100 of them, not 5"),
        (evolve(AUCTION, challenges=challenges(6, amount=1, percent=1)), "not both"),
        (evolve(AUCTION, challenges=challenges(6, percent=101)), "from -100 to 100"),
        (evolve(AUCTION, challenges=challenges(6) * 2), "duplicate"),
        (evolve(AUCTION, currency={}), "currency: it must be in 1 to 10 languages"),
        (evolve(AUCTION, title={"en": "x" * 41}), "limit of 40 characters"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_pack_that_cannot_be_played_or_won_is_refused_with_the_reason(pack, reason):
    with pytest.raises(Refusal) as refused:
        check_pack(rules_of(pack.tag.name), pack)
    assert refused.value.code == Code.BAD_PACK
    assert reason in str(refused.value)


def test_a_pack_for_another_game_is_refused():
    with pytest.raises(Refusal, match="for auction, not petshop"):
        check_pack(rules_of("petshop"), AUCTION)


@pytest.mark.parametrize(
    ("pack", "options"),
    [
        (evolve(AUCTION, challenges=()), {"challenges": True}),
        (evolve(SHOP, start_tiles=("cockatoo",)), {"cockatoos": "one"}),
        (evolve(SHOP, customers=(TRADE, Customer(WIN.wants * 2, 5))), {"cockatoos": "one"}),
    ],
)
def test_a_sound_pack_may_still_not_suit_a_house_rule(pack, options):
    game = rules_of(pack.tag.name)
    check_pack(game, pack)
    checked_options(game, 2, {}, pack)
    with pytest.raises(Refusal, match="play with"):
        checked_options(game, 2, options, pack)


def test_a_game_need_have_no_pack_format(monkeypatch):
    monkeypatch.setitem(GAMES["auction"].parts, "FORMAT", None)
    check_pack(rules_of("auction"), evolve(AUCTION, start_money=0))
    checked_options(rules_of("auction"), 2, {"challenges": True}, evolve(AUCTION, challenges=()))
    with pytest.raises(Refusal, match="auction has no pack"):
        default_text("auction")


MANY_TILES = tuple(Tile(f"t{n}", name, 5 + n, 16) for n, name in enumerate(names(24)))
UNUSUAL = {
    "one card": evolve(SHOP, customers=(WIN,), start_money=500),
    "only start tiles to sell": evolve(
        SHOP, start_money=0, customers=(WIN, Customer(("fish_food", "bird_food"), 500))
    ),
    "40 tiles": evolve(
        SHOP,
        tiles=SHOP.tiles + MANY_TILES,
        customers=SHOP.customers + tuple(Customer((tile.id,), 99) for tile in MANY_TILES),
        max_of_a_kind=4,
    ),
    "6 products, 1 coin": evolve(AUCTION, products=names(6), cheques=(7,) * 6, start_money=1),
    "100 products": evolve(
        AUCTION, products=names(100), cheques=tuple(range(100, 10_001, 100)), start_money=10_000
    ),
}


@pytest.mark.parametrize("name", UNUSUAL)
def test_small_and_large_packs_are_sound_and_get_won(name):
    pack = UNUSUAL[name]
    game = rules_of(pack.tag.name)
    check_pack(game, pack)
    for seats in (game.spec.seats[0], game.spec.seats[-1]):
        assert played_out(deal(pack.tag.name, seats, pack=pack)).public.result.winners


def test_the_report_gives_length_and_shares_for_each_seat_count():
    lines = list(table(try_out(AUCTION, games=10)))
    rows = [line.split() for line in lines[1:6]]
    assert [row[:2] for row in rows] == [[str(seats), "2"] for seats in range(2, 7)]
    assert rows[0][2:5] == ["24", "(24-24)", "0"]
    assert all(sum(int(share[:-1]) for share in row[5:-2]) == 100 for row in rows)
    assert lines == list(table(try_out(AUCTION, games=10)))


def test_the_report_names_tiles_that_never_pay():
    customers = (TRADE, WIN, Customer(("mouse",), 10), Customer(("fish_food", "bird_food"), 99))
    pack = evolve(SHOP, customers=customers, tiles=(*SHOP.tiles[:7], SHOP.tiles[-1]))
    faults = {each.text: each.paths for each in verdict(try_out(pack, games=3)) if each.fault}
    assert (
        "Tiles that never pay, as no customer takes them: cat food, dog food and goldfish."
        in faults
    )
    dear = "Tiles that never pay, as no customer gives more than they cost: mouse."
    assert faults[dear] == (("tiles", "mouse"),)


def test_the_report_gives_up_on_games_that_take_too_long():
    trial = try_out(SHOP, moves=30)
    assert "too many moves" in list(table(trial))[1]
    assert "too many moves" in verdict(trial)[0].text


@pytest.mark.parametrize(
    ("pack", "words"),
    [
        (UNUSUAL["one card"], "It takes about 1 round, or roughly 5 minutes. That is very short."),
        (UNUSUAL["one card"], "A shop can afford cockatoo from the start"),
        (evolve(SHOP, customers=(Customer(("hay",), 8), WIN)), "That is very long."),
        (evolve(SHOP, customers=(Customer(("hay",), 6), WIN, *[WIN] * 9)), "won no game"),
    ],
    ids=["short", "cheap", "long", "never"],
)
def test_the_verdict_warns_of_a_poor_game(pack, words):
    assert any(words in each.text for each in verdict(try_out(pack, games=3)) if each.fault)


@pytest.mark.parametrize("game", ["petshop", "auction"])
def test_the_easy_edition_has_no_amount_over_20_and_makes_a_good_game(game):
    pack = our_pack(game, "easy")
    assert max(values_of(Number, format_of(game).table, pack)) <= 20
    findings = verdict(try_out(pack, games=15))
    assert findings[0].text == "The game can be won."
    assert [each.text for each in findings if each.fault] == []


@pytest.mark.parametrize("prices", [(1, 2, 3, 4, 5, 15), (50, 100, 250, 400, 9000)], ids=str)
def test_suggested_customers_make_a_good_game_of_an_unfinished_pack(prices):
    tiles = {f"tile_{price}": {"price": price, "stock": 8} for price in prices}
    document = to_document(SHOP) | {"tiles": tiles, "start_tiles": [], "start_money": 3 * prices[0]}
    document["winning_tile"] = [*tiles][-1]
    unfinished = read_unfinished(document, "customers")
    document["customers"] = suggest(unfinished, "customers")
    trial = try_out(read_document(document), games=15)
    assert [each.text for each in verdict(trial) if each.fault] == []
    assert 8 <= median(game.rounds for game in trial.games) <= 22
    assert all(card["pays"] % prices[0] % 10 == 0 for card in document["customers"])


def test_nothing_is_suggested_while_a_price_is_wrong():
    document = to_document(with_tile("hay", price=0)) | {"customers": []}
    assert [each.path for each in read_unfinished(document, "customers")] == [
        ("tiles", "hay", "price")
    ]


def test_the_suggested_cheques_for_the_printed_auction_are_the_printed_ones():
    assert suggest(evolve(AUCTION, cheques=()), "cheques") == list(AUCTION.cheques)


def test_a_trial_can_be_made_in_a_worker():
    with closing(Worker()) as worker:
        assert worker.call(try_out, AUCTION, 5) == try_out(AUCTION, 5)


@pytest.mark.parametrize(("game", "encoding"), [("petshop", "ascii"), ("auction", "cp1252")])
def test_what_pack_show_prints_reads_back_even_after_powershell(tmp_path, game, encoding):
    shown = marketday("pack", "show", game, env={"PYTHONIOENCODING": encoding}).stdout
    assert shown == default_text(game)
    assert load(tmp_path, shown.replace("\n", "\r\n"), "utf-16") == default_pack(game)


def test_pack_check_reports_on_a_sound_pack(tmp_path):
    path = tmp_path / "box.toml"
    path.write_text(
        edited("petshop", {"money = 50": "money = 500", '["fish_food"]': '["cockatoo"]'})
    )
    result = marketday("pack", "check", path)
    assert result.returncode == 0
    assert "is sound" in result.stdout
    assert "    4    100" in result.stdout
    assert "The game can be won." in result.stdout


def test_pack_check_lists_mistakes_and_fails_even_in_ascii(tmp_path):
    path = tmp_path / "box.toml"
    path.write_bytes(edited("petshop", {'["hay"]': '["hø"]', "= 500": "= 0"}).encode())
    message = refusal(marketday("pack", "check", path, env={"PYTHONIOENCODING": "ascii"}))
    assert "has 2 mistakes" in message


def test_pack_check_speaks_the_language_asked_for(tmp_path):
    path = tmp_path / "box.toml"
    path.write_text(
        edited("petshop", {'["hay"]': '["hey"]', "= 500": "= 0", "= 50\n": "= 1.000\n"})
    )
    message = refusal(marketday("pack", "check", path, "--lang", "da"))
    assert "har 3 fejl" in message
    assert "Mente du hay?" in message
    assert "fra 1 til 1.000.000.000" in message


def test_a_server_guesses_at_only_the_first_of_many_misspelt_tiles(monkeypatch):
    guessed = []
    monkeypatch.setattr(
        "marketday_server.engine.packs.schema.closest", lambda *a: guessed.append(a)
    )
    customers = tuple(Customer((f"hay {n}",), 5) for n in range(300))
    with pytest.raises(Refusal, match="customers #1, wants #1: there is no tile"):
        check_pack(rules_of("petshop"), evolve(SHOP, customers=customers))
    assert len(guessed) == 1


def test_a_larger_pack_gets_fewer_games_unless_their_number_is_given():
    def played(pack, **limits):
        return sum(game.seats == 2 for game in try_out(pack, moves=5000, **limits).games)

    wordy = evolve(AUCTION, challenges=challenges(100, amount=1) * 2)
    assert 0 < played(wordy) < played(AUCTION) < played(wordy, games=100) == 20
