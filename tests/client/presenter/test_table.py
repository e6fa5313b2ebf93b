import asyncio

import pytest
from attrs import evolve

from marketday import language
from marketday.presenter.forms import changed, settings
from marketday.presenter.table import result, status
from marketday.presenter.table.actions import NotAllowed, action
from marketday.presenter.table.menu import opened_by
from marketday_protocol.games.auction import Bid, Pick
from marketday_protocol.model import Pass
from marketday_server.engine.packs import default_pack
from tests.support.raw import eventually


async def test_presenters_in_one_process_each_speak_their_own_language(room):
    async def guest(name, code):
        language.use(code)
        return await room.arrive(name, table=ana.state.table.table)

    ana = await room.arrive("Ana", new=True, game="auction", seats=3, options={"first": 0})
    bo, cy = await asyncio.gather(guest("Bo", "da"), guest("Cy", "es"))
    ana.do("start")
    await ana.play(Bid(3))
    await asyncio.gather(ana.hears("Ana bids"), bo.hears("Ana byder"), cy.hears("Ana puja"))


@pytest.mark.parametrize(
    ("move", "reason"),
    [
        (Bid(61), "You have only A\\$ 60"),
        (Bid(5), "has already been bid"),
        (Pass(), "must bid once"),
        (Pick(3), "must bid once"),
    ],
)
async def test_a_move_that_is_not_offered_is_explained_and_not_sent(room, move, reason):
    ana, bo = await room.family()
    with pytest.raises(NotAllowed, match="not your turn"):
        bo.presenter.play(Bid(1))
    await ana.play(Bid(5))
    with pytest.raises(NotAllowed, match=reason):
        await bo.play(move)
    assert bo.state.decision


async def test_a_move_for_an_earlier_prompt_is_not_spent_on_the_next(room):
    ana, bo = await room.family()
    await ana.play(Bid(1))
    await bo.play(Bid(2))
    await eventually(lambda: ana.state.decision)
    with pytest.raises(NotAllowed, match="moved on"):
        ana.presenter.play(Bid(9), prompt=1)


async def test_changes_in_the_lobby_build_on_each_other_and_are_told(room):
    ana = await room.arrive("Ana", new=True, game="auction", seats=6, options={"first": 5})
    bo = await room.arrive("Bo", table=ana.state.table.table)
    for key, value in (("clock", 30), ("game", "petshop"), ("reshuffle", True)):
        ana.do("configure", changed(ana.presenter.setup, key, value))
    await bo.hears("Reshuffle: yes.")
    shown = {each.key: each.current for each in settings(bo.state.setup, bo.state.names)}
    assert shown.items() >= {"game": "petshop", "seats": 4, "clock": 30, "first": None}.items()
    assert action(bo.state, "configure").off == "Only the host can do that."


async def test_a_late_answer_does_not_undo_a_later_change(room):
    ana = await room.arrive("Ana", new=True, game="auction", seats=4)
    ana.do("configure", changed(ana.presenter.setup, "seats", 3))
    ana.presenter.receive(ana.state.table)
    assert (ana.state.setup.seats, ana.presenter.setup.seats) == (4, 3)


async def test_the_rules_have_the_tables_own_amounts_even_in_the_lobby(room):
    pack = evolve(default_pack("petshop"), start_money=777)
    ana = await room.arrive("Ana", game="petshop", pack=pack, options={"reshuffle": True})
    bo = await room.arrive("Bo", table=ana.state.table.table)
    await eventually(lambda: bo.state.pack)
    rules = bo.state.game.rules(bo.state.pack, bo.state.setup.options)
    text = " ".join(paragraph for section in rules for paragraph in section.paragraphs)
    assert "with 777 kr" in text
    assert "Reshuffle: yes." in text
    assert status.pack_note(bo.state) == ""


async def test_the_lobby_says_that_the_default_cards_are_ours(room):
    ana = await room.arrive("Ana", new=True, game="petshop")
    assert "not those in the box" in status.pack_note(ana.state)


async def test_forced_moves_last_over_a_rematch_and_the_wins_add_up(room):
    [ana] = await room.family(names=["Ana"], bots=1)
    ana.do("forced")
    for games in (1, 2):
        ana.do("auto")
        await eventually(lambda: ana.state.finished and ana.state.table.games == games)  # noqa: B023
        if games == 1:
            assert result.scoreboard(ana.state.table) == ""
            ana.do("rematch")
            await eventually(lambda: ana.state.playing and ana.state.me.auto == "forced")
    assert result.scoreboard(ana.state.table).startswith("Wins in 2 games: ")
    placings = result.placings(ana.state.view, ana.state.finished.record)
    assert {each.name: bool(each.note) for each in placings} == {"Ana": True, "Steady": False}


async def test_a_pause_names_who_paused_and_holds_the_clock(room):
    ana, bo = await room.family(clock=600)
    await eventually(lambda: ana.state.clock.left_for(0))
    bo.do("pause")
    await ana.hears("Bo has paused the game.")
    assert ana.state.clock.left() == ana.state.clock.left()
    assert [offer.kind for offer in status.status(ana.state).offers] == ["resume"]


async def test_no_clock_runs_on_after_the_game(room):
    ana, bo = await room.family(clock=600)
    await eventually(lambda: ana.state.clock.left_for(0))
    ana.do("abandon")
    await eventually(lambda: status.open_questions(bo.state))
    bo.presenter.perform(status.open_questions(bo.state)[0].offers[0])
    await eventually(lambda: ana.state.finished)
    assert ana.state.clock.left_for(0) is None


async def test_a_vote_is_offered_only_to_those_who_have_not_cast_it(room):
    ana, bo = await room.family()
    ana.do("propose", ("raise_over", "highest"))
    await eventually(lambda: status.open_questions(ana.state) and status.open_questions(bo.state))
    assert [offer.kind for offer in status.open_questions(ana.state)[0].offers] == ["withdraw"]
    bo.presenter.perform(status.open_questions(bo.state)[0].offers[0])
    await ana.hears("The vote is carried")
    assert [each.target for each in opened_by(ana.state, "votes")] == ["cheques per_seller"]


async def test_a_hint_says_why(room):
    ana, _ = await room.family()
    ana.do("hint")
    await ana.hears("Hint: Bid")
    assert ana.state.prompt.allows(ana.state.hinted)
    assert ana.told[-1].count(".") >= 2
