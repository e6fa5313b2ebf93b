"""All of a server's tournaments, and the routing of each request to one or on to the tables."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

from attrs import evolve

from marketday_protocol import requests
from marketday_protocol import tournaments as wire
from marketday_protocol.deal import commit
from marketday_protocol.errors import Code, Refusal
from marketday_protocol.notices import RecordLines
from marketday_protocol.requests import Request
from marketday_protocol.rights import REASONS
from marketday_protocol.text import quoted
from marketday_protocol.tournaments import CODE_PREFIX, normal_code
from marketday_server.engine.packs import checked_options
from marketday_server.engine.rules import rules_of
from marketday_server.live.journal.stored import StoredEntrant, StoredGame, StoredTournament
from marketday_server.live.tables import dispatch, joining, seating
from marketday_server.live.tables.client import Client
from marketday_server.live.tables.limits import AddressQuota, past_limit
from marketday_server.live.tables.lobby import Lobby, random_codes
from marketday_server.live.tables.timers import Timer
from marketday_server.live.tournaments import ranking, tournament
from marketday_server.live.tournaments.tournament import Tournament

_MOST_EARLIER = 5
log = logging.getLogger(__name__)
_ToTable = requests.Join | requests.Watch | requests.AskSeat
_ToAnotherPlace = _ToTable | requests.QuickMatch | requests.Open | requests.Resume
_JoinRequest = wire.Organise | wire.Oversee | wire.Enter | wire.WatchTournament


class Directory:
    """A server's tournaments. The methods that open or find one raise Refusal."""

    def __init__(self, lobby: Lobby) -> None:
        self.lobby = lobby
        self.loaded: dict[str, Tournament] = {}
        """The tournaments in memory, by code."""
        self.joined: dict[Client, Tournament] = {}
        """The tournament that each connected client last joined."""
        self.on_change: Callable[[], None] = lambda: None
        """This is called when a tournament changes."""
        self._journal, self._limits = lobby.resources.journal, lobby.resources.limits
        self._per_address = AddressQuota("tournaments", self._limits.tournaments_per_address)
        self._timer = Timer(lobby.resources.timers)
        self._ticked_at = 0.0

    @cached_property
    def _put_away(self) -> dict[str, StoredTournament]:
        """The latest tournaments as they were when they left memory, the newest last."""
        with suppress(Refusal), self._journal.reading() as read:
            latest = map(read.tournament, reversed(read.latest_tournaments(_MOST_EARLIER)))
            return {stored.code: stored for stored in latest if stored}
        return {}

    def earlier(self) -> list[StoredTournament]:
        """Return the latest tournaments that are over or were abandoned, the newest first."""
        away = [each for code, each in self._put_away.items() if code not in self.loaded]
        over = [each.stored for each in self.loaded.values() if each.stored.phase == "over"]
        return [*away, *over][::-1][:_MOST_EARLIER]

    def free_code(self) -> str:
        with self._journal.reading() as read:
            codes = (CODE_PREFIX + code for code in random_codes())
            return next(code for code in codes if not read.tournament(code))

    def open(self, stored: StoredTournament, address: str) -> Tournament:
        if len(self.loaded) >= self._limits.tournaments:
            raise past_limit(self._limits.tournaments, "tournaments on this server")
        self._per_address.take(stored.code, address)
        return self._add(stored, [])

    def by_code(self, typed: str) -> Tournament:
        """Return a tournament from memory, or else from the journal."""
        code = normal_code(typed)
        if found := self.loaded.get(code):
            return found
        with self._journal.reading() as read:
            stored, games = read.tournament(code), read.tournament_games(code)
        if stored is None:
            text = f"There is no tournament {quoted(typed)}: ask its organiser for the code."
            raise Refusal(Code.UNKNOWN_TABLE, text)
        return self._add(stored, games)

    def by_key(self, key: str) -> Tournament | None:
        """Return the tournament whose organiser's token has this hash."""
        with self._journal.reading() as read:
            code = read.tournament_code(key)
        return self.by_code(code) if code else None

    def of(self, client: Client) -> Tournament | None:
        """Return the tournament that the client organises, plays in or watches."""
        joined = self.joined.get(client)
        return joined if joined and client in joined.members else None

    def disconnect(self, client: Client) -> None:
        if joined := self.joined.pop(client, None):
            joined.disconnect(client)

    def restore(self) -> None:
        """Bring back every open tournament that is not damaged. Raises sqlite3.Error."""
        for code in self._journal.read.open_tournaments():
            try:
                self.by_code(code)
            except Refusal as refusal:
                log.warning("Tournament %s was left alone. %s", quoted(code), refusal)

    def close(self) -> None:
        self._timer.cancel()
        self.on_change = lambda: None
        for each in self.loaded.values():
            each.close()

    def _add(self, stored: StoredTournament, games: list[StoredGame]) -> Tournament:
        self._journal.save_tournament(stored)
        new = self.loaded[stored.code] = Tournament(self.lobby, stored, games, self.on_change)
        self._start_ticking()
        return new

    def _start_ticking(self) -> None:
        if not self._timer.running:
            self._ticked_at = self.lobby.resources.timers.now()
            self._timer.start(tournament.INTERVAL, self._tick)

    def _tick(self) -> None:
        seconds = self.lobby.resources.timers.now() - self._ticked_at
        if self.loaded:
            self._start_ticking()
        for each in list(self.loaded.values()):
            each.pass_time(seconds)
            is_over = each.stored.phase == "over"
            is_abandoned = each.deserted_for > self._limits.abandoned and not each.is_on
            if is_abandoned or (is_over and each.deserted_for):
                self._unload(each)

    def _unload(self, old: Tournament) -> None:
        """Take a tournament out of memory. It comes back from the journal when someone asks."""
        old.close()
        old.games.stop()
        del self.loaded[old.stored.code]
        self._put_away.pop(old.stored.code, None)
        self._put_away[old.stored.code] = old.stored
        for code in list(self._put_away)[:-_MOST_EARLIER]:
            del self._put_away[code]
        self._per_address.release(old.stored.code)
        self._journal.save_tournament(old.stored, shelved=True)
        self.lobby.resources.outbox.flush_soon()
        self.on_change()


