"""Coming back on a device that holds no token, and two people who have one name."""

import pytest

from marketday_protocol import requests as r
from marketday_protocol import room
from marketday_protocol import tournaments as t
from marketday_protocol.errors import Code
from marketday_protocol.games.auction import Pick
from tests.support.journals import query
from tests.support.room import DAY


@pytest.fixture
def picked(house):
    """Anna, Bo and Cy in a game, in which Anna's pick lies face down."""
    people = house.family("Anna", "Bo", "Cy", start=True)
    house.play_until(people, lambda view: view.stage == "selling")
    assert people[0].play(people[0].prompt.moves()[0]) is None
    assert people[0].view.pick
    return people


def new_phone(house, name="Anna", device="a new phone"):
    return house.come(name, device, "same")


def test_her_own_device_needs_nobody_and_shows_her_pick(house, picked):
    house.restart()
    again = house.come("  ÁNNA ", "Anna's phone")
    assert (again.name, again.join(picked[0].code)) == ("Anna", None)
    assert (again.view.pick, again.table.seats[0].returned) == (picked[0].view.pick, None)


def test_her_own_device_vouches_for_another_which_then_shows_her_pick(house, picked):
    anna, pick = picked[0], picked[0].view.pick
    phone = new_phone(house)
    assert (phone.name, phone.awaiting.people) == ("", ("Anna", "Bo", "Cy"))
    anna.vouch()
    assert [tab.vouch_requests for tab in picked] == [(), (), ()]
    assert (phone.join(anna.code), phone.seat, phone.view.pick) == (None, 0, pick)
    assert anna.refusals == [Code.REPLACED]


@pytest.mark.parametrize("voucher", ["Bo", "the host", "nobody"])
def test_anyone_else_gets_her_the_seat_and_not_the_pick(house, picked, voucher):
    anna, bo, _ = picked
    code, referee = anna.code, house.lobby.by_code(anna.code).game.referee
    for tab in picked if voucher == "nobody" else [anna]:
        tab.close()
    host = voucher == "the host" and house.host()
    phone = new_phone(house)
    if voucher != "nobody":
        (host or bo).vouch()
    assert (phone.join(code), phone.seat, phone.view.pick) == (None, 0, None)
    assert phone.table.seats[0].returned == ("unvouched" if voucher == "nobody" else None)
    last_prompt = next(n for n in range(99, 0, -1) if referee.answer_to(0, n))
    guesses = {phone.ask(r.Play(Pick(product), last_prompt)) for product in anna.view.hand(0)}
    assert guesses == {Code.STALE_PROMPT}
    assert house.connect().ask(r.Resume(phone.seated.id, phone.seated.token)) == Code.BAD_TOKEN


def test_a_new_device_sees_the_picks_that_it_makes_itself(house, picked):
    anna, bo, cy = picked
    anna.close()
    phone = new_phone(house)
    bo.vouch()
    phone.join(bo.code)
    house.play_until([phone, bo, cy], lambda view: 0 in view.to_move)
    move = phone.prompt.moves()[0]
    assert (phone.play(move), phone.view.pick) == (None, move.product)


def test_someone_at_another_table_or_a_watcher_cannot_vouch(house, picked):
    picked[0].close()
    dea, eli = house.come("Dea"), house.come("Eli")
    dea.ask(dea.opening())
    eli.ask(r.Watch("Eli", picked[1].code))
    phone = new_phone(house)
    assert (dea.vouch_requests, eli.vouch_requests) == ((), ())
    eli.ask(room.Vouch(picked[1].vouch_requests[0].id, True))
    assert (phone.name, phone.awaiting.people) == ("", ("Bo", "Cy"))


def test_a_no_turns_the_device_away(house, picked):
    phone = new_phone(house)
    picked[1].vouch(yes=False)
    assert (phone.name, phone.refusals, picked[2].vouch_requests) == ("", [Code.DECLINED], ())


def test_a_device_that_waits_is_let_in_when_the_last_voucher_goes(house, picked):
    phone = new_phone(house)
    for tab in picked:
        assert not phone.name
        tab.close()
    assert phone.name == "Anna"


