"""A seat changes hands, with the host's consent. These raise Refusal."""

from attrs import evolve

from marketday_protocol.errors import Code, Refusal
from marketday_protocol.model import ChangePlayer
from marketday_protocol.record import Turn
from marketday_protocol.requests import AnswerSeat, AskSeat
from marketday_server.live.journal.saved import StoredSeat
from marketday_server.live.tables import joining, seating
from marketday_server.live.tables.client import Client, SeatRequest
from marketday_server.live.tables.lobby import Lobby
from marketday_server.live.tables.table import Table


def ask(lobby: Lobby, client: Client, request: AskSeat) -> None:
    token, newcomer = seating.claim(request.player)
    if joining.is_repeat(lobby, client, token):
        return
    table = lobby.by_code(request.table)
    table.check_allowed("ask_seat")
    if not request.player.person:
        raise Refusal(Code.NOT_SEATED, "Only a person can ask for a seat that is taken.")
    _check_available(table, request.seat, newcomer)
    earlier = table.asker_of(request.seat)
    if earlier and earlier.asks_for and earlier.asks_for.token != token and earlier is not client:
        raise Refusal(Code.NOT_ABSENT, "Someone else is already asking for that seat.")
    if client.table_id != table.setup.id:
        joining.add_spectator(lobby, table, client, newcomer.name)
    with table.batch():
        if earlier:
            table.set_request(earlier, None)
        table.set_request(client, SeatRequest(request.seat, newcomer, token))


def answer(table: Table, request: AnswerSeat) -> None:
    """The host's answer."""
    asker = table.asker_of(request.seat)
    asked = asker and asker.asks_for
    if not (asker and asked and asked.name == request.name):
        raise Refusal(Code.NOT_SEATED, "Nobody of that name is asking for that seat.")
    if not request.yes:
        table.decline(asker)
        return
    _check_available(table, asked.seat, asked.newcomer)
    with table.batch():
        host, before = table.host, table.occupant(asked.seat)
        if owner := table.client_at(asked.seat):
            table.dismiss(owner, Code.REMOVED, "The host has given your seat to another device.")
        if _is_same_person(before, asked.newcomer):
            # The commitment is part of the terms once the game has begun.
            commitment = (before if table.game else asked.newcomer).commitment
            table.update_seat(asked.seat, key=asked.newcomer.key, commitment=commitment)
        else:
            _change_player(table, asked.seat, asked.newcomer)
            if asked.seat == table.setup.opener:
                table.update(opener=host)
        table.attach(asker, asked.seat, asked.token)


def _change_player(table: Table, seat: int, newcomer: StoredSeat) -> None:
    deal = table.setup.deal
    if deal is None or table.game is None:
        table.place(seat, newcomer)
        return
    terms = table.stored.terms()
    table.update(deal=evolve(deal, names=terms.seats, people=terms.people))
    table.place(seat, evolve(newcomer, commitment=terms.commitments[seat]))
    table.game.play(Turn(seat, ChangePlayer(table.occupant(seat).name)))


def _check_available(table: Table, seat: int, newcomer: StoredSeat) -> None:
    if table.phase == "over":
        raise Refusal(Code.GAME_OVER, "The game is over.")
    if table.phase == "dealing":
        raise Refusal(Code.NOT_STARTED, "The cards are being dealt: try again in a moment.")
    occupant = table.occupant(seat)
    if table.client_at(seat) and not (occupant.stand_in or _is_same_person(occupant, newcomer)):
        raise Refusal(Code.NOT_ABSENT, "That player is at the table: ask for another seat.")


def _is_same_person(occupant: StoredSeat, newcomer: StoredSeat) -> bool:
    same_name = seating.name_key(occupant.name) == seating.name_key(newcomer.name)
    return same_name and occupant.kind == "person"
