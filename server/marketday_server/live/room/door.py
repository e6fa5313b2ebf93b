"""Letting a device in as a person: at once, or when someone who knows them vouches for it."""

from collections.abc import Iterable
from itertools import count

from attrs import define

from marketday_protocol.deal import commit
from marketday_protocol.errors import Code, Refusal
from marketday_protocol.room import (
    AwaitingVouch,
    Introduce,
    Introduced,
    Vouch,
    VouchRequest,
    VouchRequests,
)
from marketday_protocol.text import quoted
from marketday_server.live.journal.stored import StoredPerson
from marketday_server.live.room.people import People
from marketday_server.live.room.places import Places, is_kept
from marketday_server.live.tables.client import Client, Identity
from marketday_server.live.tables.limits import past_limit
from marketday_server.live.tables.lobby import Lobby
from marketday_server.live.tables.seating import checked_name, token_key

_MOST_EARLIER = 200


@define
class _Claim:
    """A device's open claim to be a person's."""

    id: int
    person: str
    called: str
    everything: bool
    """True if the device asks for more than the person's seats."""
    told: AwaitingVouch | None = None


class Door:
    """Knows which device each connection is. Call `settle` when anyone comes, goes or moves."""

    def __init__(self, lobby: Lobby, people: People, places: Places) -> None:
        self.devices: dict[Client, str] = {}
        """The hash of each connection's device token, if it has shown one."""
        self._connections: dict[str, dict[Client, None]] = {}
        """The connections of each device that has any."""
        self._lobby, self._people, self._places = lobby, people, places
        self._outbox = lobby.resources.outbox
        self._claims: dict[Client, _Claim] = {}
        self._asked: dict[Client, tuple[VouchRequest, ...]] = {}
        """The requests that each connection has been sent and can answer."""
        self._ids = count(1)

    def connections(self, devices: Iterable[str]) -> list[Client]:
        return [client for device in devices for client in self._connections.get(device, ())]

    def is_here(self, person: StoredPerson) -> bool:
        return any(own.key in self._connections for own in person.devices)

    def speaking_for(self, person: StoredPerson) -> list[Client]:
        theirs = self.connections(own.key for own in person.devices)
        return [each for each in theirs if each.identity and each.identity.person == person.id]

    def introduce(self, client: Client, request: Introduce) -> None:
        """Answer a device, or keep its claim open. Raises Refusal."""
        people, device = self._people, token_key(request.device)
        name = request.name and checked_name(request.name)
        if len(request.earlier) > _MOST_EARLIER:
            raise past_limit(_MOST_EARLIER, "earlier tokens")
        people.adopt(device, set(map(commit, request.earlier)))
        self.disconnect(client)
        self.devices[client], client.identity, client.is_host = device, None, device in people.hosts
        self._connections.setdefault(device, {})[client] = None
        if not name:
            self._outbox.send((client,), Introduced(""))
            return
        held = people.identity(device, name, request.claim)
        person = people.all[held.person] if held else people.named(name)
        if held and (request.claim != "everything" or held.standing == "trusted"):
            self._admit(client, held)
        elif person is None or request.claim == "other":
            self._admit(client, people.add(device, name))
        elif not (held or self.is_here(person) or any(map(is_kept, self._places.of(person.id)))):
            self._admit(client, people.link(person, device, name, "unvouched"))
        elif request.claim == "unsure":
            raise Refusal(Code.NAME_TAKEN, f"Someone here is already called {quoted(person.name)}.")
        else:
            everything = request.claim == "everything"
            self._claims[client] = _Claim(next(self._ids), person.id, name, everything)
            self.settle()

    def vouch(self, voucher: Client, request: Vouch) -> None:
        """Answer a claim. One that someone else has just answered is let be."""
        for asker, claim in list(self._claims.items()):
            if claim.id == request.id and voucher in self._vouchers(asker, claim):
                if request.yes:
                    self._grant(asker, claim, voucher)
                else:
                    self._refuse(asker, "Nobody vouched for this device.")

    def disconnect(self, client: Client) -> None:
        self._claims.pop(client, None)
        if device := self.devices.pop(client, None):
            del self._connections[device][client]
            if not self._connections[device]:
                del self._connections[device]

    def turn_out(self, client: Client, code: Code, text: str) -> None:
        """Stop a connection from speaking for its person. It stays in a tournament."""
        table = self._lobby.table_of(client)
        client.identity = None
        if table and not table.setup.tournament:
            table.dismiss(client, code, text)

    def settle(self) -> None:
        """Ask whoever can vouch for each claim, and grant the seats where there is nobody."""
        asked: dict[Client, tuple[VouchRequest, ...]] = {}
        for asker, claim in list(self._claims.items()):
            if (person := self._people.all.get(claim.person)) is None:
                self._refuse(asker, "The host has removed that person.")
                continue
            vouchers, device = self._vouchers(asker, claim), self.devices[asker]
            others = [each for each in vouchers if self.devices[each] != device]
            is_away = not any(self._is_own(each, person) for each in others)
            if is_away and (alike := next((c for c in vouchers if c not in others), None)):
                self._grant(asker, claim, alike)  # The tap that asked was the voucher's own.
            elif not (others or claim.everything):
                self._grant(asker, claim, None)
            else:
                self._keep_waiting(asker, claim, others)
                for voucher in others:
                    request = VouchRequest(claim.id, person.name)
                    asked[voucher] = (*asked.get(voucher, ()), request)
        for client in {*self._asked, *asked}:
            if (requests := asked.get(client, ())) != self._asked.get(client, ()):
                self._outbox.send((client,), VouchRequests(requests))
        self._asked = asked

    def _vouchers(self, asker: Client, claim: _Claim) -> list[Client]:
        """Return the connections of the person's other devices, their table's and the host's."""
        person, device = self._people.all[claim.person], self.devices[asker]
        own = self.connections(each.key for each in person.devices if each.key != device)
        tables = () if claim.everything else self._lobby.by_person.get(person.id, ())
        seated = [each for table in tables for each in table.seated.values() if each.identity]
        people = (each for each in (*own, *seated) if each not in self._claims)
        return list(dict.fromkeys([*people, *self.connections(self._people.hosts)]))

    def _is_own(self, client: Client, person: StoredPerson) -> bool:
        return any(own.key == self.devices[client] for own in person.devices)

    def _keep_waiting(self, asker: Client, claim: _Claim, vouchers: list[Client]) -> None:
        person = self._people.all[claim.person]
        names = (
            person.name if self._is_own(each, person) else each.name if each.identity else ""
            for each in vouchers
        )
        is_host = any(each.is_host for each in vouchers)
        waiting = AwaitingVouch(tuple(dict.fromkeys(filter(None, names))), is_host)
        if waiting != claim.told:
            claim.told = waiting
            self._outbox.send((asker,), waiting)

    def _grant(self, asker: Client, claim: _Claim, voucher: Client | None) -> None:
        """Link the device. It gets the standing of its voucher, and an own device's circle."""
        person, device = self._people.all[claim.person], self.devices[asker]
        key = self.devices[voucher] if voucher else None
        own = next((each for each in person.devices if each.key == key != device), None)
        standing = own.standing if own else "vouched" if voucher else "unvouched"
        standing = "trusted" if voucher and voucher.is_host else standing
        del self._claims[asker]
        circle = own.circle if own else ""
        self._admit(asker, self._people.link(person, device, claim.called, standing, circle))

    def _refuse(self, asker: Client, text: str) -> None:
        del self._claims[asker]
        self._outbox.refuse(asker, Refusal(Code.DECLINED, text))

    def _admit(self, client: Client, identity: Identity) -> None:
        """Let a connection speak for a person. That ends the hold of later, unvouched devices."""
        speakers = self.speaking_for(self._people.all[identity.person])
        dropped = self._people.take_back(identity.person, self.devices[client])
        for other in speakers:
            if self.devices[other] in dropped:
                self.turn_out(other, Code.REPLACED, "Your seat was opened somewhere else.")
        client.identity = identity
        self._outbox.send((client,), Introduced(identity.name))
