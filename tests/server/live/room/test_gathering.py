"""The main button, the lobby between two games, and the room's lists."""

import pytest

from marketday_protocol import requests as r
from marketday_protocol import tournaments as t
from marketday_protocol.errors import Code
from marketday_protocol.model import Abandon
from marketday_server.live.room import room as server_room
from marketday_server.live.tables import lobby
from tests.support.room import DAY, HOUR


def gathered(house, name, game="auction", **details):
    tab = house.come(name)
    assert tab.ask(tab.gathering(game, **details)) is None
    return tab


def played(house, *names):
    people = house.family(*names, start=True)
    house.play_until(people, lambda view: view.result)
    assert people[0].wins
    return people


def test_three_who_press_at_once_sit_at_one_table(house):
    tabs = [house.come(name) for name in ("Anna", "Bo", "Cy")]
    for tab, game in zip(tabs, ("auction", "petshop", "auction"), strict=True):
        tab.send(tab.gathering(game))
    house.wait()
    assert [tab.names for tab in tabs] == [["Anna", "Bo", "Cy"]] * 3
    assert len(house.lobby.tables) == 1


def test_a_table_grows_and_shrinks_and_house_bots_give_way_last(house):
    anna = gathered(house, "Anna", "petshop")
    assert (anna.ask(r.AddBot()), anna.names) == (None, ["Anna", "Steady"])
    bo, *_ = house.family("Bo", "Cy")
    assert anna.names == ["Anna", "Steady", "Bo", "Cy"]
    gathered(house, "Dea")
    assert anna.names == ["Anna", "Dea", "Bo", "Cy"]
    bo.ask(r.Leave())
    assert anna.names == ["Anna", "Dea", "Cy"]


def test_at_a_full_table_the_next_watches_and_can_sit_or_open_a_second(house):
    anna, bo, *_ = (gathered(house, name, "petshop") for name in ("Anna", "Bo", "Cy", "Dea"))
    eli, fay, gus = house.family("Eli", "Fay", "Gus")
    assert (eli.code, eli.seat, eli.rights["join"]) == (anna.code, None, "full")
    bo.ask(r.Leave())
    assert anna.table.not_ready == ("Eli", "Fay", "Gus")
    assert (eli.rights["join"], eli.join(eli.code), eli.seat) == ("", None, 3)
    for tab in (fay, gus):
        assert (tab.rights["gather"], tab.ask(tab.gathering(needs_seat=True))) == ("", None)
    assert (fay.code != anna.code, fay.names) == (True, ["Fay", "Gus"])


@pytest.mark.parametrize("kind", [r.Open, r.QuickMatch])
def test_a_game_against_bots_is_only_its_players(house, kind):
    anna = house.come("Anna")
    anna.ask(kind(anna.player(), "auction", 2, {}, ("steady",)))
    bo = house.come("Bo")
    assert (bo.room.places, bo.room.destination, bo.room.featured) == ((), None, None)
    assert anna.places[anna.code].mine == ("Anna",)
    assert (bo.ask(bo.gathering()), bo.names) == (None, ["Bo", None])
    assert anna.room.destination == bo.code


def test_a_tournament_leads_the_room_only_while_its_organiser_is_there(house):
    organiser, [anna] = house.connect(), house.family("Anna")
    organiser.ask(t.Organise("the organiser's token", "auction", 2, 1))
    tv = house.connect("the TV")
    assert t.is_tournament_code(tv.room.destination)
    assert tv.room.featured == tv.room.destination
    organiser.close()
    assert (list(tv.places), tv.room.destination, tv.room.featured) == (
        [anna.code],
        *[anna.code] * 2,
    )


def test_whoever_moves_over_leaves_no_empty_table_to_catch_the_next(house):
    anna, bo = house.come("Anna"), house.come("Bo")
    for tab in (anna, bo):
        tab.ask(tab.opening(3))
    bo.close()
    (bo := house.come("Bo")).join(anna.code)
    assert list(bo.places) == [anna.code]


def test_asking_for_a_seat_on_two_devices_does_not_get_two(house):
    anna, bo, cy = house.family("Anna", "Bo", "Cy", start=True)
    bo.close()
    cy.close()
    phones = [house.come("Dea"), house.come("Dea")]
    for seat, phone in enumerate(phones, 1):
        assert phone.ask(r.AskSeat(phone.player(), anna.code, seat)) is None
    assert anna.ask(r.AnswerSeat(1, "Dea", True)) is None
    assert anna.ask(r.AnswerSeat(2, "Dea", True)) == Code.NOT_SEATED
    assert (anna.names, phones[1].refusals) == (["Anna", "Dea", "Cy"], [Code.DECLINED])


# Between games


def test_ready_marks_fill_up_and_the_next_game_starts_under_the_same_code(house):
    anna, bo, cy = people = played(house, "Anna", "Bo", "Cy")
    code, wins = anna.code, anna.wins
    bo.rematch()
    assert [score.ready for score in cy.table.scores] == [False, True, False]
    assert (bo.table.not_ready, bo.table.phase, cy.table.phase) == (
        ("Anna", "Cy"),
        "waiting",
        "over",
    )
    assert bo.ask(r.GetRecord()) is None
    anna.rematch()
    cy.rematch()
    assert [(tab.code, tab.table.phase, tab.wins) for tab in people] == [
        (code, "playing", wins)
    ] * 3


