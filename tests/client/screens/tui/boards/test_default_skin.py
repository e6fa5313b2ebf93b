"""A game with no skin of its own."""

import pytest
from attrs import evolve
from textual.geometry import Offset

from marketday.presenter.scene import Choice, Field, Option, Piece, Scene, Seat, Verb, Zone
from marketday.screens.tui.boards import default_skin
from marketday.screens.tui.boards.canvas import Canvas
from marketday.screens.tui.boards.parts import Button
from marketday.screens.tui.boards.stage import Place, Stage
from marketday_protocol.games import GAMES
from marketday_protocol.games.auction import Pick
from marketday_protocol.model import Pass, Prompt
from tests.support.boards import bench, place_of, shows
from tests.support.own_games import game_file
from tests.support.playing import deal


def card_game(seats, cards, label=""):
    """Return a trick that all but the viewer have played to, with the first card chosen."""
    hand = [Piece(f"c{n}", label, 40 + n, "🂡", move=Pick(n), colour=n % 4) for n in range(cards)]
    trick = [Piece(f"t{n}", "club", 70 + n, owner=n) if n else None for n in range(seats)]
    zones = [
        Zone("deck", "Deck", pieces=(Piece("deck", face_down=True),)),
        Zone("trick", "Trick", pieces=tuple(trick)),
        *(
            Zone(f"s{n}", f"Seat{n}", n, (Field("Points", 100 + n),), () if n else tuple(hand))
            for n in range(seats)
        ),
    ]
    verb = Verb("Play", None)
    prompt = Prompt(1, (Pass(), *(piece.move for piece in hand)))
    buttons, chosen = (Option(Pass(), "Fold", verb),), Option(Pick(0), "Play", verb)
    choice = Choice(prompt, buttons, tuple(hand), None, Pass(), chosen, False)
    players = [Seat(f"Seat{n}", you=n == 0, awaited=n == 0) for n in range(seats)]
    return Scene("Round 1", tuple(zones), seats=tuple(players), choice=choice)


def staged(scene, size=(80, 20), colour=True, **motion):
    canvas = Canvas(*size, colour=colour)
    stage = Stage(canvas, canvas.area, scene, **motion)
    default_skin.draw(stage)
    stage.finish()
    return stage


def lines_of(stage):
    return [stage.canvas.strip(y, dark=True).text for y in stage.area.line_range]


def targets(stage):
    area = stage.area
    return {
        stage.canvas.target_at(Offset(x, y)) for x in area.column_range for y in area.line_range
    }


@pytest.mark.parametrize("colour", [True, False])
@pytest.mark.parametrize(
    ("seats", "cards", "label"), [(7, 15, ""), (7, 15, "hearts"), (12, 30, "")]
)
def test_every_seat_and_piece_is_shown_and_every_move_can_be_clicked(seats, cards, label, colour):
    stage = staged(card_game(seats, cards, label), colour=colour)
    lines = lines_of(stage)
    numbers = [*range(40, 40 + cards), *range(71, 70 + seats), *range(100, 100 + seats)]
    assert all(shows(str(words), lines) for words in (*numbers, f"Seat{seats - 1}", label))
    assert "".join(lines).count("club") == seats - 1
    assert targets(stage) == {None, Button(Pass()), *map(Pick, range(cards))}
    assert not shows("🂡", lines)


def test_a_piece_travels_by_its_key():
    before = card_game(3, 1, "ace")
    deck, trick, hand, *others = before.zones
    trick = evolve(trick, pieces=(hand.pieces[0], *trick.pieces[1:]))
    zones = deck, trick, evolve(hand, pieces=hand.pieces[1:]), *others
    after, start = evolve(before, zones=zones, choice=None), staged(before)
    frames = [staged(after, before=start, progress=n / 4, seconds=0.4) for n in range(5)]
    rows = [place_of("ace", lines_of(frame))[1] for frame in frames]
    assert rows == sorted(rows, reverse=True)
    assert len(set(rows)) > 3
    assert lines_of(frames[-1]) == lines_of(staged(after))


def test_a_card_from_the_deck_is_turned_up_on_its_way():
    before = card_game(3, 3)
    deck, trick, *others = before.zones
    trick = evolve(trick, pieces=(Piece("new", "joker", comes_from="deck"), *trick.pieces[1:]))
    after, start = evolve(before, zones=(deck, trick, *others)), staged(before)
    frames = [staged(after, before=start, progress=p, seconds=0.4) for p in (0.3, 1)]
    assert [shows("joker", lines_of(frame)) for frame in frames] == [False, True]


def test_any_zone_that_can_be_rearranged_has_its_places():
    rack = Zone("rack", "Rack", 0, pieces=(None, Piece("a", "A")), size=4, rearrange=max)
    scene = Scene("", (rack,), seats=(Seat("Ana", you=True), Seat("Bo")))
    stage = staged(scene, cursor=Place("rack", 3))
    assert targets(stage) == {None, *(Place("rack", index) for index in range(4))}
    assert shows("►", lines_of(stage))


async def test_the_starter_game_is_played_to_its_end_with_the_arrows_and_enter(tmp_path):
    referee = deal(GAMES.add_file(game_file(tmp_path)).name, 3)
    async with bench(referee) as table:
        while not referee.public.result:
            if seat := referee.public.to_move[0]:
                table.play(seat, referee.prompt(seat).legal[0], frames=2)
            else:
                await table.press("end", "enter")
                assert table.moves[-1] == referee.prompt(0).legal[-1]
                table.play_chosen()
        assert shows("Winner", table.lines)
