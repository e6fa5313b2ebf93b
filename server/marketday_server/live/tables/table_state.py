"""A table as it stands: what the policy and the notices read. `Table` adds the changes."""

from typing import NamedTuple

from marketday_protocol import notices
from marketday_protocol.errors import Code, Refusal
from marketday_protocol.model import interned
from marketday_server.engine.packs import default_pack
from marketday_server.engine.rules import AnyRules, rules_of
from marketday_server.live.journal.stored import StoredSeat, StoredTable, TableSetup
from marketday_server.live.tables import seating
from marketday_server.live.tables.client import Client
from marketday_server.live.tables.live_game import LiveGame

_MOST_NAMED_SPECTATORS = 20
_occupant = interned(notices.Occupant)


class ShownResult(NamedTuple):
    """A finished game that a client is still looking at, from the seat that it had."""

    game: LiveGame
    seat: int | None


class TableState:
    _is_scripted = False
    """True if a script plays the seats, which are then never away."""

    def __init__(self, stored: StoredTable) -> None:
        self.id = stored.setup.id
        """The table's key in the lobby. Unlike the setup's id, it stays from game to game."""
        self.stored = stored
        """The game that is being played, or else the one that the seats are set for."""
        self.game: LiveGame | None = None
        """The game that is being played."""
        self.last: LiveGame | None = None
        """The game that has ended, until the next begins."""
        self.clients: tuple[Client, ...] = ()
        self.seated: dict[int, Client] = {}
        self.askers: dict[int, Client] = {}
        """The client in each seat, and the spectator who asks for each."""
        self.followers: list[Client] = []
        """The clients that are told the rights which change with a move."""
        self.at_result: dict[Client, ShownResult] = {}

    @property
    def setup(self) -> TableSetup:
        return self.stored.setup

    @property
    def rules(self) -> AnyRules:
        return rules_of(self.stored.pack.tag.name)

    @property
    def in_lobby(self) -> bool:
        """Return whether the table is before a game, its first or another."""
        return self.setup.deal is None

    @property
    def phase(self) -> notices.Phase:
        if self.setup.deal:
            return "playing" if self.game else "dealing"
        over = self.last and not any(seat.ready for seat in self.setup.players)
        return "over" if over else "waiting"

    @property
    def host(self) -> int | None:
        """The host's seat: the opener's, or else that of the first person who is connected."""
        if self.setup.kind in ("tournament", "lesson"):
            return None
        seats, opener = self.setup.seats, self.setup.opener
        people = [at for at, seat in enumerate(seats) if seat and seat.kind == "person"]
        candidates: list[int | None] = [opener] if opener in people or not people else []
        return next((seat for seat in (*candidates, *people) if seat in self.seated), None)

    @property
    def audience(self) -> tuple[Client, ...]:
        """The clients that follow the present game or its lobby."""
        return tuple([client for client in self.clients if client not in self.at_result])

    @property
    def spectators(self) -> list[Client]:
        shown = self.at_result
        return [
            client
            for client in self.clients
            if client.seat is None and (client not in shown or shown[client].seat is None)
        ]

    @property
    def has_room(self) -> bool:
        """Return whether one more person can sit down for the next game."""
        is_open = self.in_lobby and self.setup.kind not in ("tournament", "lesson")
        return is_open and (
            None in seating.with_room(self.stored, for_person=True) or bool(self.unclaimed)
        )

    @property
    def not_ready(self) -> tuple[str, ...]:
        """The names of those whom the next game would begin without, or take by surprise."""
        if not self.in_lobby or self.setup.tournament:
            return ()
        people = (client for client in self.spectators if client.identity)
        standing = list(dict.fromkeys(each.name for each in people if not self.has_seat(each)))
        unready = [seat.name for seat in self.setup.players if not seat.ready]
        return (
            *unready,
            *(standing[:_MOST_NAMED_SPECTATORS] if standing and self.has_room else ()),
        )

    @property
    def unclaimed(self) -> list[int]:
        """The seats in a lobby that are not kept for a stranger or a program that has gone."""
        setup = self.setup
        return [
            at
            for at, seat in enumerate(setup.seats)
            if seat and not (seat.bot or at in self.seated)
            if setup.quick or not (seat.ready or seat.person)
        ]

    def _index_clients(self) -> None:
        self.seated, self.askers, self.followers = {}, {}, []
        for client in self.clients:
            if client.seat is not None:
                self.seated[client.seat] = client
            elif client.seat_request:
                self.askers[client.seat_request.seat] = client
            if not (client.is_bot or client.is_screen):
                self.followers.append(client)

    def has_seat(self, client: Client) -> bool:
        """Return whether the client's person has a seat, on this connection or not."""
        return client.identity is not None and client.identity.person in self.setup.people

    def occupant(self, seat: int) -> StoredSeat:
        """Return who has the seat. Raises Refusal if nobody does."""
        occupant = self.setup.seats[seat] if 0 <= seat < len(self.setup.seats) else None
        if occupant is None:
            raise Refusal(Code.NOT_SEATED, f"Nobody has seat {seat}.")
        return occupant

    def info(self, finished: LiveGame | None = None) -> notices.TableInfo:
        """Return the table's notice, or the one for those who look at a `finished` game."""
        stored, result = self.stored, None
        here: set[int | None] = set(self.seated)
        spectators, host = self.spectators, self.host
        requests = [client.seat_request for client in self.askers.values()]
        askers = {request.seat: request.newcomer.name for request in requests if request}
        if finished:
            stored, result, askers = finished.stored, finished.referee.public.result, {}
            here = {self.occupant(at).came_from for at in self.seated if finished is self.last}
            here |= {shown.seat for shown in self.at_result.values() if shown.game is finished}
            host = None if host is None else self.occupant(host).came_from
        setup, pack = stored.setup, stored.pack
        values = setup.deal and setup.deal.values

        def shown(at: int, seat: StoredSeat) -> notices.Occupant:
            connected = seat.kind == "house" or at in here or self._is_scripted
            left_out = bool(seat.commitment and values and values[at] is None)
            absence = (seat.absence or "disconnected") if seat.stand_in else None
            state = (connected, seat.auto, seat.stand_in, left_out, absence, setup.wins(at, result))
            news = (askers.get(at), seat.ready, seat.returned)
            return _occupant(seat.name, seat.kind, *state, *news)

        return notices.TableInfo(
            table=setup.code,
            game=pack.tag.name,
            phase="over" if finished else "waiting" if self.in_lobby else self.phase,
            seats=tuple([shown(at, seat) if seat else None for at, seat in enumerate(setup.seats)]),
            host=host,
            options=setup.options,
            pack=pack.title,
            quick=setup.quick or setup.rematch,
            paused=setup.paused,
            spectators=len(spectators),
            rematch=self.setup.code if finished and self.phase != "over" else None,
            watching=tuple([client.name for client in spectators[:_MOST_NAMED_SPECTATORS]]),
            paused_by=setup.paused_by if setup.paused else None,
            adjourned=setup.adjourned,
            games=setup.games(result),
            off=switched_off(stored),
            custom_pack=pack is not (usual := default_pack(pack.tag.name)) and pack != usual,
            kind=setup.kind,
            has_room=self.has_room,
            scores=self._scores(),
            not_ready=self.not_ready,
        )

    def _scores(self) -> tuple[notices.Score, ...]:
        setup = self.setup
        if setup.last_id is None or setup.kind in ("tournament", "lesson"):
            return ()
        seats = [(seat, seat.ready) for seat in setup.seats if seat]
        return tuple(
            notices.Score(seat.name, seat.kind, seat.earlier_wins, ready)
            for seat, ready in (*seats, *((seat, None) for seat in setup.former))
        )


_NOT_AMONG_STRANGERS = ("undo", "finish", "abandon", "cover", "ask_seat", "set_clock", "adjourn")
_OFF: dict[notices.TableKind, tuple[str, ...]] = {
    "quick_match": (*_NOT_AMONG_STRANGERS, "configure"),
    "tournament": notices.FEATURES,
    "lesson": tuple(feature for feature in notices.FEATURES if feature != "hint"),
}


def switched_off(stored: StoredTable) -> dict[str, str]:
    """Return each feature that is off at the table, with the key of the reason."""
    setup = stored.setup
    off = {} if setup.options.get("chat", not setup.tournament) else {"chat": "no_chat"}
    if (kind := setup.kind) in _OFF:
        return off | dict.fromkeys(_OFF[kind], kind)
    if not setup.forgiving:
        return off | dict.fromkeys(("undo", "finish", "abandon"), "option")
    return off | {"finish": "game"} if rules_of(stored.pack.tag.name).finish is None else off
