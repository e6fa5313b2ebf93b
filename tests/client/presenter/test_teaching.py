"""Lessons, the reasons for hints, and the review."""

from itertools import product

import pytest

from marketday import language
from marketday.app.services import LocalServices
from marketday.presenter.beats import Beat
from marketday.presenter.description import description_of
from marketday.presenter.review import player_reviews
from marketday_protocol.analysis import Progress, Reason
from marketday_protocol.games import GAMES, auction, petshop
from marketday_protocol.record import Turn
from tests.support.boards import known
from tests.support.playing import deal, played_out
from tests.support.raw import eventually
from tests.support.tournaments import short_pack


@pytest.mark.parametrize("game", GAMES)
async def test_a_lesson_is_won_by_following_it_and_takes_no_other_move(room, quick_lessons, game):
    joiner = room.joiner("Ana")
    ana, tips = room.follow(await joiner.learn(game)), []
    await eventually(lambda: ana.state.hinted)
    accepted = ana.state.lesson_step.moves
    ana.presenter.play(next(m for m in ana.state.prompt.moves() if m not in accepted))
    await ana.hears("Follow the lesson")
    while True:
        await eventually(lambda: ana.state.finished or (ana.state.decision and ana.state.hinted))
        if ana.state.finished:
            break
        tips.append(ana.state.tip)
        ana.presenter.play(ana.state.hinted)
    assert tips == [step.tip for step in ana.state.lesson.steps]
    assert ana.state.finished.result.winners == (0,)
    assert (joiner.store.tickets(), joiner.lesson_offer()) == ([], "")


@pytest.mark.parametrize(
    ("game", "obstacles"), [("petshop", ["copies", "limit", "money"]), ("auction", ["money"])]
)
def test_whatever_a_learner_chooses_they_meet_the_limits_and_win(game, obstacles):
    lesson = description_of(game).lesson(LocalServices().default_pack(game))
    finished = 0
    for moves in product(*(step.moves for step in lesson.steps)):
        referee = deal(game, secret=lesson.secret, pack=lesson.pack, first=0)
        replies, met = list(lesson.replies), []
        for step, move in zip(lesson.steps, moves, strict=True):
            assert any(map(referee.prompt(0).allows, step.moves))
            if not referee.prompt(0).allows(move):
                break
            pieces = Beat(known(referee)).scene().pieces()
            met += [piece.obstacle.kind for piece in pieces if piece.key == step.shows]
            referee.play(Turn(0, move))
            while not (referee.prompt(0) or referee.public.result):
                referee.play(Turn(1, replies.pop(0)))
        else:
            assert (met, referee.public.result.winners) == (obstacles, (0,))
            finished += 1
    assert finished > 10


async def test_a_first_time_player_is_offered_the_lesson_once(room):
    joiner = room.joiner(None)
    assert ["Learn" in joiner.lesson_offer() for _ in range(2)] == [True, False]


@pytest.mark.parametrize("code", language.LANGUAGES)
@pytest.mark.parametrize("module", [auction, petshop])
def test_every_reason_has_a_sentence(code, module):
    language.use(code)
    view = deal(module.SPEC.name).public
    game, items = description_of(module.SPEC.name), ("hay",) * (module is petshop)
    for name, numbers in module.REASONS.items():
        sentence = game.explain(Reason(name, dict.fromkeys(numbers, 2), items), view)
        assert sentence.endswith("."), name
        assert "{" not in sentence
    assert game.explain(Reason("from_a_later_release"), view) == ""


async def test_a_review_reports_progress_and_puts_the_reader_first():
    services, record = LocalServices(), played_out(deal("auction", 3, pack=short_pack())).record()
    *progress, review = [step async for step in services.review(record)]
    assert progress
    assert all(isinstance(step, Progress) for step in progress)
    players = player_reviews(review, services.replay(record), first=2)
    assert [player.seat for player in players] == [2, 0, 1]


def test_a_review_names_a_selling_round_as_the_board_does_too():
    steps = LocalServices().replay(played_out(deal("auction", 4)).record()).steps
    names = list(dict.fromkeys(description_of("auction").round(v).name for _, v in steps[:-1]))
    assert names[5:8] == [
        "Buying · round 6 of 6",
        "Selling · round 1 of 6",
        "Selling · round 2 of 6",
    ]
