"""The room's people and the devices that hold them, as the journal stores them."""

import os
from functools import cached_property

from attrs import evolve

from marketday_protocol.errors import Code, Refusal
from marketday_protocol.room import Claim
from marketday_protocol.text import name_key, quoted
from marketday_server.live.journal.stored import Standing, StoredDevice, StoredPerson
from marketday_server.live.tables.client import Identity
from marketday_server.live.tables.limits import past_limit
from marketday_server.live.tables.resources import Resources
from marketday_server.live.tables.seating import checked_name, unique_name

_MOST_DEVICES = 100
"""A person keeps this many devices, the latest. Each cleared browser counts as a new one."""


class People:
    """The people. A device is known by the hash of its token. The methods raise Refusal."""

    def __init__(self, resources: Resources) -> None:
        self._journal, self._limit = resources.journal, resources.limits.people
        self._by_name: dict[str, str] = {}
        self._by_device: dict[str, dict[str, StoredDevice]] = {}
        """The ids of the people whom each device holds, with its link to each."""

    @cached_property
    def all(self) -> dict[str, StoredPerson]:
        """The people by id. They are read when first needed, which a server of bots never does."""
        with self._journal.reading() as read:
            return {person.id: self._index(person) for person in read.people()}

    @cached_property
    def hosts(self) -> set[str]:
        with self._journal.reading() as read:
            return read.hosts()

    def named(self, name: str) -> StoredPerson | None:
        return self.all.get(self._by_name.get(name_key(name), ""))

    def get(self, name: str) -> StoredPerson:
        if person := self.named(name):
            return person
        raise Refusal(Code.BAD_NAME, f"Nobody here is called {quoted(name)}.")

    def held_by(self, device: str) -> list[tuple[StoredPerson, StoredDevice]]:
        people = self.all
        return [(people[held], own) for held, own in self._by_device.get(device, {}).items()]

    def identity(self, device: str, name: str, claim: Claim) -> Identity | None:
        """Return the person whom a device means by a name, if it holds them.

        That may be one who gave this name and has another, as a namesake or after a change.
        """
        named, held = self.named(name), self.held_by(device)
        current = [each for each in held if each[0] is named and claim != "other"]
        former = [
            (person, own)
            for person, own in held
            if person is not named and name_key(own.called) == name_key(name)
            if not (named and claim == "same")
        ]
        for person, own in current + former:
            return Identity(person.id, person.name, own.circle, own.standing)
        return None

    def add(self, device: str, name: str) -> Identity:
        """Make a new person on a device. A name that is taken gets a number."""
        if len(self.all) >= self._limit:
            raise past_limit(self._limit, "people on this server")
        taken = self._by_name if self.named(name) else ()
        person = StoredPerson(os.urandom(8).hex(), unique_name(name, taken))
        return self.link(person, device, name, "trusted")

    def link(
        self, person: StoredPerson, device: str, called: str, standing: Standing, circle: str = ""
    ) -> Identity:
        """Let a device hold a person. With no `circle`, it keeps its own or starts one."""
        circles = (own.circle for own in person.devices if own.key == device)
        own = StoredDevice(device, circle or next(circles, os.urandom(8).hex()), standing, called)
        others = [each for each in person.devices if each.key != device]
        self._save(evolve(person, devices=(*others, own)[-_MOST_DEVICES:]))
        return Identity(person.id, person.name, own.circle, standing)

    def take_back(self, person_id: str, device: str) -> set[str]:
        """Drop the unvouched devices that came after this one, and return them."""
        person = self.all[person_id]
        at = [own.key for own in person.devices].index(device)
        circle, later = person.devices[at].circle, person.devices[at + 1 :]
        dropped = {o.key for o in later if o.standing == "unvouched" and o.circle != circle}
        if dropped:
            kept = tuple(own for own in person.devices if own.key not in dropped)
            self._save(evolve(person, devices=kept))
        return dropped

    def adopt(self, device: str, earlier: set[str]) -> None:
        """Give a device the people whom these tokens held before the journal knew devices."""
        held = {person.id: person for key in earlier - {device} for person, _ in self.held_by(key)}
        for person in held.values():
            # The device stands in for its latest token, whose game is the likeliest to be running.
            *_, latest = (own for own in person.devices if own.key in earlier)
            devices = tuple(
                evolve(own, key=device) if own is latest else own
                for own in person.devices
                if own is latest or not (own.key == device or own.key in earlier)
            )
            self._save(evolve(person, devices=devices))

    def rename(self, person: StoredPerson, name: str) -> StoredPerson:
        name = checked_name(name)
        if self.named(name) not in (None, person):
            raise Refusal(Code.NAME_TAKEN, f"Someone here is already called {quoted(name)}.")
        self._save(evolve(person, name=name))
        return self.all[person.id]

    def remove(self, person: StoredPerson) -> None:
        self._unindex(self.all.pop(person.id))
        self._journal.delete_person(person)

    def add_host(self, device: str) -> None:
        self.hosts.add(device)
        self._journal.save_host(device)

    def _save(self, person: StoredPerson) -> None:
        if before := self.all.get(person.id):
            self._unindex(before)
        self.all[person.id] = self._index(person)
        self._journal.save_person(person)

    def _index(self, person: StoredPerson) -> StoredPerson:
        self._by_name[name_key(person.name)] = person.id
        for own in person.devices:
            self._by_device.setdefault(own.key, {})[person.id] = own
        return person

    def _unindex(self, person: StoredPerson) -> None:
        self._by_name.pop(name_key(person.name), None)
        for own in person.devices:
            self._by_device[own.key].pop(person.id, None)
