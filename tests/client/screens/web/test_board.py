"""How a page draws a scene, with a skin and with none."""

import re

from marketday.game import MOST_SEATS
from marketday.presenter.beats import Beat
from marketday.presenter.description import Description
from marketday.presenter.scene import Field, Piece, Scene, Seat, Zone
from marketday.screens.web.assets import sprite, style_sheet
from marketday.screens.web.templating import render, skin
from marketday_protocol.codec import to_json
from marketday_protocol.games import GAMES
from marketday_protocol.games.auction import Pick
from marketday_protocol.games.petshop import Buy, Done
from marketday_protocol.record import Turn
from tests.support.boards import known
from tests.support.command import COMMAND
from tests.support.own_games import game_file
from tests.support.page_socket import PageSocket, alone_with_a_bot, host
from tests.support.playing import deal
from tests.support.positions import selling
from tests.support.raw import play_until, seated, step
from tests.support.server import serving


def keys_drawn(referee, seat):
    html = skin(referee.terms.game).board(Beat(known(referee, seat)).scene())
    return " ".join(re.findall('data-key="(.*?)"', html))


def test_a_games_own_words_stay_text():
    text = "<i>"
    piece = Piece(text, text, 1, text, owner=0, note=text, comes_from=text, marks=(text,))
    zone = Zone(text, text, 0, (Field(text, text),), (piece, None), text)
    scene = Scene(text, (zone,), text, text, (Seat(text),))
    html = render("board.html", "board", scene)
    assert "&lt;i&gt;" in html
    assert text not in html


def test_each_seat_has_a_colour_and_a_pawn_of_its_own():
    assert len(set(re.findall(r"\.seat-\d+ { --seat: (#\w+)", style_sheet()))) == MOST_SEATS
    assert len(set(re.findall(r'id="art-pawn_\d+"(.*?)</symbol>', sprite()))) == MOST_SEATS


async def test_a_game_from_outside_is_offered_with_no_lesson_pack_or_coins(server, tmp_path):
    game = GAMES.add_file(game_file(tmp_path)).name
    page = await PageSocket.open(server)
    await page.until('data-do="learn')
    await page.do(f"game {game}")
    await page.until("closest to the target")
    assert 'data-do="learn' not in page.html
    await page.do("rules")
    await page.until("secret cards")
    page = await host(server, game)
    assert not re.search("Pack|cards and prices", page.html)
    await page.press()
    await page.in_phase("playing")
    assert "Points" in page.html
    assert "coin" not in page.html


async def test_a_variant_has_the_skin_of_its_base_game(server, tmp_path):
    page = await alone_with_a_bot(server, GAMES.add_file(game_file(tmp_path, "half_back")).name)
    assert 'class="board auction' in page.html


async def test_the_log_line_waits_for_the_board(server):
    players = await seated(server, seats=2, pace=10)
    await play_until(players, lambda view: view.stage == "selling" and len(view.to_move) == 1)
    page = await PageSocket.open(server, f"/tv/{players[0].code}")
    await page.in_phase("playing")
    await step(players)
    await page.until(lambda page: "products are turned over" in page.shown["footer"])
    assert re.search(r'class="place up[^>]*data-key="pick', page.shown["main"])
    assert "heques" not in page.shown["footer"]


async def test_a_tile_that_is_off_shows_why_in_place_and_is_not_chosen(server):
    page = await alone_with_a_bot(server, "petshop")
    await page.until('data-do="why offer cockatoo"')
    assert re.search(r'art-missing_coin"/></svg>450<', page.html)
    await page.do("why offer cockatoo")
    await page.until(lambda page: "450 kr more for it" in page.shown["footer"])
    assert "asks-money" in page.shown["main"]
    assert not page.shown["toast"]
    assert "done" in page.primary


async def test_no_button_beside_a_chosen_tile_finishes_buying(server):
    page = await alone_with_a_bot(server, "petshop")
    await page.until(lambda page: page.primary)
    await page.do(f"select {to_json(Buy('rabbit'))}")
    await page.until("Buy a rabbit")
    assert page.shown["footer"].count('data-do="play') == 1


def test_nothing_looks_for_sale_to_a_player_who_has_finished_buying():
    referee = deal("petshop")
    referee.play(Turn(0, Done()))
    assert ["offer" in keys_drawn(referee, seat) for seat in (0, 1)] == [False, True]


def test_a_face_down_card_lies_with_its_player_and_not_under_a_cheque():
    referee = selling()
    referee.play(Turn(3, Pick(4)))
    keys = keys_drawn(referee, None)
    assert re.search(r"panel 3 .*pick \d+ 3 panel 4", keys)


async def test_a_game_that_cannot_be_drawn_is_reported_once(server, monkeypatch, caplog):
    page = await host(server)
    with monkeypatch.context() as broken:
        broken.setattr(Description, "scene", lambda *_: 1 / 0)
        await page.do(page.primary)
        await page.until("Something went wrong")
    assert "ZeroDivisionError" in caplog.text
    caplog.clear()
    await page.press()
    await page.in_phase("playing")


async def test_a_seat_in_a_game_that_the_server_lacks_says_so_and_is_kept(tmp_path):
    file = game_file(tmp_path)
    with_game = {"command": [*COMMAND, "--game-file", str(file)]}
    with serving(**with_game) as server:
        earlier = await host(server, file.stem)
    with serving() as server:
        page = await PageSocket.open(server, earlier.shown["path"], saved=earlier.shown["saved"])
        await page.until("without this game's file")
    with serving(**with_game) as server:
        page = await PageSocket.open(server, earlier.shown["path"], saved=earlier.shown["saved"])
        await page.until("Start the game")


async def test_a_game_against_bots_offers_the_tv_its_link(server):
    page = await PageSocket.open(server)
    await page.until("Host a table")
    await page.do("bots")
    await page.in_phase("playing")
    await page.act("menu")
    await page.until(' invite"')
    await page.act("invite")
    await page.until(page.shown["path"].replace("/t/", "/tv/"))