def handle(directory: Directory, client: Client, request: Request) -> bool:
    """Carry out a request and return True, or else refuse it, changing nothing."""
    try:
        if type(request) is not requests.Play and _handle_for_tournament(
            directory, client, request
        ):
            return True
    except Refusal as refusal:
        directory.lobby.resources.outbox.refuse(client, refusal)
        return False
    return dispatch.handle(directory.lobby, client, request)


def _handle_for_tournament(directory: Directory, client: Client, request: Request) -> bool:
    """Carry out a tournament's request, or return False for another. Raises Refusal."""
    current = directory.of(client)
    if current and isinstance(request, _ToAnotherPlace | _JoinRequest):
        if current.stored.phase != "over":
            raise Refusal(Code.ALREADY_SEATED, "You are in a tournament until it is over.")
        directory.disconnect(client)
    if isinstance(request, _JoinRequest):
        joining.check_free(directory.lobby, client)
        directory.joined[client] = _join(directory, client, request)
    elif isinstance(request, wire.OrganiserRequest):
        if not (current and client in current.organisers):
            raise Refusal(Code.NOT_HOST, "Only a tournament's organiser can do that.")
        _organise(directory, current, client, request)
    elif isinstance(request, wire.ListTournaments):
        running = (each for each in directory.loaded.values() if each.stored.phase != "over")
        listing = tuple(evolve(each.info(), entrants=()) for each in running)
        directory.lobby.resources.outbox.send((client,), wire.Tournaments(listing))
    elif current and isinstance(request, requests.Leave):
        current.leave(client)
    elif isinstance(request, wire.LeaveGame):
        if current and (client.table_id or "") == request.id:
            current.leave_game(client)
    elif isinstance(request, wire.Withdraw):
        if current:
            current.withdraw(client)
    elif isinstance(request, _ToTable) and wire.is_tournament_code(request.table):
        code = directory.by_code(request.table).stored.code
        text = f"{code} is a tournament: enter it with --enter {code}."
        raise Refusal(Code.UNKNOWN_TABLE, text)
    else:
        return False
    return True


