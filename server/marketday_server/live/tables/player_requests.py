"""What players and spectators may ask of their table. These raise Refusal."""

from marketday_protocol.errors import Code, Refusal
from marketday_protocol.model import POLLS, Move, Propose, Vote
from marketday_protocol.notices import Nudged, Said
from marketday_protocol.requests import CHAT_LENGTH, ID_LENGTH, Once
from marketday_protocol.text import tidy
from marketday_server.live.tables.client import Client
from marketday_server.live.tables.limits import past_limit
from marketday_server.live.tables.live_game import LiveGame
from marketday_server.live.tables.table import Table

_MOST_IDS = 1_000
_MOST_STORED_IDS = 16
_NUDGE_SECONDS = 3


def play_unprompted(table: Table, client: Client, move: Move) -> None:
    game, seat = game_at(table), seat_of(client)
    if move.tag.name in POLLS:
        table.check_allowed(move.tag.name)
    elif isinstance(move, Propose | Vote):
        table.check_allowed("vote")
    game.submit(seat, move, None)


def chat(table: Table, client: Client, text: str) -> None:
    if len(text) > CHAT_LENGTH:
        raise past_limit(CHAT_LENGTH, "characters in a chat message")
    if text := tidy(text):
        said = Said(client.name, client.seat, text)
        table.resources.outbox.send_without_sync(table.clients, said)


def once(table: Table, client: Client, request: Once) -> None:
    """Say the line or make the move, unless that has been done under this id."""
    if len(request.id) > ID_LENGTH:
        raise past_limit(ID_LENGTH, "characters in an id")
    if request.move and (request.move.prompted or request.text is not None):
        raise Refusal(Code.MALFORMED, "Send either a text, or a move that needs no prompt.")
    stored = () if client.seat is None else table.occupant(client.seat).receipts
    if request.id in table.receipts or request.id in stored:
        return
    if request.move:
        play_unprompted(table, client, request.move)
        # In the same commit as the move, so that a crash keeps both or neither.
        table.update_seat(seat_of(client), receipts=(*stored, request.id)[-_MOST_STORED_IDS:])
    else:
        chat(table, client, request.text or "")
    table.receipts.append(request.id)
    del table.receipts[:-_MOST_IDS]


def pause(table: Table, client: Client, paused: bool) -> None:
    table.check_allowed("pause")
    check_playing(table, client)
    if not paused:
        table.update(paused=False, adjourned=False)
    else:
        table.update(paused=True, paused_by=client.name)


def stand_in(table: Table, client: Client, seat: int) -> None:
    table.check_allowed("stand_in")
    check_playing(table, client)
    if table.occupant(seat).bot or table.client_at(seat):
        raise Refusal(Code.NOT_ABSENT, "Only an absent player's seat can be handed to a bot.")
    if not table.occupant(seat).stand_in:
        table.set_stand_in(seat, True)


def nudge(table: Table, client: Client, seat: int) -> None:
    check_awaited(table, seat)
    now, last = table.resources.timers.now(), table.nudged_at.get(seat)
    if last is not None and now - last < _NUDGE_SECONDS:
        raise Refusal(Code.LIMIT, "That player has only just been reminded.")
    table.nudged_at[seat] = now
    table.send(Nudged(client.name, seat))


def check_playing(table: Table, client: Client) -> None:
    """Refuse all but a player in a running game, and at an adjourned table all but its host."""
    seat = seat_of(client)
    if game_at(table).referee.public.result:
        raise Refusal(Code.GAME_OVER, "The game is over.")
    if table.setup.adjourned and seat != table.setup.opener:
        raise Refusal(Code.ADJOURNED, "The table is closed for the night, and waits for its host.")


def check_awaited(table: Table, seat: int) -> None:
    """Refuse a seat whose owner the game is not waiting for."""
    occupant = table.occupant(seat)
    if occupant.bot or occupant.stand_in or seat not in game_at(table).referee.public.to_move:
        raise Refusal(Code.NOT_ABSENT, "The table is not waiting for that player.")


def seat_of(client: Client) -> int:
    if client.seat is None:
        raise Refusal(Code.NOT_SEATED, "Spectators have no seat.")
    return client.seat


def game_at(table: Table) -> LiveGame:
    if table.game is None:
        raise Refusal(Code.NOT_STARTED, "The game has not started.")
    return table.game
