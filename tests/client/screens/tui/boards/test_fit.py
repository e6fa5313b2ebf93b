"""Everything fits: in every language, with any name, and with any pack."""

import re
from random import Random

import pytest
from attrs import evolve
from rich.cells import cell_len
from textual.app import App
from textual.geometry import Region

from marketday import language
from marketday.games.auction.tui import Layout
from marketday.presenter.description import description_of
from marketday.presenter.names import shortened
from marketday.screens.tui.boards.canvas import Canvas
from marketday.screens.tui.boards.lettering import figure, fit, wrap
from marketday.screens.tui.boards.sheet import Sheets
from marketday_server.engine.packs import default_pack
from tests.support.boards import bench, known, played_until, set_up, shows
from tests.support.odd_packs import ODD_PACKS
from tests.support.playing import deal, played_out, steady_turn

ODD_NAMES = ("[/", "山田太郎" * 6, "e\u0301" * 12, "👩‍👩‍👧🦜❤️ Bo\u200d", "[b", "\u0301W" + "w" * 22)
# Cascadia, Fira Code and DejaVu Sans Mono all have these.
GLYPHS = set("╭╮╰╯─│┏┓┗┛━┃╌╎╔╗╚╝═║╸╺╹╻┣┫┳┻▀▄█▌▐░■□▪●○◊▲▼►◄→✓…")


@pytest.fixture(params=list(language.LANGUAGES))
def _each_language(request):
    language.use(request.param)
    yield
    language.use("en")


def huge_auction():
    pack = default_pack("auction")
    cards = [evolve(card, text={"en": "word " * 40}, amount=-(10**9)) for card in pack.challenges]
    return evolve(
        pack,
        currency={"en": "doubloons"},
        products=tuple({"en": f"{n}{'宝物 x' * 9}"} for n in range(6)),
        cheques=tuple(10**9 - n for n in range(6)),
        challenges=tuple(cards),
        start_money=10_000,
    )


def watch(table, frames, steps):
    """Every frame of the first steps of a game."""
    rng = Random(0)
    for _ in range(steps):
        if not table.referee.public.result:
            turn = steady_turn(table.referee, rng)
            yield from table.play(turn.seat, turn.move, frames)


@pytest.mark.usefixtures("_each_language")
async def test_four_full_shops_show_a_named_stack_of_every_kind():
    pack = default_pack("petshop")
    full = tuple(tile.id for tile in pack.tiles) * 2
    referee = set_up(deal("petshop", 4), shops=(full,) * 4)
    async with bench(referee, names=ODD_NAMES[:4]) as table:
        lines = table.lines
    names = {*shortened(tuple(language.label(t.name) for t in pack.tiles), 6)}
    assert len(names) == 16
    shown = re.findall(r"2×([^×│┃]+?) *(?=2×|[│┃])", "".join(lines[1:5] + lines[15:19]))
    assert sorted(shown) == sorted([*names] * 4)
    assert [cell_len(line) for line in lines] == [80] * 20
    assert lines[0][-1] + lines[14][-1] == "┓┓"
    assert " [/ " in lines[14]


@pytest.mark.usefixtures("_each_language")
async def test_six_bidders_show_every_bid_and_name():
    bids = (11, 22, 33, 44, 55, 60)
    async with bench(set_up(deal("auction", 6), bids=bids, to_move=()), names=ODD_NAMES) as table:
        lines = table.lines
    assert all(shows(language.money(table.board.view.pack, bid), lines[:10]) for bid in bids)
    assert all(name in lines[10] for name in (" [/ ", " [b ", "山田太郎山…", "Wwwwwwwwww…"))
    assert [cell_len(line) for line in lines] == [80] * 20
    assert lines[10].count("╮") == 6


@pytest.mark.usefixtures("_each_language")
@pytest.mark.parametrize(("game", "seats"), [("petshop", 2), ("auction", 3)])
async def test_the_status_fits_a_line_and_glyphs_are_common_ones(game, seats):
    async with bench(deal(game, seats), size=(120, 36)) as table:
        for frame in watch(table, frames=1, steps=30):
            assert cell_len(table.board.status) <= 76
            assert {glyph for glyph in "".join(frame) if glyph > "\xff"} <= GLYPHS


@pytest.mark.parametrize(
    ("game", "pack", "seats", "seat", "size"),
    [
        ("auction", huge_auction(), 6, 0, (80, 20)),
        ("auction", huge_auction(), 2, None, (200, 50)),
        ("auction", ODD_PACKS["one coin"], 5, 4, (66, 17)),
        ("petshop", ODD_PACKS["big shop"], 4, 3, (66, 17)),
        ("petshop", ODD_PACKS["tiny shop"], 3, None, (121, 35)),
    ],
)
async def test_odd_packs_are_drawn_in_every_frame(game, pack, seats, seat, size):
    options = {"challenges": True} if game == "auction" else {}
    async with bench(deal(game, seats, pack=pack, **options), seat, size, ODD_NAMES) as table:
        for frame in watch(table, frames=2, steps=30):
            assert {cell_len(line) for line in frame} == {size[0]}


async def test_the_chosen_card_of_a_hand_of_fifty_is_whole():
    referee = deal("auction", 2, pack=ODD_PACKS["long auction"])
    async with bench(played_until(referee, lambda view: view.stage == "selling")) as table:
        hand = referee.public.hand(0)
        for key, product in (("home", hand[0]), ("pageup", hand[10]), ("end", hand[-1])):
            await table.press(key)
            assert shows(f"► {product} ◄", table.lines)
            assert shows(f"thing {product - 1}", table.lines)


@pytest.mark.parametrize("game", ["petshop", "auction"])
async def test_the_score_sheet_is_as_tall_as_it_needs_and_ends_in_the_totals(game):
    referee = played_out(deal(game, 2))
    sheet = Sheets(description_of(game).pages[0].sheets(known(referee, None, ODD_NAMES[:2])))
    async with App().run_test(size=(76, 40)) as pilot:
        await pilot.app.mount(sheet)
        await pilot.pause()
        lines = [sheet.render_line(y).text for y in range(sheet.size.height)]
    assert lines[-1].strip()
    assert shows("[/", lines)
    for total in referee.public.result.totals:
        assert shows(language.money(referee.public.pack, total), lines)


@pytest.mark.parametrize("width", range(2, 13))
def test_tiles_with_like_names_never_look_alike(width):
    kinds = tuple(f"a very long name, number {n % 20}{'!' * (n % 3)}" for n in range(40))
    names = shortened(kinds, width)
    assert len(set(names)) == 40
    assert max(map(cell_len, names)) <= width


def test_text_is_cut_by_cells_and_amounts_are_rounded_and_not_cut():
    assert fit("山田太郎", 6) == "山田…"
    assert wrap("høretelefoner", 10, 2) == ["høretele-", "foner"]
    assert [figure(1_250_000, width) for width in (9, 7, 4)] == ["1,250,000", "1250000", "1.2M"]


def test_half_a_wide_letter_is_never_left_behind():
    canvas = Canvas(6, 1)
    canvas.text(-1, 0, "山田太郎")
    canvas.text(2, 0, "x")
    assert canvas.strip(0, dark=True).text == "  x太 "


def test_bids_cover_no_name_on_a_board_that_a_long_hint_has_shortened():
    for height in range(18, 47):
        layout = Layout.of(Region(0, 0, 80, height), 3, has_hand=True)
        assert layout.heading.y >= 0
        assert layout.bid(0).bottom <= layout.panel(0).y, height