def test_start_deals_in_whoever_reads_the_review_and_a_bot_plays_for_the_absent(house):
    anna, bo, cy = played(house, "Anna", "Bo", "Cy")
    cy.close()
    anna.rematch()
    assert (anna.table.not_ready, anna.ask(r.Start())) == (("Bo", "Cy"), None)
    assert (bo.table.phase, bo.seat, bo.view.seat, bo.view.result) == ("playing", 1, 1, None)
    assert [seat.absence for seat in anna.table.seats] == [None, None, "disconnected"]
    cy = gathered(house, "Cy")
    assert (cy.seat, anna.view.people) == (2, (0, 1, 2))


def test_a_newcomer_holds_the_next_game_for_its_host(house):
    people = played(house, "Anna", "Bo")
    cy = gathered(house, "Cy")
    for tab in people:
        tab.rematch()
    assert (cy.names, cy.table.phase) == (["Anna", "Bo", "Cy"], "waiting")


def test_wins_wait_for_whoever_leaves_and_joins_again_by_the_link(house):
    people = played(house, "Anna", "Bo", "Cy")
    code, wins = people[0].code, people[0].wins
    winner = next(tab for tab in people if tab.name in wins)
    winner.ask(r.Leave())
    house.restart()
    again = house.come(winner.name)
    assert (again.join(code), again.wins) == (None, wins)
    assert again.table.seats[again.seat].wins == 1


def test_someone_whose_seat_has_gone_is_offered_another_table(house):
    anna, bo, cy = house.family("Anna", "Bo", "Cy", start=True)
    ticket = r.Resume(cy.seated.id, cy.seated.token)
    cy.ask(r.Leave())
    for tab in (anna, bo):
        tab.play(Abandon())
    for tab in (anna, bo):
        tab.rematch()
    assert (cy.ask(ticket), cy.table.phase, cy.rights["rematch"]) == (None, "over", "started")
    assert (cy.rights["gather"], cy.ask(cy.gathering(needs_seat=True)), cy.seat) == ("", None, 0)


# What is stored


@pytest.mark.parametrize("by", ["code", "name"])
@pytest.mark.parametrize("restart", [False, True])
def test_a_lobby_that_has_left_memory_is_found_with_its_scoreboard(house, by, restart):
    anna, bo = played(house, "Anna", "Bo")
    anna.rematch()
    anna.close()
    bo.close()
    house.wait(HOUR)
    if restart:
        house.restart()
    phone = house.connect("a new phone")
    assert (house.lobby.tables, phone.room.places) == ({}, ())
    assert [(each.name, each.places) for each in phone.room.people] == [
        ("Anna", (anna.code,)),
        ("Bo", (anna.code,)),
    ]
    phone.introduce("bo", "same")
    assert (phone.join(anna.code.lower()) if by == "code" else phone.ask(phone.gathering())) is None
    assert (phone.code, phone.seat, phone.wins) == (anna.code, 1, anna.wins)


def test_a_result_drops_off_the_lists_by_the_next_day_and_keeps_its_code(house):
    anna, _ = played(house, "Anna", "Bo")
    house.restart()
    house.wait(DAY)
    again = house.come("Anna")
    assert (again.room.places, again.room.people, again.room.destination) == ((), (), None)
    assert (again.join(anna.code), again.wins) == (None, anna.wins)


def test_an_unfinished_game_is_listed_for_a_month_and_to_its_players_for_ever(house):
    anna, _ = house.family("Anna", "Bo", start=True)
    house.restart()
    house.wait(29 * DAY)
    assert [person.name for person in house.connect("a stranger's").room.people] == ["Anna", "Bo"]
    house.wait(2 * DAY)
    stranger, again = house.connect("a stranger's"), house.come("Anna")
    assert (stranger.room.places, stranger.room.people) == ((), ())
    assert (list(again.places), again.room.destination) == ([anna.code], None)


def test_a_long_list_is_cut_short_except_for_ones_own_places_and_for_the_host(house, monkeypatch):
    monkeypatch.setattr(server_room, "_MOST_LISTED", 2)
    tabs = [house.come(name) for name in ("Anna", "Bo", "Cy", "Dea")]
    for tab in tabs:
        tab.ask(tab.opening())
        house.wait(60)
    anna, _, cy, dea = (tab.code for tab in tabs)
    assert (set(tabs[0].places), len(house.host().places)) == ({anna, cy, dea}, 4)


def test_a_stored_table_keeps_its_code_from_new_ones_only_if_it_has_people(house, monkeypatch):
    monkeypatch.setattr(lobby, "random_codes", lambda: iter(["CCCC", "FFFF", "HHHH"]))
    house.family("Anna", "Bo", start=True)
    for restarts in (1, 2):
        house.restart()
        house.wait(HOUR)
        if restarts == 2:
            house.restart()
        bot = house.connect()
        bot.ask(r.Open(r.Player("Robo"), "auction", 2, {}, ("steady",)))
        assert bot.code == "FFFF"
    again = house.come("Bo")
    assert (again.join("CCCC"), again.seat) == (None, 1)