def test_the_earlier_device_takes_the_seat_back_and_everyone_is_told(house, picked):
    code, pick = picked[0].code, picked[0].view.pick
    house.restart()
    (phone := new_phone(house)).join(code)
    (bo := house.come("Bo")).join(code)
    assert bo.table.seats[0].returned == "unvouched"
    (anna := house.come("Anna")).join(code)
    assert (anna.view.pick, bo.table.seats[0].returned) == (pick, "retaken")
    assert (phone.refusals, phone.introduce("Anna")) == ([Code.REPLACED], Code.NAME_TAKEN)


def test_everyone_gets_a_seat_after_the_address_has_changed(house, picked):
    picked[0].ask(r.Adjourn())
    house.restart()
    house.wait(DAY)
    bo = new_phone(house, "Bo", "Bo's, emptied")
    bo.ask(bo.gathering())
    anna = new_phone(house, "Anna", "Anna's, emptied")
    bo.vouch()
    anna.ask(anna.gathering())
    assert (anna.seat, bo.seat, bo.ask(r.Pause(False))) == (0, 1, None)


def test_a_tablet_at_the_table_gets_a_second_seat_back_with_no_second_tap(house, picked):
    picked[0].close()
    anna = new_phone(house, "Anna", "Bo's phone")
    assert (anna.join(picked[1].code), anna.seat, anna.view.pick) == (None, 0, None)
    assert picked[1].places[anna.code].mine == ("Bo", "Anna")


# Tournaments


@pytest.fixture
def code(house):
    """A tournament that Anna has entered from her phone."""
    organiser = house.connect()
    organiser.ask(t.Organise("the organiser's token", "auction", 2, 1))
    code = next(each.tournament for each in organiser.notices if isinstance(each, t.Entered))
    anna = house.come("Anna")
    assert anna.ask(t.Enter(anna.player(), code)) is None
    anna.close()
    return code


def entrants(house, code):
    return [entrant.name for entrant in house.room.directory.by_code(code).stored.entrants]


@pytest.mark.parametrize("voucher", ["her own device", "the host"])
def test_only_her_own_device_or_the_host_gives_a_place_in_a_tournament(house, code, voucher):
    phone, bo = new_phone(house), house.come("Bo")
    assert phone.ask(t.Enter(phone.player(), code)) == Code.NOT_VOUCHED
    phone.ask(phone.gathering())
    bo.ask(bo.gathering())
    asker = house.come("Anna", "a new phone", "everything")
    assert (asker.name, asker.awaiting, bo.vouch_requests) == (
        "",
        room.AwaitingVouch((), False),
        (),
    )
    (house.host() if voucher == "the host" else house.connect("Anna's phone")).vouch()
    assert asker.ask(t.Enter(asker.player(), code)) is None
    assert entrants(house, code) == ["Anna"]


def test_a_device_that_nobody_vouched_for_cannot_vouch_for_the_place(house, code):
    phone = new_phone(house)
    accomplice = house.come("Anna", "a third phone", "everything")
    phone.vouch()
    assert accomplice.ask(t.Enter(accomplice.player(), code)) == Code.NOT_VOUCHED


# Namesakes


def test_a_namesake_is_told_apart_and_stays_so(house):
    [anna] = house.family("Anna")
    other = house.connect("another phone")
    assert other.introduce("anna") == Code.NAME_TAKEN
    assert (other.introduce("anna", "other"), other.name) == (None, "anna 2")
    other.ask(other.gathering())
    house.restart()
    again = house.come("anna", "another phone")
    assert (again.join(anna.code), again.seat, again.names) == (None, 1, ["Anna", "anna 2"])


def test_whoever_said_another_by_mistake_can_still_say_that_is_me(house):
    [anna] = house.family("Anna")
    anna.close()
    phone = house.come("Anna", "a new phone", "other")
    assert (phone.name, phone.introduce("Anna", "same"), phone.name) == ("Anna 2", None, "Anna")


def test_a_name_whose_owner_has_nothing_to_come_back_to_is_given_without_a_question(house):
    house.come("Anna").close()
    assert house.come("Anna", "a new phone").name == "Anna"


def test_one_damaged_person_keeps_nobody_else_out(house, picked):
    query(house.folder / "server.db", "UPDATE people SET person = x'c1' WHERE rowid % 3 = 1")
    house.restart()
    bo = house.come("Bo")
    assert (bo.join(picked[1].code), bo.seat) == (None, 1)
