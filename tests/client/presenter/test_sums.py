"""Doing the sums: what is asked, what is hidden meanwhile, and that nothing waits for it."""

import pytest

from marketday.presenter import sums
from marketday.presenter.table import sum_pad
from marketday.presenter.table.actions import NotAllowed
from marketday_protocol.games import named_game
from marketday_protocol.games.auction import Bid
from marketday_protocol.model import Pass
from marketday_protocol.sums import Sum
from marketday_server.engine.packs import default_pack
from tests.support.own_games import game_file
from tests.support.raw import cheaply, eventually


async def after_a_round(room, **options):
    """Ana has paid 7 and Bo 8, of 60 each, and it is Bo's turn."""
    ana, bo = await room.family(**{"sums": True} | options)
    await ana.play(Bid(7))
    await bo.play(Bid(8))
    await ana.play(Pass())
    await eventually(lambda: bo.state.decision and bo.state.view.round == ana.state.view.round == 2)
    return ana, bo


def purses(person):
    zones = person.presenter.board.scene.zones
    return [zone.field("money").value for zone in zones if zone.owner is not None]


async def test_nothing_is_asked_unless_the_table_wants_it(room):
    ana, _bo = await after_a_round(room, sums=False)
    assert ana.presenter.sums.sum is None
    assert purses(ana) == [53, 52]


async def test_ones_own_money_is_hidden_everywhere_until_it_is_worked_out(room):
    ana, bo = await after_a_round(room)
    pad, board = bo.presenter.sums, bo.presenter.board
    assert (pad.in_front, pad.figures) == (True, "60 − 8 = ?")
    assert (purses(ana), purses(bo)) == (["?", 52], [53, "?"])
    assert board.scene.choice.dial.hides_top
    sheet = bo.state.game.pages[0].shown(board.table)[1]
    assert [row.cells[1] for row in sheet.rows[-2:]] == ["?", "?"]
    with pytest.raises(NotAllowed, match=r"^You have only \?\.$"):
        bo.presenter.play(Bid(59))
    pad.answer(52)
    await eventually(lambda: not pad.is_open)
    assert (pad.sum.right, pad.working, purses(bo)) == (True, [], [53, 52])


async def test_a_wrong_answer_costs_nothing_and_shows_the_change(room):
    ana, _bo = await after_a_round(room)
    pad = ana.presenter.sums
    pad.answer(54)
    await eventually(lambda: not pad.is_open)
    assert pad.verdict == "Not 54. Here is how it goes."
    assert [(line.text, [(h.count, h.value) for h in line.heaps]) for line in pad.working] == [
        ("You had A$ 60", [(1, 50), (1, 10)]),
        ("You paid A$ 7, and handed over", [(1, 10)]),
        ("You got A$ 3 back", [(1, 2), (1, 1)]),
        ("That makes A$ 53", [(1, 50), (1, 2), (1, 1)]),
    ]
    assert purses(ana) == [53, 52]


def test_the_notes_and_coins_of_a_working_always_make_its_answer():
    pack = default_pack("auction")
    for had in range(130):
        for amount in range(-had, 30):
            asked = Sum(1, (had, amount))
            *_, last = sums.working(asked, ["", ""], sums.Cash(), pack)
            assert sum(each.value * each.count for each in last.heaps) == had + amount


async def test_a_sum_steps_aside_for_a_turn_and_is_back_after_the_move(room, monkeypatch):
    monkeypatch.setattr(sum_pad, "_PATIENCE", 0)
    ana, bo = await after_a_round(room)
    await eventually(lambda: not bo.presenter.sums.in_front)
    assert ana.presenter.sums.in_front
    await bo.play(Bid(1))
    assert bo.presenter.sums.in_front


async def test_a_sum_leaves_a_short_clock_alone(room, monkeypatch):
    monkeypatch.setattr(sum_pad, "_PATIENCE", 1000)
    monkeypatch.setattr(sum_pad, "_RESERVE", 600)
    _ana, bo = await after_a_round(room, clock=600)
    await eventually(lambda: not bo.presenter.sums.in_front)
    assert bo.presenter.sums.is_open


@pytest.mark.parametrize("game", ["auction", "petshop"])
async def test_each_sum_of_a_game_comes_to_the_servers_money_and_no_round_has_two(room, game):
    (ana,) = await room.family(game, ["Ana"], bots=2, sums=True)
    pad, asked = ana.presenter.sums, []
    while not (ana.state.finished and pad.sum is None):
        await eventually(lambda: ana.state.decision or ana.state.finished)
        if pad.sum:
            asked.append(pad.sum)
            if game == "auction":
                assert pad.sum.answer == ana.state.view.total(0)
            pad.answer(pad.sum.answer)
            await eventually(lambda: not pad.is_open)
            assert pad.sum.right
            pad.go_on()
        elif ana.state.decision:
            await ana.play(cheaply(ana.state.decision.moves()))
    assert 0 < len(asked) == len({each.round for each in asked})
    assert asked[-1].final == (game == "auction")


@pytest.mark.parametrize(
    ("amounts", "figures"), [("(a.points[s] + 2, -2)", "2 − 2 = ?"), ("(0.5, 1)", None)]
)
async def test_a_game_of_ones_own_sets_sums_and_a_faulty_one_plays_on(
    room, tmp_path, amounts, figures
):
    edits = {"    score=score,": f"    score=score,\n    sums=lambda b, a, s: {amounts},"}
    ana, _bo = await room.family(named_game(game_file(tmp_path, edits=edits)).name, sums=True)
    await ana.play(ana.state.decision.moves()[0])
    pad, scene = ana.presenter.sums, ana.presenter.board.scene
    assert (pad.sum and pad.figures) == figures
    own = [field.value for zone in scene.zones if zone.owner == 0 for field in zone.fields]
    assert own == ["?" if figures else 0]
