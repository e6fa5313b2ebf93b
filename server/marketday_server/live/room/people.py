"""The room's people and the devices that hold them, as the journal stores them."""

import os
from functools import cached_property

from attrs import evolve

from marketday_protocol.errors import Code, Refusal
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

    @cached_property
    def all(self) -> dict[str, StoredPerson]:
        """The people by id. They are read when first needed, which a server of bots never does."""
        with self._journal.reading() as read:
            return {person.id: person for person in read.people()}

    @cached_property
    def hosts(self) -> set[str]:
        with self._journal.reading() as read:
            return read.hosts()

    def named(self, name: str) -> StoredPerson | None:
        key = name_key(name)
        return next((each for each in self.all.values() if name_key(each.name) == key), None)

    def get(self, name: str) -> StoredPerson:
        if person := self.named(name):
            return person
        raise Refusal(Code.BAD_NAME, f"Nobody here is called {quoted(name)}.")

    def held_by(self, device: str) -> list[tuple[StoredPerson, StoredDevice]]:
        people = self.all.values()
        return [(person, own) for person in people for own in person.devices if own.key == device]

    def identity(self, device: str, name: str, *, namesake: bool = False) -> Identity | None:
        """Return the person whom a device holds under a name, perhaps one that has changed since.

        A `namesake` is only one who gave this name, and got another because it was taken.
        """
        key, held = name_key(name), self.held_by(device)
        current = [each for each in held if name_key(each[0].name) == key]
        former = [each for each in held if name_key(each[1].called) == key and each not in current]
        for person, own in former if namesake else current + former:
            return Identity(person.id, person.name, own.circle, own.standing)
        return None

    def add(self, device: str, name: str) -> Identity:
        """Make a new person on a device. A name that is taken gets a number."""
        if len(self.all) >= self._limit:
            raise past_limit(self._limit, "people on this server")
        taken = (person.name for person in self.all.values())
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
        for person in list(self.all.values()) if earlier else ():
            old = [own for own in person.devices if own.key in earlier - {device}]
            if old:
                kept = tuple(own for own in person.devices if own not in old)
                own = old[0]
                self.link(
                    evolve(person, devices=kept), device, own.called, own.standing, own.circle
                )

    def rename(self, person: StoredPerson, name: str) -> StoredPerson:
        name = checked_name(name)
        if self.named(name) not in (None, person):
            raise Refusal(Code.NAME_TAKEN, f"Someone here is already called {quoted(name)}.")
        self._save(evolve(person, name=name))
        return self.all[person.id]

    def remove(self, person: StoredPerson) -> None:
        del self.all[person.id]
        self._journal.delete_person(person)

    def add_host(self, device: str) -> None:
        self.hosts.add(device)
        self._journal.save_host(device)

    def _save(self, person: StoredPerson) -> None:
        self.all[person.id] = person
        self._journal.save_person(person)
