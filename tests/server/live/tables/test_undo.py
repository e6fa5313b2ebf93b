"""Undo, finish and abandon at a table."""

import pytest

from marketday_protocol import notices as n
from marketday_protocol import requests as r
from marketday_protocol.errors import Code
from marketday_protocol.games.auction import Bid, Pick
from marketday_protocol.games.petshop import Buy, Done, Rearrange, RoundStarted
from marketday_protocol.model import Abandon, ChangePlayer, Finish, Undo, Undone, Vote, VoteClosed
from marketday_server.engine.verify import verify
from marketday_server.live.tables import live_game
from tests.support.fake import arrive, fake_server, family, play_until
from tests.support.raw import eventually, person

FISH, BIRD = Buy("fish_food"), Buy("bird_food")


async def test_purchases_are_taken_back_one_by_one_while_others_go_on_buying(lobby):
    anna, bo, _ = family(lobby)
    before = anna.view
    for player, move in [(anna, FISH), (bo, BIRD), (anna, BIRD), (anna, Done()), (bo, FISH)]:
        assert player.play(move) is None
    others_prompt, bought = bo.prompt, bo.view.shops[1]
    for _ in range(3):
        assert anna.polls.undo[0] == "free"
        assert anna.play(Undo()) is None
        assert bo.events[-1] == Undone(0, 1)
    assert (anna.view.money[0], anna.view.shops[0]) == (before.money[0], before.shops[0])
    assert (bo.prompt, bo.view.shops[1]) == (others_prompt, bought)
    assert (anna.polls.undo[0], anna.play(Undo())) == ("no_move", Code.NO_UNDO)


async def test_a_face_down_pick_is_taken_back_unseen(lobby):
    anna, bo, _ = people = family(lobby, "auction")
    play_until(people, lambda view: view.stage == "selling")
    anna.play(Pick(anna.view.hand(0)[0]))
    bo.play(Pick(bo.view.hand(1)[0]))
    assert anna.play(Undo()) is None
    assert (anna.view.pick, bo.view.pick) == (None, bo.view.hand(1)[0])
    assert bo.heard(n.Update)[-1].changes == ((3, [0, 2]),)


async def test_no_undo_crosses_a_drawn_customer(lobby):
    anna, *_ = people = family(lobby)
    play_until(people, lambda view: view.stage == "customers")
    assert anna.polls.undo == ("card_shown",) * 3
    assert anna.play(Undo()) == Code.NO_UNDO


async def test_once_the_next_player_has_moved_it_takes_the_majority(lobby):
    anna, bo, cy = family(lobby, "auction")
    anna.play(Bid(50))
    bo.play(Bid(2))
    stale = cy.prompt
    assert anna.polls.undo == ("vote", "free", "no_move")
    assert anna.play(Undo()) is None
    assert (anna.view.bids, [poll.rule for poll in cy.polls.open]) == ((50, 2, 0), ["undo"])
    assert cy.play(Vote("undo", True)) is None
    assert bo.events[-2:] == [VoteClosed("undo", "carried"), Undone(0, 2)]
    assert (bo.view.bids, bo.polls.open, anna.prompt.id) == ((0, 0, 0), (), 2)
    anna.play(Bid(5))
    bo.play(Bid(2))
    assert cy.ask(r.Play(Bid(1), stale.id)) == Code.STALE_PROMPT
    assert cy.prompt.id == stale.id + 1


@pytest.mark.parametrize("objector", [0, 1])
async def test_a_poll_that_is_refused_or_withdrawn_can_be_asked_for_again(lobby, objector):
    anna, bo = people = family(lobby, "auction", ("Anna", "Bo"), bots=1)
    anna.play(Bid(50))
    bo.play(Bid(2))
    anna.ask(r.Pause())
    anna.play(Undo())
    people[objector].play(Vote("undo", False))
    assert anna.events[-1] == VoteClosed("undo", "rejected")
    assert anna.play(Undo()) is None


async def test_bots_and_the_clock_wait_for_a_poll_on_an_undo_but_not_for_ever(lobby, monkeypatch):
    monkeypatch.setattr(live_game, "_UNDO_HOLD", 0.01)
    anna, bo = family(lobby, "auction", ("Anna", "Bo"), bots=1, clock=600)
    anna.play(Bid(50))
    bo.play(Bid(2))
    anna.play(Undo())
    assert len(lobby.resources.timers.pending) == 1
    await eventually(lambda: anna.view.bids[2])


