"""The room: its own requests, what it tells those who follow it, and the way on for all others."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from heapq import nlargest

from attrs import evolve

from marketday_protocol import requests as r
from marketday_protocol import room as wire
from marketday_protocol.editions import EditionRequest
from marketday_protocol.errors import Code, Refusal
from marketday_protocol.games import GAMES
from marketday_protocol.rights import REASONS
from marketday_protocol.text import name_key
from marketday_protocol.tournaments import is_tournament_code, normal_code
from marketday_server.engine.rules import rules_of
from marketday_server.live.journal.stored import StoredPerson
from marketday_server.live.room import places
from marketday_server.live.room.door import Door
from marketday_server.live.room.editions import Editions
from marketday_server.live.room.people import People
from marketday_server.live.room.places import Entry, Places
from marketday_server.live.tables import dispatch, joining, seating
from marketday_server.live.tables.client import Client
from marketday_server.live.tables.table import Table
from marketday_server.live.tables.timers import Timer
from marketday_server.live.tournaments import directory as tournaments
from marketday_server.live.tournaments.directory import Directory

INTERVAL = 0.5
"""The least seconds between two notices of the room."""
_MOST_LISTED = 100
"""Only the host is told of more places that are not their own."""
_RoomRequest = wire.Introduce | wire.Vouch | wire.FollowRoom | wire.BecomeHost | wire.HostRequest


class Room:
    """One server's room. Every request comes to `handle`."""

    def __init__(
        self, directory: Directory, accept_invitation: Callable[[str], bool] = lambda _: False
    ) -> None:
        """`accept_invitation` uses up the secret of a host's link, or returns False."""
        self.directory, self.lobby = directory, directory.lobby
        self.people = People(self.lobby.resources)
        self._accept_invitation = accept_invitation
        self._places = Places(directory)
        self._door = Door(self.lobby, self.people, self._places)
        self._editions = Editions(self.lobby.resources, self.people)
        self._outbox, timers = self.lobby.resources.outbox, self.lobby.resources.timers
        self._followers: dict[Client, wire.RoomInfo | None] = {}
        """Those who follow the room, each with the last notice that it was sent."""
        self._wanted: dict[Client, str] = {}
        """The code of the place that each follower has asked for, if any."""
        self._settling, self._sending = Timer(timers), Timer(timers)
        self._sent_at = -INTERVAL
        self.lobby.listeners += self._places.note_change, lambda _table: self._changed()
        directory.on_change = self._changed

    def handle(self, client: Client, request: r.Request) -> bool:
        """Carry out a request and return True, or else refuse it, changing nothing."""
        if type(request) is r.Play:  # Nearly every request.
            return dispatch.handle(self.lobby, client, request)
        try:
            if isinstance(request, _RoomRequest):
                self._carry_out(client, request)
                self._outbox.flush_soon()
                self._changed()
                return True
            if isinstance(request, EditionRequest):
                self._editions.handle(client, request, self._door.devices.get(client, ""))
                return True
            if isinstance(request, wire.Gather):
                request = self._gathering(client, request)
        except Refusal as refusal:
            self._outbox.refuse(client, refusal)
            return False
        return tournaments.handle(self.directory, client, request)

    def disconnect(self, client: Client) -> None:
        self.directory.disconnect(client)
        self.lobby.detach(client)
        self._editions.disconnect(client)
        self._followers.pop(client, None)
        self._wanted.pop(client, None)
        if client in self._door.devices:
            self._door.disconnect(client)
            self._changed()

    def _carry_out(self, client: Client, request: _RoomRequest) -> None:
        if isinstance(request, wire.HostRequest) and not client.is_host:
            raise Refusal(*REASONS["not_host"])
        match request:
            case wire.Introduce():
                if client.table_id or self.directory.of(client):
                    raise Refusal(Code.ALREADY_SEATED, "Say who you are before you go anywhere.")
                self._door.introduce(client, request)
            case wire.Vouch():
                self._door.vouch(client, request)
            case wire.FollowRoom(code):
                self._followers[client], self._wanted[client] = None, normal_code(code)
                self._send_room([client])
            case wire.BecomeHost():
                self._add_host(client, request.invitation)
            case wire.RenamePerson():
                self._rename(self.people.get(request.name), request.to)
            case wire.RemovePerson():
                self._remove(self.people.get(request.name))
            case wire.EndPlace(code) if is_tournament_code(code):
                self.directory.by_code(code).end()
            case wire.EndPlace(code):
                self._end(self.lobby.by_code(code))

    def _gathering(self, client: Client, request: wire.Gather) -> r.Request:
        """Return the request that takes a player to the others, as things stand at this moment."""
        own = [client.identity.person] if client.identity else []
        tables = (each for each in self._entries(own) if not each.is_tournament)
        if found := places.destination(tables, own, needs_seat=request.needs_seat):
            if found.place.has_room or not found.people.isdisjoint(own):
                return r.Join(request.player, found.place.code)
            return r.Watch(request.player.name, found.place.code)
        seats = rules_of(request.game).spec.seats[0]
        return r.Open(request.player, request.game, seats, request.options, (), request.pack, True)

    def _entries(self, people: Iterable[str]) -> list[Entry]:
        """Return the places whose game this server has, with these people's older ones."""
        found = [*self._places.all(), *(e for person in people for e in self._places.of(person))]
        return [e for e in {e.place.code: e for e in found}.values() if e.place.game in GAMES]

    # The host

    def _add_host(self, client: Client, invitation: str) -> None:
        device = self._door.devices.get(client)
        if not client.is_host and not (device and self._accept_invitation(invitation)):
            text = "That link has been used, or is too old. Run `marketday host` for a new one."
            raise Refusal(Code.BAD_TOKEN, text)
        self.people.add_host(self._door.devices[client])
        for other in self._door.connections([self._door.devices[client]]):
            other.is_host = True
            if table := self.lobby.table_of(other):
                table.announce()

    def _rename(self, before: StoredPerson, name: str) -> None:
        person = self.people.rename(before, name)
        for client in self._door.speaking_for(person):
            client.identity = client.identity and evolve(client.identity, name=person.name)
            client.name = person.name
            self._outbox.send((client,), wire.Introduced(person.name))
        for table, seat in self._tables_of(person):
            with table.batch():
                former = table.setup.former
                renamed = (
                    evolve(s, name=person.name) if s.person == person.id else s for s in former
                )
                table.update(former=tuple(renamed))
                if seat is not None:
                    table.change_player(seat, evolve(table.occupant(seat), name=person.name))
        for tournament in self.directory.loaded.values():
            tournament.rename(person.id, person.name)

    def _remove(self, person: StoredPerson) -> None:
        for client in self._door.speaking_for(person):
            self._door.turn_out(client, Code.REMOVED, "The host has removed you.")
        for table, seat in self._tables_of(person):
            with table.batch():
                table.update(former=tuple(s for s in table.setup.former if s.person != person.id))
                if seat is not None:
                    table.update_seat(seat, key=None, person=None, earlier_wins=0, came_from=None)
                    joining.give_up(table, seat)
        for tournament in self.directory.loaded.values():
            for entrant in tournament.stored.entrants:
                if entrant.person == person.id and tournament.stored.phase != "over":
                    tournament.remove(entrant.name)
        self.people.remove(person)

    def _tables_of(self, person: StoredPerson) -> Iterable[tuple[Table, int | None]]:
        """Yield each table that has the person's name, with their seat if they have one."""
        with self.lobby.resources.journal.reading() as read:
            games = [saved.table.setup.id for saved in read.tables_with_people(person.id)]
        for game_id in games:
            with suppress(Refusal):  # A table that cannot be read keeps the old name.
                if table := self.lobby.by_id(game_id):
                    yield table, seating.seat_of(table.setup, None, person.id)

    def _end(self, table: Table) -> None:
        if table.setup.tournament:
            raise Refusal(*REASONS["tournament"])
        with table.batch():
            table.update(closed=True)
            self.lobby.unload(table)

    # Telling

    def _changed(self) -> None:
        """Deal with a change in a later turn of the loop, as a table may be in the middle of it."""
        if self._door.devices:
            self._settling.start(0, self._door.settle)
        if self._followers:
            wait = self._sent_at + INTERVAL - self.lobby.resources.timers.now()
            self._sending.start(wait, lambda: self._send_room(list(self._followers)))

    def _send_room(self, clients: list[Client]) -> None:
        """Send each client the room, unless it has it. Most get the same, which is made once."""
        self._sent_at = self.lobby.resources.timers.now()
        kept = [entry for entry in self._entries(()) if places.is_kept(entry)]
        recent = (entry for entry in kept if entry.is_recent)
        latest = nlargest(_MOST_LISTED, recent, lambda entry: (entry.is_on, entry.place.visited))
        by_person = defaultdict(list)
        for entry in kept:
            for person in entry.people:
                by_person[person].append(entry)
        alike: dict[tuple[tuple[str, ...], bool, str], list[Client]] = defaultdict(list)
        for client in clients:
            held = self.people.held_by(self._door.devices.get(client, ""))
            own = tuple(
                person.id for person, _ in held if person.id in by_person or self._wanted[client]
            )
            alike[own, client.is_host, self._wanted[client]].append(client)
        for (own, is_host, code), group in alike.items():
            entries = kept if is_host else [*latest, *(e for each in own for e in by_person[each])]
            info = self._info(entries, self._places.at(code) if code else [], own, is_host=is_host)
            known = {id(last): last for last in map(self._followers.get, group)}
            same = {key for key, last in known.items() if last == info}
            self._outbox.send([c for c in group if id(self._followers[c]) not in same], info)
            self._followers.update(dict.fromkeys(group, info))

    def _info(
        self, kept: list[Entry], wanted: list[Entry], own: tuple[str, ...], *, is_host: bool
    ) -> wire.RoomInfo:
        people, shown, codes = self.people.all, [], defaultdict(list)
        for entry in {each.place.code: each for each in (*kept, *wanted)}.values():
            mine = tuple(people[person].name for person in own if person in entry.people)
            if mine or is_host or entry in wanted or (entry.on_offer and entry.is_recent):
                shown.append(evolve(entry.place, mine=mine) if mine else entry.place)
            for person in entry.people if is_host or entry in wanted or entry.is_recent else ():
                codes[person].append(entry.place.code)
        listed = people.values() if is_host else filter(None, map(people.get, codes))
        everyone = (
            wire.PersonInfo(person.name, self._door.is_here(person), tuple(codes[person.id]))
            for person in sorted(listed, key=lambda person: name_key(person.name))
        )
        destination, featured = places.destination(kept, own), places.featured(kept)
        return wire.RoomInfo(
            tuple(shown),
            destination.place.code if destination else None,
            featured.place.code if featured else None,
            tuple(person for person in everyone if is_host or not person.here),
            is_host,
        )