def _join(directory: Directory, client: Client, request: _JoinRequest) -> Tournament:
    match request:
        case wire.Organise():
            known = directory.by_key(seating.token_key(request.token))
            tournament = known or directory.open(
                _new_tournament(directory, request, by_host=client.is_host), client.address
            )
            tournament.add_organiser(client)
        case wire.Oversee():
            if not client.is_host:
                raise Refusal(*REASONS["not_host"])
            tournament = directory.by_code(request.tournament)
            tournament.add_organiser(client)
        case wire.Enter():
            token, seat = seating.claim(request.player, client.identity)
            tournament = directory.by_code(request.tournament)
            entrant = StoredEntrant(
                seat.name, seat.kind, seat.key, person=seat.person, circle=seat.circle
            )
            tournament.enter(client, entrant, token)
        case wire.WatchTournament():
            name = seating.checked_name(request.name)
            tournament = directory.by_code(request.tournament)
            taken = (entrant.name for entrant in tournament.stored.entrants)
            client.name = seating.unique_name(name, taken)
            tournament.add_watcher(client)
    return tournament


def _new_tournament(
    directory: Directory, request: wire.Organise, *, by_host: bool
) -> StoredTournament:
    rules = rules_of(request.game)
    pack = directory.lobby.resources.checked_pack(rules, request.pack)
    if request.options.get("first") is not None or request.options.get("forgiving"):
        text = "In a tournament the first move rotates and moves are final: set neither option."
        raise Refusal(Code.BAD_OPTION, text)
    options = checked_options(rules, request.seats, request.options | {"first": 0}, pack)
    if request.minutes is not None and not 0 < request.minutes <= wire.MAX_MINUTES:
        raise Refusal(Code.LIMIT, f"Choose more than 0 minutes, and at most {wire.MAX_MINUTES}.")
    if request.minutes is None and not 1 <= request.games <= wire.MAX_GAMES:
        raise Refusal(Code.LIMIT, f"Choose 1 to {wire.MAX_GAMES} games for each entrant.")
    if request.starts_at is not None and not 1 <= request.starts_at <= wire.MAX_ENTRANTS:
        raise Refusal(Code.LIMIT, f"Choose 1 to {wire.MAX_ENTRANTS} entrants.")
    return StoredTournament(
        code=directory.free_code(),
        key=commit(request.token),
        pack=pack,
        seats=request.seats,
        games=0 if request.minutes else request.games,
        options=options,
        starts_at=request.starts_at,
        final=request.final,
        minutes=request.minutes,
        offered_until=0 if by_host else None,
    )


def _organise(
    directory: Directory, tournament: Tournament, client: Client, request: wire.OrganiserRequest
) -> None:
    send = directory.lobby.resources.outbox.send
    match request:
        case wire.ControlTournament("start"):
            tournament.start()
        case wire.ControlTournament("go_on"):
            tournament.go_on()
        case wire.ControlTournament("end"):
            tournament.end()
        case wire.ControlTournament("close" | "open" as action):
            tournament.close_entry(action == "close")
        case wire.ControlTournament("chat_on" | "chat_off" as action):
            tournament.switch_chat(action == "chat_on")
        case wire.ControlTournament(action):
            tournament.pause(action == "pause")
        case wire.AddHouseEntrant():
            seat = seating.house_seat(request.bot)
            tournament.add_house_bot(StoredEntrant(seat.name, seat.kind, bot=seat.bot))
        case wire.RemoveEntrant():
            tournament.remove(request.name)
        case wire.GetResults():
            send((client,), wire.Results(ranking.results(tournament.stored, tournament.games.all)))
        case wire.GetTournamentRecord():
            send((client,), _record(directory, tournament, request.number))


def _record(directory: Directory, tournament: Tournament, number: int) -> RecordLines:
    game = next((game for game in tournament.games.finished if game.number == number), None)
    if not (game and game.table_id):
        raise Refusal(Code.NOT_FINISHED, f"Game {number} of the tournament has not finished.")
    with directory.lobby.resources.journal.reading() as read:
        return RecordLines(tuple(read.finished_game(game.table_id).record().lines()))
