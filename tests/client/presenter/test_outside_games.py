"""What a player meets in a game that is unlike ours, with examples/muddy_paws.py."""

from random import Random

import pytest

from marketday.language.typed import InputError
from marketday.presenter.beats import Beat, narrate
from marketday.presenter.description import description_of
from marketday.screens.plain.moves import TypedMoves
from marketday.screens.tui.boards.board import help_keys
from marketday_protocol.analysis import PLAYOUTS_LED, Reason
from marketday_protocol.games import named_game
from marketday_protocol.record import Turn
from tests.support.boards import bench, known, set_up
from tests.support.own_games import game_file
from tests.support.playing import deal

BOTS = ("Ana", "Steady", *(f"Steady {number}" for number in range(2, 7)))


def walk(folder, seats=2, edits=None):
    """Return a game in which every dog has been picked, and Bella has 1 mud and Coco 4."""
    referee = deal(named_game(game_file(folder, "muddy_paws", edits)).name, seats)
    for seat in range(seats):
        referee.play(Turn(seat, Random(seat).choice(referee.prompt(seat).moves())))
    return set_up(referee, to_move=(0,), mud=(0, 1, 4, 0, 0))


def test_a_piece_with_a_label_is_not_named_by_a_number_that_changes(tmp_path):
    table = known(walk(tmp_path))
    moves = TypedMoves(table.view.pack, table)
    assert "Alfie (0), Bella (1), Coco (4)" in moves.question()
    assert moves.read("splash coco").dog == 2
    with pytest.raises(InputError, match="not one of your choices"):
        moves.read("splash 4")


async def test_up_and_down_lead_between_the_pieces_and_the_buttons(tmp_path):
    async with bench(walk(tmp_path)) as table:
        await table.press("right", "right", "right", "down")
        assert table.board.scene.choice.chosen.label == "Shake Coco"
        await table.press("up")
        assert table.board.scene.choice.chosen.label.startswith("Splash")


async def test_seven_like_names_stay_apart_on_the_table_and_on_the_score_sheet(tmp_path):
    async with bench(walk(tmp_path, 7), size=(70, 20), names=BOTS) as table:
        await table.press("s")
        sheet = table.screen.query_one("Sheets")
        for text in ("".join(table.lines), sheet.render_line(0).text):
            assert all(f" {number}" in text for number in range(2, 7))
            assert "Steady…" not in text


def test_the_help_offers_arranging_only_where_there_is_something_to_arrange(tmp_path):
    for referee, arranges in ((walk(tmp_path), False), (deal("petshop"), True)):
        keys = help_keys(referee.terms.game, Beat(known(referee)))
        assert any(key.key == "r" for key in keys) == arranges


def test_trial_games_that_were_all_lost_are_no_reason(tmp_path):
    view = (referee := walk(tmp_path)).view(0)
    explain = description_of(referee.terms.game).explain
    assert explain(Reason(PLAYOUTS_LED, {"won": 0, "tried": 289}), view) == ""
    assert "9 out of 289" in explain(Reason(PLAYOUTS_LED, {"won": 9, "tried": 289}), view)


def test_a_mistake_in_a_games_words_is_told_with_its_line_and_play_goes_on(tmp_path):
    edits = {'{WALKS}",': '{WALKZ}",', "A puddle with {mud}": "A puddle with {mux}"}
    table = known(walk(tmp_path, edits=edits))
    [file] = tmp_path.glob("muddy_paws*.py")
    scene = Beat(table).scene()
    told = narrate(table.events[-1], table.view, table.names)
    for name, text in (("WALKZ", scene.status), ("mux", told)):
        line = file.read_text("utf-8").partition(name)[0].count("\n") + 1
        assert text == f"{file.name}, line {line}: NameError: name '{name}' is not defined."
    assert [button.move for button in scene.choice.buttons] == list(table.prompt.moves())
