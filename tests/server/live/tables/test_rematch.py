"""A rematch is one table, with the same host and the evening's score."""

from marketday_protocol import notices as n
from marketday_protocol import requests as r
from marketday_protocol.errors import Code
from marketday_protocol.model import Abandon
from tests.support.fake import arrive, fake_server, family, play_until
from tests.support.raw import person


def ended(lobby, **options):
    people = family(lobby, "auction", **options)
    for player in people[:2]:
        player.play(Abandon())
    return people


def asks_for_rematch(player):
    assert player.ask(r.Rematch(person(player.table.seats[player.seat].name))) is None


async def test_it_is_one_table_although_the_old_one_has_left_memory(lobby):
    anna, bo = ended(lobby, names=("Anna", "Bo"))
    asks_for_rematch(anna)
    bo.close()
    assert len(lobby.tables) == 1
    bo = bo.reconnected(lobby)
    assert bo.table.rematch == anna.code
    asks_for_rematch(bo)
    assert (bo.code, anna.table.phase) == (anna.code, "playing")


async def test_it_is_one_table_over_a_restart(tmp_path):
    with fake_server(tmp_path) as lobby:
        anna, bo = ended(lobby, names=("Anna", "Bo"))
        asks_for_rematch(anna)
    with fake_server(tmp_path) as lobby:
        bo = bo.reconnected(lobby)
        asks_for_rematch(bo)
        assert (bo.code, bo.table.phase) == (anna.code, "playing")


async def test_asking_again_from_the_old_seat_does_not_take_a_second_one(lobby):
    anna, *_ = ended(lobby)
    ticket = r.Resume(anna.seated.id, anna.seated.token)
    asks_for_rematch(anna)
    asks_for_rematch(again := arrive(lobby, ticket))
    seats = [(seat.name, seat.ready) for seat in again.table.seats]
    assert (again.seat, seats) == (0, [("Anna", True), ("Bo", False), ("Cy", False)])


async def test_the_host_stays_host_while_there(lobby):
    anna, bo, _ = ended(lobby)
    asks_for_rematch(bo)
    assert (bo.table.host, bo.ask(r.Start())) == (0, Code.NOT_HOST)
    asks_for_rematch(anna)
    assert bo.table.host == 0


async def test_a_guest_hosts_once_the_host_has_gone(lobby):
    anna, bo, _ = ended(lobby)
    asks_for_rematch(bo)
    anna.ask(r.Leave())
    assert (bo.table.host, bo.ask(r.Start())) == (1, None)


async def test_a_rematch_that_the_host_has_changed_waits_for_start(lobby):
    anna, bo = ended(lobby, names=("Anna", "Bo"))
    asks_for_rematch(anna)
    anna.ask(r.Configure("petshop", 2))
    asks_for_rematch(bo)
    assert (bo.table.phase, bo.table.quick, anna.ask(r.Start())) == ("waiting", False, None)


async def test_a_host_who_comes_last_can_hold_the_rematch_first(lobby):
    anna, bo = ended(lobby, names=("Anna", "Bo"))
    assert bo.ask(r.HoldRematch()) == Code.NOT_HOST
    asks_for_rematch(bo)
    anna.ask(r.HoldRematch())
    asks_for_rematch(anna)
    assert (bo.table.phase, bo.table.host) == ("waiting", 0)


async def test_whoever_hosts_and_starts_does_so_from_another_seat_too(lobby):
    anna, bo, cy = ended(lobby)
    asks_for_rematch(anna)
    anna.ask(r.Configure("auction", 3, {"first": 2}))
    bo.ask(r.Leave())
    anna.ask(r.Leave())
    assert (cy.table.host, cy.ask(r.Rematch(person("Cy")))) == (2, None)
    assert cy.ask(r.Configure("auction", 2, {"first": 0})) is None
    assert (cy.seat, cy.table.host, cy.ask(r.Start()), cy.view.first) == (0, 0, None, 0)


async def test_wins_add_up_over_rematches(lobby):
    people, wins = family(lobby, "auction", ("Anna", "Bo")), [0, 0]
    for games in (1, 2):
        play_until(people, lambda view: view.result)
        for seat in people[0].view.result.winners:
            wins[seat] += 1
        for player in people:
            assert ([seat.wins for seat in player.table.seats], player.table.games) == (wins, games)
            asks_for_rematch(player)


async def test_a_guest_goes_from_the_old_table_to_its_finished_rematch(lobby):
    people = ended(lobby, names=("Anna", "Bo"))
    old_tickets = [r.Resume(player.seated.id, player.seated.token) for player in people]
    for player in people:
        asks_for_rematch(player)
    for player in people:
        player.play(Abandon())
    bo = people[1]
    new_ticket = r.Resume(bo.seated.id, bo.seated.token)
    for player, ticket in zip(people, old_tickets, strict=True):
        assert player.ask(ticket) is None
    assert (bo.ask(new_ticket), bo.ask(r.GetRecord())) == (None, None)


async def test_a_rematch_that_fills_up_without_its_host_gets_another(lobby):
    anna, bo = ended(lobby, names=("Anna", "Bo"))
    asks_for_rematch(bo)
    anna.close()
    arrive(lobby, r.Join(person("Dea"), bo.code))
    assert (bo.table.phase, bo.table.host) == ("playing", 1)


async def test_a_program_that_joins_the_rematch_by_its_code_gets_its_own_seat(lobby):
    anna, bo = ended(lobby, names=("Anna", "Bo"))
    asks_for_rematch(anna)
    assert bo.ask(r.Join(person("Robo"), bo.table.rematch)) is None
    assert (bo.seat, bo.table.phase, bo.terms.seats) == (1, "playing", ("Anna", "Robo"))


async def test_a_house_bot_can_have_the_seat_of_a_program_that_has_gone(lobby):
    anna, bo = ended(lobby, names=("Anna", "Bo"))
    asks_for_rematch(anna)
    assert anna.ask(r.AddBot()) == Code.TABLE_FULL
    bo.close()
    assert anna.ask(r.AddBot()) is None
    assert (anna.table.phase, anna.terms.seats) == ("playing", ("Anna", "Steady"))


async def test_chat_after_a_game_names_the_seat_that_each_listener_sees(lobby):
    anna, bo, cy = ended(lobby)
    bo.ask(r.Leave())
    asks_for_rematch(anna)
    anna.ask(r.Configure("auction", 2))
    cy.ask(r.Chat("Again?"))
    assert anna.heard(n.Said) == [n.Said("Cy", 1, "Again?")]
    assert cy.heard(n.Said) == [n.Said("Cy", 2, "Again?")]


async def test_a_bot_that_leaves_does_not_end_anothers_pause(lobby):
    first = arrive(lobby, r.QuickMatch(r.Player("A"), "auction", 2))
    second = arrive(lobby, r.QuickMatch(r.Player("B"), "auction", 2))
    first.ask(r.Pause())
    second.ask(r.Leave())
    assert first.table.paused


async def test_a_program_that_watches_the_rematch_is_not_told_the_last_end_again(lobby):
    anna, bo = ended(lobby, names=("Anna", "Bo"))
    assert arrive(lobby, r.Watch("Early", anna.code)).heard(n.Ended)
    asks_for_rematch(anna)
    watcher = arrive(lobby, r.Watch("Wim", bo.table.rematch))
    asks_for_rematch(bo)
    assert (watcher.heard(n.Ended), watcher.terms) == ([], anna.terms)
