"""Seats that change hands, players who are idle, and closing for the night."""

import pytest

from marketday_protocol import notices as n
from marketday_protocol import requests as r
from marketday_protocol.errors import Code
from marketday_protocol.games.auction import Bid
from marketday_protocol.games.petshop import Buy
from marketday_protocol.model import Abandon, PlayerChanged, Undo, Undone
from marketday_server.engine.verify import verify
from tests.support.fake import Fake, arrive, fake_server, family, play_until
from tests.support.raw import eventually, person


def asks(lobby, host, name, seat, **fields):
    return arrive(lobby, r.AskSeat(person(name, **fields), host.code, seat))


async def test_a_latecomer_takes_a_bots_seat_and_the_record_credits_her(tmp_path):
    with fake_server(tmp_path) as lobby:
        [anna] = family(lobby, "auction", ("Anna",), bots=1)
        anna.play(Bid(3))
        await eventually(lambda: anna.view.bids[1] or anna.view.round > 1)
        dea = asks(lobby, anna, "Dea", 1)
        assert (dea.seat, anna.table.seats[1].asked_by) == (None, "Dea")
        assert anna.table.watching == ("Dea",)
        assert anna.ask(r.AnswerSeat(1, "Dea", True)) is None
        assert (dea.seat, dea.view.people, anna.events[-1]) == (1, (0, 1), PlayerChanged(1, "Dea"))
    with fake_server(tmp_path) as lobby:
        people = [anna.reconnected(lobby), dea.reconnected(lobby)]
        assert people[1].terms == anna.terms
        play_until(people, lambda view: view.result)
        record = people[0].record()
    verify(record)
    assert (record.terms.seats, record.names) == (("Anna", "Steady"), ("Anna", "Dea"))
    assert 0 == record.bot_share(0) < record.bot_share(1) < 0.25


async def test_a_player_moves_to_another_device_and_the_old_token_stops_working(lobby):
    anna, bo, _ = family(lobby)
    phone = asks(lobby, anna, "bo", 1)
    anna.ask(r.AnswerSeat(1, "bo", True))
    assert (phone.prompt, phone.table.seats[1].name, phone.events) == (bo.prompt, "Bo", anna.events)
    assert bo.notices[-1].code == Code.REMOVED
    assert bo.ask(r.Resume(bo.seated.id, bo.seated.token)) == Code.BAD_TOKEN


async def test_someone_who_left_comes_back_without_a_token(lobby):
    anna, bo, _ = family(lobby)
    bo.ask(r.Leave())
    assert anna.table.seats[1].absence == "left"
    asks(lobby, anna, "Bo", 1)
    anna.ask(r.AnswerSeat(1, "Bo", True))
    assert (anna.table.seats[1].absence, anna.view.people) == (None, (0, 1, 2))


async def test_only_the_host_gives_a_seat_and_only_to_the_one_who_was_seen_to_ask(lobby):
    anna, bo, cy = family(lobby)
    assert Fake(lobby).ask(r.AskSeat(person("Dea"), anna.code, 2)) == Code.NOT_ABSENT
    cy.close()
    dea = asks(lobby, anna, "Dea", 2)
    assert Fake(lobby).ask(r.AskSeat(person("Eli"), anna.code, 2)) == Code.NOT_ABSENT
    assert bo.ask(r.AnswerSeat(2, "Dea", True)) == Code.NOT_HOST
    assert anna.ask(r.AnswerSeat(2, "Eli", True)) == Code.NOT_SEATED
    assert anna.ask(r.AnswerSeat(2, "Dea", False)) is None
    assert [refused.code for refused in dea.heard(n.Refused)] == [Code.DECLINED]
    dea = asks(lobby, anna, "Dea", 2)
    cy.reconnected(lobby)  # That ends the request too.
    assert anna.ask(r.AnswerSeat(2, "Dea", True)) == Code.NOT_SEATED
    assert [refused.code for refused in dea.heard(n.Refused)] == [Code.DECLINED]
    assert (dea.seat, anna.table.seats[2].asked_by) == (None, None)


async def test_asking_for_a_seat_is_safe_to_repeat_before_and_after_the_answer(lobby):
    anna, _ = family(lobby, names=("Anna", "Bo"), bots=1)
    for _ in range(2):
        asks(lobby, anna, "Dea", 2, token="t" * 16)
    anna.ask(r.AnswerSeat(2, "Dea", True))
    assert asks(lobby, anna, "Dea", 2, token="t" * 16).seat == 2


async def test_whoever_takes_the_hosts_seat_does_not_become_host(lobby):
    anna, bo, _ = family(lobby)
    anna.close()
    asks(lobby, bo, "Dea", 0)
    bo.ask(r.AnswerSeat(0, "Dea", True))
    assert bo.table.host == 1


async def test_anyone_can_nudge_a_player_who_is_awaited_but_not_pester(lobby):
    anna, bo, _ = family(lobby, "auction")
    assert bo.ask(r.Nudge(2)) == Code.NOT_ABSENT
    assert arrive(lobby, r.Watch("Wim", anna.code)).ask(r.Nudge(0)) is None
    assert bo.ask(r.Nudge(0)) is None
    assert anna.heard(n.Nudged) == [n.Nudged("Wim", 0)]


