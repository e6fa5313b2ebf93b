"""However a game ends, all that tell of it give the same result."""

import json
import shutil
from pathlib import Path
from random import Random

import pytest
from click.testing import CliRunner

from marketday.app.cli.records import history, verify
from marketday.app.history import past_games
from marketday.app.records import load_record, read_record_file
from marketday.games.petshop.description import score_sheet
from marketday.link.files import keep_record
from marketday.presenter.beats import narrate
from marketday.presenter.description import Table, description_of
from marketday.presenter.table.result import headline
from marketday.screens.plain.telling import standings
from marketday_protocol.games.petshop import Done
from marketday_protocol.model import Abandon, Finish, ForfeitSeat
from marketday_protocol.record import Turn, read_record
from marketday_protocol.result import Result, result_of
from marketday_server.engine.verify import recorded_result, replay
from marketday_server.live.journal.journal import Journal
from tests.support.playing import deal, played_out, steady_turn

V2 = Path(__file__).parents[2] / "released" / "v2"
OLD_FORFEIT = V2 / "records" / "forfeit.jsonl"


def ended(game, *turns):
    """Play ten moves among three seats, then these turns, and then to the end."""
    referee, rng = deal(game, 3, people=(0,)), Random(0)
    for _ in range(10):
        referee.play(steady_turn(referee, rng))
    for turn in turns:
        referee.play(turn)
    return played_out(referee)


def winner_forfeits(game):
    [winner] = ended(game).public.result.winners
    referee = ended(game, Turn(winner, ForfeitSeat()))
    assert referee.public.result.totals[winner] == max(referee.public.result.totals)
    assert result_of(referee.public).places[winner] == 3
    return referee


def nobody_buys():
    referee = deal("petshop", 3)
    while waiting := referee.public.to_move:
        legal = referee.legal(waiting[0])
        referee.play(Turn(waiting[0], Done() if Done() in legal else legal[0]))
    assert referee.public.round == 500
    return referee


ENDINGS = {
    "cockatoo sold": (lambda: ended("petshop"), 1),
    "finished early, shared": (lambda: ended("petshop", Turn(0, Finish())), 2),
    "abandoned": (lambda: ended("auction", Turn(0, Abandon())), 0),
    "500 rounds": (nobody_buys, 0),
    "best bidder forfeits": (lambda: winner_forfeits("auction"), 1),
    "cockatoo's seller forfeits": (lambda: winner_forfeits("petshop"), 1),
    "all forfeit": (lambda: ended("auction", *(Turn(s, ForfeitSeat()) for s in range(3))), 0),
}


def output(command, *arguments):
    return CliRunner().invoke(command, arguments, catch_exceptions=False).output


@pytest.mark.parametrize(("play", "winners"), ENDINGS.values(), ids=ENDINGS)
def test_the_screens_history_and_verify_agree(home, play, winners):
    referee = play()
    view, record = referee.public, referee.record()
    result, names, game = result_of(view), record.names, description_of(record.terms.game)
    assert len(result.winners) == winners
    assert record.result.winners == view.result.winners == result.winners
    for seat, name in enumerate(names):
        told = headline(referee.view(seat), names)
        assert (told == "You win!" or name in told) == (seat in result.winners)

    path = keep_record(record)
    listed = json.loads(output(history, "--json"))
    keys = ("winners", "places", "scores", "forfeited")
    assert Result(*(tuple(listed[key]) for key in keys)) == result
    assert listed["totals"] == list(record.result.totals)

    shown = game.scene(Table(view, names, tuple(referee.events()))).seats
    assert [seat.note == "forfeited" for seat in shown] == [s in result.forfeited for s in range(3)]

    heading, *places = standings(view, record)
    assert heading == f"{game.score_name}:"
    texts = output(history), output(verify, str(path))
    for line, seat in zip(places, result.seats_by_place, strict=True):
        name, score = names[seat], f"{result.scores[seat]:,}"
        assert line.startswith(f"Place {result.places[seat]}: {name}")
        assert score in line
        assert ("forfeited" in line) == (seat in result.forfeited)
        assert all(f"{name} {score}" in text for text in texts)
        assert (name in narrate(record.result, view, names)) == (seat in result.winners)
        assert (name in texts[1].splitlines()[1].partition(".")[0]) == (seat in result.winners)


def test_a_pet_shops_sheet_ends_with_the_figure_that_ranks():
    record = read_record_file(V2 / "records" / "finished-early.jsonl")
    steps = list(replay(record))
    events = tuple(event for events, _ in steps for event in events)
    last = score_sheet(Table(steps[-1][1], record.names, events))[0].rows[-1]
    assert (last.heading, last.cells) == ("Money and tiles", (60, 185))
    assert (recorded_result(record).scores, record.result.totals) == ((60, 185), (50, 140))


def test_a_forfeit_in_a_record_of_format_2_gives_the_right_result():
    record = read_record_file(OLD_FORFEIT)
    assert recorded_result(record) == Result((1,), (2, 1, 3), (338, 612, 657), (2,))
    assert "Won by Robo." in CliRunner().invoke(verify, [str(OLD_FORFEIT)]).output
    assert [move.line for move in load_record(OLD_FORFEIT).moves[:3]] == [5, 7, 9]


@pytest.mark.parametrize(
    "change",
    [('"format": 2', '"format": 3'), ('"commitments": [null', f'"commitments": ["{"0" * 64}"')],
)
def test_a_stand_in_at_an_ordinary_table_is_no_forfeit(tmp_path, change):
    (path := tmp_path / "game.jsonl").write_text(
        OLD_FORFEIT.read_text("utf-8").replace(*change), "utf-8"
    )
    assert recorded_result(read_record_file(path)).winners == (2,)


def test_a_forfeit_in_a_journal_of_release_2_gives_the_right_result(home):
    shutil.copytree(V2 / "home", home)
    old = read_record(OLD_FORFEIT.read_bytes())
    path = shutil.copyfile(OLD_FORFEIT, keep_record(old))
    assert old.result.winners == (2,)
    right = Result((1,), (2, 1, 3), (338, 612, 657), (2,))
    assert [game.result for game in past_games() if game.record == path] == [right]

    journal = Journal(home / "server.db")
    [code] = journal.read.open_tournaments()
    played = [game.result for game in journal.read.tournament_games(code) if game.result]
    journal.close()
    assert (right.places, right.scores) in [(game.places, game.scores) for game in played]
