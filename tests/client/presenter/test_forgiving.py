"""A family's evening: slips, undo, seats that change hands, and bedtime."""

import asyncio

import pytest

from marketday.games.petshop.description import score_sheet
from marketday.presenter.table import status
from marketday.presenter.table.actions import action
from marketday.presenter.table.menu import opened_by
from marketday_protocol.errors import Refusal
from marketday_protocol.games.auction import Bid
from marketday_protocol.games.petshop import Buy, Done
from tests.support.raw import eventually


async def agree(person):
    await eventually(lambda: any(each.offers for each in status.open_questions(person.state)))
    person.presenter.perform(status.open_questions(person.state)[0].offers[0])


async def test_a_kitten_can_be_given_back_while_all_are_buying(room):
    ana, bo = await room.family("petshop")
    assert action(ana.state, "undo").off == "You have no move to take back."
    await ana.play(Buy("kitten"))
    await bo.play(Buy("hay"))
    await eventually(lambda: not action(ana.state, "undo").off)
    ana.do("undo")
    await bo.hears("Ana takes back a move.")
    assert bo.state.view.money == (50, 45)
    assert score_sheet(bo.state.known)[0].rows[1].cells == (0, 5)


async def test_going_further_back_needs_the_others(room):
    ana, bo = await room.family()
    await ana.play(Bid(9))
    await eventually(lambda: "must bid, higher or lower" in status.status(bo.state).text)
    await bo.play(Bid(10))
    await eventually(lambda: action(ana.state, "undo").detail == "The others are asked.")
    ana.do("undo")
    await eventually(lambda: status.open_questions(bo.state))
    assert "take back a move: “Ana bids A$ 9”." in status.open_questions(bo.state)[0].text
    await agree(bo)
    await ana.hears("2 moves are taken back for Ana.")
    assert (ana.state.view.bids, bool(ana.state.decision)) == ((0, 0), True)


async def test_a_vote_names_the_last_move_that_still_stands(room):
    ana, bo = await room.family("petshop", cockatoos="one")
    await ana.play(Buy("hay"))
    await ana.play(Done())
    await bo.play(Buy("mouse"))
    await eventually(lambda: action(ana.state, "undo").detail)
    ana.do("undo")
    await eventually(lambda: status.open_questions(bo.state))
    assert "“Ana has finished buying”" in status.open_questions(bo.state)[0].text
    await agree(bo)
    await ana.hears("2 moves are taken back")
    assert ana.state.view.tiles(0)[-1] == "hay"


async def test_the_score_sheet_keeps_what_others_bought_after_a_forced_move(room):
    ana, bo = await room.family("petshop")
    ana.do("forced")
    await ana.play(Buy("kitten"))
    await bo.hears("Ana has finished buying.")
    await bo.play(Buy("hay"))
    ana.do("undo")
    await bo.hears("2 moves are taken back for Ana.")
    assert score_sheet(bo.state.known)[0].rows[1].cells == (0, 5)


async def test_the_screen_is_told_why_there_is_no_undo(room):
    ana, bo = await room.family("petshop")
    await ana.play(Done())
    await bo.play(Done())
    await eventually(lambda: "Something new has been shown" in action(ana.state, "undo").off)
    strict, _ = await room.family(names=("Cy", "Di"), forgiving=False)
    assert "not to be forgiving" in action(strict.state, "undo").off


async def test_a_likely_slip_is_asked_about_once_unless_the_questions_are_off(room):
    ana, _ = await room.family()
    assert (bool(ana.presenter.doubt(Bid(50))), ana.presenter.doubt(Bid(8))) == (True, "")
    ana.presenter.store.remember(careful=False)
    assert ana.presenter.doubt(Bid(50)) == ""
    cy, di = await room.family("petshop", ("Cy", "Di"))
    assert "have bought nothing" in cy.presenter.doubt(Done())
    await di.play(Buy("hay"))
    assert di.presenter.doubt(Done()) == ""
    await cy.play(Done())
    cy.do("undo")
    await eventually(lambda: cy.state.decision)
    assert cy.presenter.doubt(Done()) == ""


async def test_a_latecomer_watches_and_gets_a_bots_seat_if_the_host_agrees(room):
    ana, bo = await room.family(bots=1)
    cy = await room.arrive("Cy", table=ana.state.table.table)
    await ana.hears("Cy is watching.")
    offer, other = status.open_questions(cy.state)[0].offers
    assert (offer.label, other.label) == ("Ask for Steady's seat", "Go to a second table")
    cy.presenter.perform(offer)
    await eventually(lambda: status.open_questions(bo.state))
    assert status.open_questions(bo.state)[0].offers == ()
    await agree(ana)
    await cy.hears("The seat is yours.")
    await ana.play(Bid(1))
    await bo.play(Bid(2))
    await cy.play(Bid(3))
    await ana.hears("Cy bids A$ 3.")


async def test_a_player_moves_to_another_device_and_the_old_one_is_told(room):
    ana, bo = await room.family()
    arriving = asyncio.create_task(room.arrive("Bo", table=ana.state.table.table))
    await agree(ana)
    phone = await arriving
    await eventually(lambda: phone.state.seat == 1 and phone.state.view and phone.state.view.seat)
    with pytest.raises(Refusal):
        await bo.task


async def test_someone_who_is_turned_down_goes_on_watching_and_may_ask_again(room):
    [ana] = await room.family(names=["Ana"], bots=1)
    cy = await room.arrive("Cy", table=ana.state.table.table)
    for answer in (1, 0):
        cy.do("ask_seat", 1)
        await eventually(lambda: status.open_questions(ana.state))
        ana.presenter.perform(status.open_questions(ana.state)[0].offers[answer])
        await eventually(lambda: not status.open_questions(ana.state) and not cy.presenter.busy)
        await eventually(lambda: not any(who.asked_by for who in cy.state.table.seats))
    await eventually(lambda: cy.state.seat == 1)


async def test_an_idle_player_is_nudged_and_covered_until_they_act(room):
    ana, bo = await room.family(first=1)
    assert [each.id for each in opened_by(ana.state, "menu")][:2] == ["stand_in Bo", "nudge Bo"]
    ana.do("nudge", 1)
    await bo.hears("Ana nudges you")
    ana.do("stand_in", 1)
    await ana.hears("Bo bids")
    await eventually(lambda: bo.state.covered)
    bo.presenter.perform(status.status(bo.state).offers[0])
    await ana.hears("Bo takes over from the bot.")


async def test_the_host_changes_the_clock_and_closes_for_the_night(room):
    ana, bo = await room.family()
    assert list(opened_by(bo.state, "clocks")) == []
    ana.do("clock", 300)
    await bo.hears("Clock: 300 s.")
    ana.do("adjourn")
    await bo.hears("Ana has closed for the night.")
    bo.presenter.perform(status.status(bo.state).offers[0])
    await ana.hears("Play goes on.")


@pytest.mark.parametrize(
    ("game", "ending", "told"),
    [("petshop", "finish", "This is the last round."), ("auction", "abandon", "abandoned")],
)
async def test_the_majority_ends_a_game_early(room, game, ending, told):
    ana, bo = await room.family(game)
    ana.do(ending)
    await agree(bo)
    await ana.hears(told)
    for person in (ana, bo) if game == "petshop" else ():
        person.do("auto")
    await eventually(lambda: ana.state.finished)
    assert (ana.state.view.round, bool(ana.state.view.result.winners)) == (1, game == "petshop")