async def test_one_person_among_bots_decides_alone(lobby):
    [anna] = family(lobby, "auction", ("Anna",), bots=2)
    anna.play(Bid(1))
    await eventually(lambda: anna.prompt)
    assert anna.polls.undo[0] == "free"
    anna.play(Undo())
    assert (anna.events[-1], anna.view.bids) == (Undone(0, 3), (0, 0, 0))
    anna.play(Abandon())
    assert anna.view.result.winners == ()
    verify(anna.record())


async def test_a_forced_move_goes_back_with_the_move_before_it(lobby):
    anna, *_ = family(lobby)
    anna.ask(r.Auto("forced"))
    while len(anna.prompt.legal) > 1:
        anna.play(anna.prompt.legal[0])
    await eventually(lambda: not anna.prompt)
    anna.play(Undo())
    assert anna.events[-1] == Undone(0, 2)


async def test_moving_a_tile_that_then_goes_back_is_forgotten(lobby):
    anna, *_ = family(lobby)
    shop = anna.view.shops[0]
    for move in (FISH, Rearrange(2, 7), Rearrange(0, 1), Undo()):
        assert anna.play(move) is None
    assert anna.view.shops[0] == shop[::-1]


async def test_an_undo_and_an_open_poll_survive_a_restart(tmp_path):
    with fake_server(tmp_path) as lobby:
        anna, bo, _ = family(lobby, "auction")
        for player, move in [(anna, Bid(9)), (anna, Undo()), (anna, Bid(8)), (bo, Bid(2))]:
            player.play(move)
        anna.play(Undo())
        seen = bo.view, bo.events, bo.polls
    with fake_server(tmp_path) as lobby:
        bo = bo.reconnected(lobby)
        assert (bo.view, bo.events, bo.polls) == seen
        bo.play(Vote("undo", True))
        assert anna.reconnected(lobby).prompt.id == 3


async def test_a_finished_pet_shop_goes_to_the_most_in_money_and_tiles(lobby):
    anna, bo, _ = people = family(lobby)
    anna.play(FISH)
    anna.play(Finish())
    assert not anna.view.last_round
    bo.play(Finish())
    anna.play(Undo())
    assert anna.view.last_round
    play_until(people, lambda view: view.result)
    worth = [anna.view.worth(seat) for seat in range(3)]
    assert [worth[seat] for seat in anna.view.result.winners] == [max(worth)] * worth.count(
        max(worth)
    )
    assert [event.round for event in anna.events if isinstance(event, RoundStarted)] == [1]
    verify(anna.record())


async def test_the_auction_can_be_abandoned_but_not_finished(lobby):
    anna, bo, _ = family(lobby, "auction")
    assert (anna.table.off, anna.play(Finish())) == ({"finish": "game"}, Code.SWITCHED_OFF)
    anna.play(Abandon())
    bo.play(Vote("abandon", True))
    assert (anna.table.phase, anna.view.result.winners, anna.table.games) == ("over", (), 0)


@pytest.mark.parametrize(
    ("request_", "reason"),
    [
        (r.Open(person(), "petshop", 2, {"forgiving": False}, ("steady",)), "option"),
        (r.Open(r.Player("Bot"), "petshop", 2, {}, ("steady",)), "option"),
        (r.QuickMatch(person(), "petshop", 2, {"forgiving": True}, ("steady",)), "quick_match"),
    ],
)
async def test_the_rulings_hold_only_at_a_table_that_a_person_opened(lobby, request_, reason):
    anna = arrive(lobby, request_)
    anna.play(FISH)
    for move in (Undo(), Finish(), Abandon()):
        assert (anna.table.off[move.tag.name], anna.play(move)) == (reason, Code.SWITCHED_OFF)
    assert anna.polls is None


async def test_no_client_can_put_another_name_on_its_seat(lobby):
    anna, *_ = family(lobby)
    assert anna.play(ChangePlayer("Bo")) == Code.ILLEGAL_MOVE


async def test_an_abandoned_game_asks_nobody_to_move(lobby):
    anna, bo = family(lobby, "auction", ("Anna", "Bo"))
    for player in (anna, bo):
        player.play(Abandon())
    assert anna.reconnected(lobby).prompt is None
