"""What the room's host can do, and nobody else."""

import pytest

from marketday_protocol import requests as r
from marketday_protocol import room
from marketday_protocol import tournaments as t
from marketday_protocol.errors import Code
from marketday_protocol.model import PlayerChanged
from marketday_server.engine.verify import verify
from tests.support.journals import query
from tests.support.room import HOUR, INVITATION


def away_for_an_hour(house):
    house.restart()
    house.wait(HOUR)
    assert not house.lobby.tables


def tournament_with(house, *names):
    organiser = house.connect()
    organiser.ask(t.Organise("the organiser's token", "auction", 2, 1))
    [tournament] = house.room.directory.loaded.values()
    for tab in map(house.come, names):
        assert tab.ask(t.Enter(tab.player(), tournament.stored.code)) is None
    return tournament


def test_only_the_link_makes_a_host_and_its_device_stays_one(house):
    [anna] = house.family("Anna")
    assert anna.ask(room.BecomeHost("a guess")) == Code.BAD_TOKEN
    assert house.connect().ask(room.BecomeHost(INVITATION)) == Code.BAD_TOKEN
    asked = (room.RenamePerson("Anna", "X"), room.RemovePerson("Anna"), room.EndPlace(anna.code))
    assert {anna.ask(request) for request in asked} == {Code.NOT_HOST}
    device = house.host().device
    house.restart()
    assert house.connect(device).room.is_host


def test_a_player_who_becomes_the_rooms_host_may_do_what_the_tables_may(house):
    _, bo = house.family("Anna", "Bo")
    assert bo.rights["start"] == "not_host"
    bo.ask(room.BecomeHost(INVITATION))
    assert (bo.rights["start"], bo.ask(r.Start())) == ("", None)


def test_a_new_name_reaches_the_game_its_record_and_the_persons_device(house):
    people = anna, bo = house.family("Anna", "Rude", start=True)
    assert house.host().ask(room.RenamePerson("rude", "Bo")) is None
    assert (bo.name, anna.names, anna.events[-1]) == ("Bo", ["Anna", "Bo"], PlayerChanged(1, "Bo"))
    house.play_until(people, lambda view: view.result)
    verify(record := house.lobby.by_code(anna.code).last.referee.record())
    house.restart()
    assert (record.names, house.come("Rude").name) == (("Anna", "Bo"), "Bo")


def test_a_new_name_reaches_a_table_that_has_left_memory(house):
    anna, _ = house.family("Anna", "Rude", start=True)
    away_for_an_hour(house)
    host = house.host()
    host.ask(room.RenamePerson("Rude", "Bo"))
    assert host.places[anna.code].names == ("Anna", "Bo")


def test_a_new_name_reaches_the_scoreboard_of_a_table_that_the_person_has_left(house):
    people = anna, rude = house.family("Anna", "Rude", start=True)
    house.play_until(people, lambda view: view.result)
    rude.ask(r.Leave())
    host = house.host()
    host.ask(room.RenamePerson("Rude", "Bo"))
    assert [score.name for score in anna.table.scores] == ["Anna", "Bo"]
    host.ask(room.RemovePerson("Bo"))
    assert [score.name for score in anna.table.scores] == ["Anna"]


@pytest.mark.parametrize(
    ("name", "to", "code"),
    [("Bo", "ANNA", Code.NAME_TAKEN), ("Bo", " ", Code.BAD_NAME), ("Cy", "Dea", Code.BAD_NAME)],
)
def test_a_name_that_will_not_do_is_refused(house, name, to, code):
    anna, _ = house.family("Anna", "Bo")
    assert house.host().ask(room.RenamePerson(name, to)) == code
    assert anna.names == ["Anna", "Bo"]


def test_a_bot_takes_the_seat_of_someone_who_is_removed(house):
    anna, bo = house.family("Anna", "Bo", start=True)
    ticket, host = r.Resume(bo.seated.id, bo.seated.token), house.host()
    assert host.ask(room.RemovePerson("Bo")) is None
    assert (bo.refusals, anna.table.seats[1].absence) == ([Code.REMOVED], "left")
    assert [person.name for person in host.room.people] == ["Anna"]
    house.restart()
    assert house.come("Bo").ask(ticket) == Code.BAD_TOKEN


def test_someone_who_is_removed_leaves_a_lobby_and_its_scoreboard(house):
    people = anna, *_ = house.family("Anna", "Bo", "Cy", start=True)
    house.play_until(people, lambda view: view.result)
    house.host().ask(room.RemovePerson("Bo"))
    assert [score.name for score in anna.table.scores] == ["Anna", "Cy"]


def test_a_tournaments_entrants_are_renamed_and_removed(house):
    tournament, host = tournament_with(house, "Anna", "Rude", "Cy"), house.host()
    host.ask(room.RenamePerson("Rude", "Bo"))
    host.ask(room.RemovePerson("Anna"))
    assert [entrant.name for entrant in tournament.stored.entrants] == ["Bo", "Cy"]
    assert host.ask(room.EndPlace(tournament.stored.code.lower())) is None
    assert (tournament.stored.phase, host.places[tournament.stored.code].over) == ("over", True)


def test_an_entrant_who_is_renamed_in_a_game_keeps_the_seat(house):
    host, tabs = house.host(), [house.come("Anna"), house.come("Rude")]
    host.ask(t.Organise("the organiser's token", "auction", 2, 1, minutes=5))
    [tournament] = house.room.directory.loaded.values()
    for tab in tabs:
        tab.ask(t.Enter(tab.player(), tournament.stored.code))
    host.ask(t.ControlTournament("start"))
    house.wait(1)
    seat = tabs[1].seated.seat
    host.ask(room.RenamePerson("Rude", "Bo"))
    assert (tabs[1].seated.seat, tabs[0].names[seat]) == (seat, "Bo")


@pytest.mark.parametrize("in_memory", [True, False])
def test_a_table_that_is_ended_stays_so(house, in_memory):
    anna, _ = house.family("Anna", "Bo", start=True)
    code = anna.code
    if not in_memory:
        away_for_an_hour(house)
    host = house.host()
    assert (host.ask(room.EndPlace(code)), host.room.places) == (None, ())
    assert anna.refusals == [Code.UNKNOWN_TABLE] * in_memory
    house.restart()
    again = house.come("Anna")
    assert (again.room.places, again.join(code)) == ((), Code.UNKNOWN_TABLE)
    assert house.host().ask(room.EndPlace(code)) == Code.UNKNOWN_TABLE


def test_the_host_cannot_start_a_table_that_everyone_has_left(house):
    people = house.family("Anna", "Bo", start=True)
    house.play_until(people, lambda view: view.result)
    (host := house.host()).ask(r.Watch("Host", people[0].code))
    for tab in people:
        assert host.rights["start"] == ""
        tab.ask(r.Leave())
    assert (host.rights["start"], host.ask(r.Start())) == ("nobody", Code.NOT_SEATED)


def test_the_bots_at_a_table_that_is_ended_stop_playing(house):
    anna = house.come("Anna")
    anna.ask(r.Open(anna.player(), "auction", 2, {"first": 1, "pace": 10}, ("steady",)))
    assert house.host().ask(room.EndPlace(anna.code)) is None
    house.wait(60)
    assert query(house.folder / "server.db", "SELECT count(*) FROM moves") == [(0,)]