async def test_a_bot_covers_an_idle_player_until_that_player_acts(lobby):
    anna, bo, cy = family(lobby, "auction")
    anna.play(Bid(3))
    assert cy.ask(r.StandInForIdle(1)) == Code.NOT_HOST
    assert anna.ask(r.StandInForIdle(1)) is None
    await eventually(lambda: cy.prompt)
    bo.ask(r.Idempotent("only a receipt"))
    assert (anna.table.seats[1].absence, anna.table.seats[1].connected) == ("idle", True)
    assert bo.play(Undo()) is None
    assert (anna.table.seats[1].stand_in, anna.events[-1]) == (False, Undone(1, 1))


async def test_the_host_starts_and_stops_the_clock_in_mid_game(lobby):
    anna, bo, _ = family(lobby, "auction")
    assert (bo.ask(r.SetClock(30)), anna.ask(r.SetClock(-1))) == (Code.NOT_HOST, Code.BAD_OPTION)
    anna.ask(r.SetClock(30))
    assert (bo.table.options["clock"], bo.heard(n.Countdown)[-1].seconds) == (30, (30, None, None))
    anna.ask(r.SetClock(0))
    assert bo.heard(n.Countdown)[-1].seconds == (None,) * 3
    assert not lobby.resources.timers.pending


async def test_a_close_for_the_night_lasts_until_any_player_ends_it(tmp_path):
    with fake_server(tmp_path) as lobby:
        anna, bo, cy = family(lobby)
        assert bo.ask(r.Adjourn()) == Code.NOT_HOST
        anna.ask(r.Adjourn())
        assert (bo.table.adjourned, bo.table.paused_by) == (True, "Anna")
        lobby.announce_stop()
        assert bo.notices[-1] == n.Stopping()
    with fake_server(tmp_path) as lobby:
        cy.reconnected(lobby).ask(r.Leave())
        bo = bo.reconnected(lobby)
        assert (bo.table.adjourned, bo.table.paused_by) == (True, "Anna")
        assert arrive(lobby, r.Watch("Wim", bo.code)).ask(r.Pause(False)) == Code.NOT_SEATED
        assert bo.play(Buy("fish_food")) == Code.PAUSED
        assert bo.ask(r.Pause(False)) is None
        assert (bo.table.adjourned, bo.table.paused_by) == (False, None)


async def test_the_record_marks_each_move_that_was_made_for_a_player(lobby):
    names = ("Auto", "Forced", "Left", "Slow")
    auto, forced, left, _ = family(lobby, "auction", names, bots=1, clock=0.001)
    auto.ask(r.Auto())
    forced.ask(r.Auto("forced"))
    left.ask(r.Leave())
    await eventually(lambda: auto.view.result)
    record, marks = auto.record(), [set() for _ in range(5)]
    for turn in record.turns():
        if turn.move.prompted:
            marks[turn.seat].add("clock" if turn.timed_out else turn.by)
    assert marks == [{"auto"}, {"forced", "clock"}, {"stand_in"}, {"clock"}, {None}]
    assert [record.bot_share(seat) for seat in (0, 2, 3, 4)] == [1, 1, 1, 0]
    verify(record)


async def test_a_chat_line_or_a_move_that_is_sent_again_arrives_once(tmp_path):
    with fake_server(tmp_path) as lobby:
        anna, bo, _ = family(lobby)
        anna.play(Buy("fish_food"))
        anna.play(Buy("bird_food"))
        for _ in range(2):
            anna = anna.reconnected(lobby)
            anna.ask(r.Idempotent("a", text="Oops"))
            anna.ask(r.Idempotent("b", move=Undo()))
            assert anna.heard(n.Receipt) == [n.Receipt("a"), n.Receipt("b")]
        assert (len(bo.heard(n.Said)), bo.view.bought[0]) == (1, 1)
    with fake_server(tmp_path) as lobby:
        anna = anna.reconnected(lobby)
        assert (anna.ask(r.Idempotent("b", move=Undo())), anna.view.bought[0]) == (None, 1)
        assert anna.ask(r.Idempotent("c", "Both", Abandon())) == Code.MALFORMED
        assert anna.notices[-1] == n.Receipt("c")


@pytest.mark.parametrize("name", ["\u200d\u3164", "\u2800", "\ufe0f\u0301", "\U000e0041 \u115f"])
async def test_a_name_with_nothing_to_see_is_refused(lobby, name):
    assert Fake(lobby).ask(r.Open(person(name), "auction", 2)) == Code.BAD_NAME


async def test_a_name_that_only_looks_like_anothers_gets_a_number(lobby):
    anna, *_ = family(lobby, names=("Anna", "An\u200dna", "👩\u200d🌾"), start=False)
    assert [seat.name for seat in anna.table.seats] == ["Anna", "An\u200dna 2", "👩\u200d🌾"]


async def test_the_first_to_sit_at_a_quick_match_cannot_change_it_or_remove_others(lobby):
    anna, _ = (arrive(lobby, r.QuickMatch(person(), "auction", 3)) for _ in range(2))
    for request in (r.Configure("petshop", 3), r.Remove(1)):
        assert anna.ask(request) == Code.SWITCHED_OFF


async def test_one_address_cannot_use_up_the_tables(tmp_path):
    request = r.Open(person(), "auction", 2)
    with fake_server(tmp_path, tables_per_address=1) as lobby:
        first = arrive(lobby, request)
        assert Fake(lobby).ask(request) == Code.LIMIT
        arrive(lobby, request, address="10.0.0.2")
        first.ask(r.Leave())
        arrive(lobby, request)
