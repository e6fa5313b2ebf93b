"""The editions that the room keeps, and who may change them."""

import hmac
import os
from collections.abc import Collection
from functools import cached_property

from attrs import evolve

from marketday_protocol import codec
from marketday_protocol import editions as wire
from marketday_protocol.errors import Code, Refusal
from marketday_protocol.model import Pack
from marketday_server.engine.packs import check_pack, drafts, read_document, schema
from marketday_server.engine.packs.writing import cover
from marketday_server.engine.rules import rules_of
from marketday_server.live.journal.stored import StoredEdition, StoredMaker
from marketday_server.live.room.people import People
from marketday_server.live.tables.client import Client
from marketday_server.live.tables.limits import past_limit
from marketday_server.live.tables.resources import Resources
from marketday_server.live.tables.timers import Timer

_INTERVAL = 0.5
"""Whoever changes a draft is answered at once, and its other makers hear within these seconds."""
_MOST_MAKERS = 500


class Editions:
    def __init__(self, resources: Resources, people: People) -> None:
        self._journal, self._outbox, self._people = resources.journal, resources.outbox, people
        self._limit = resources.limits.editions
        self._open: dict[Client, tuple[str, int]] = {}
        """The id of each client's open edition, and the serial of its last change."""
        self._changed: set[str] = set()
        self._telling = Timer(resources.timers)

    @cached_property
    def _all(self) -> dict[str, StoredEdition]:
        with self._journal.reading() as read:
            return {each.id: each for each in read.editions()}

    def handle(self, client: Client, request: wire.EditionRequest, device: str) -> None:
        """Carry out a request from a client that has shown this device, or "". Raises Refusal."""
        match request:
            case wire.ListEditions():
                self._list(client, device)
            case wire.GetEdition():
                edition = self._with_latest_pack(self._get(request.id))
                self._outbox.send((client,), wire.EditionPack(edition.pack))
            case wire.NewEdition(pack):
                self._follow(client, self._add(client, pack))
            case wire.OpenEdition():
                edition = self._get(request.id)
                if hmac.compare_digest(request.key.encode(), edition.key.encode()):
                    edition = self._with_maker(edition, client)
                self._follow(client, _permitted(client, edition))
            case wire.DeleteEdition():
                self._delete(self._opened_by(client), client)
                self._list(client, device)
            case _:
                self._change(client, self._opened_by(client), request)

    def disconnect(self, client: Client) -> None:
        self._open.pop(client, None)

    def _get(self, edition_id: str) -> StoredEdition:
        if edition := self._all.get(edition_id):
            return edition
        raise _unknown()

    def _opened_by(self, client: Client) -> StoredEdition:
        return _permitted(client, self._get(self._open.get(client, ("", 0))[0]))

    def _add(self, client: Client, pack: Pack) -> StoredEdition:
        if len(self._all) >= self._limit:
            raise past_limit(self._limit, "editions on this server. Delete one first")
        if client.identity is None:
            raise Refusal(Code.NOT_MAKER, "Say who you are before you make an edition.")
        check_pack(rules_of(pack.tag.name), pack)
        edition_id, key = os.urandom(4).hex(), os.urandom(8).hex()
        return self._with_maker(StoredEdition(edition_id, key, pack, drafts.to_draft(pack)), client)

    def _with_maker(self, edition: StoredEdition, client: Client) -> StoredEdition:
        if client.identity is None or _is_maker(client, edition):
            return edition
        if len(edition.makers) >= _MOST_MAKERS:
            raise past_limit(_MOST_MAKERS, "makers of one edition")
        maker = StoredMaker(client.identity.person, client.identity.circle)
        return self._save(evolve(edition, makers=(*edition.makers, maker)))

    def _change(
        self, client: Client, edition: StoredEdition, request: wire.ChangeDraft | wire.MoveItem
    ) -> None:
        game = edition.pack.tag.name
        try:
            if isinstance(request, wire.MoveItem):
                values = drafts.moved(game, edition.values, request.path, request.place)
            else:
                values = drafts.changed(game, edition.values, request.path, request.value)
            if len(codec.pack(values)) > max(schema.MAX_BYTES, len(codec.pack(edition.values))):
                raise past_limit(schema.MAX_BYTES // 2**10, "KiB in an edition")
            edition = self._save(evolve(edition, values=values))
        finally:
            self._follow(client, edition, request.serial)

    def _delete(self, edition: StoredEdition, client: Client) -> None:
        del self._all[edition.id], self._open[client]
        self._journal.delete_edition(edition)
        for other in self._followers({edition.id}):
            del self._open[other]
            self._outbox.refuse(other, _unknown())

    def _save(self, edition: StoredEdition) -> StoredEdition:
        self._all[edition.id] = edition
        self._journal.save_edition(edition)
        if not self._changed:
            self._telling.start(_INTERVAL, self._tell)
        self._changed.add(edition.id)
        return edition

    def _with_latest_pack(self, edition: StoredEdition) -> StoredEdition:
        """Make the draft the edition's pack, unless it has mistakes."""
        pack = read_document(drafts.to_document(edition.pack.tag.name, edition.values))
        if isinstance(pack, Pack) and pack != edition.pack:
            edition = self._all[edition.id] = evolve(edition, pack=pack)
            self._journal.save_edition(edition)
        return edition

    def _settle(self) -> None:
        for edition_id in self._changed & self._all.keys():
            self._with_latest_pack(self._all[edition_id])

    # Telling

    def _tell(self) -> None:
        self._settle()
        for client in self._followers(self._changed):
            edition_id, serial = self._open[client]
            self._follow(client, self._all[edition_id], serial)
        self._changed.clear()
        self._outbox.flush_soon()

    def _followers(self, ids: Collection[str]) -> list[Client]:
        return [client for client, (opened, _serial) in self._open.items() if opened in ids]

    def _follow(self, client: Client, edition: StoredEdition, serial: int = 0) -> None:
        self._open[client] = edition.id, serial
        game, makers = edition.pack.tag.name, self._names(edition)
        draft = wire.Draft(edition.id, edition.key, game, edition.values, makers, serial)
        self._outbox.send((client,), draft)

    def _list(self, client: Client, device: str) -> None:
        self._settle()
        held = {person.id for person, _link in self._people.held_by(device)}
        listed = (
            wire.EditionInfo(
                each.id,
                each.pack.tag.name,
                each.pack.title,
                cover(each.pack),
                self._names(each),
                client.is_host or any(maker.person in held for maker in each.makers),
            )
            for each in reversed(self._all.values())
        )
        self._outbox.send((client,), wire.Editions(tuple(listed)))

    def _names(self, edition: StoredEdition) -> tuple[str, ...]:
        people = filter(None, (self._people.all.get(maker.person) for maker in edition.makers))
        return tuple(dict.fromkeys(person.name for person in people))


def _is_maker(client: Client, edition: StoredEdition) -> bool:
    identity = client.identity
    return any(identity and identity.may_use(each.person, each.circle) for each in edition.makers)


def _permitted(client: Client, edition: StoredEdition) -> StoredEdition:
    if client.is_host or _is_maker(client, edition):
        return edition
    if client.identity and any(each.person == client.identity.person for each in edition.makers):
        text = "Only your earlier device or the host can give you your edition back."
        raise Refusal(Code.NOT_VOUCHED, text)
    raise Refusal(Code.NOT_MAKER, "Only its makers can change that edition. Ask one for its link.")


def _unknown() -> Refusal:
    return Refusal(Code.UNKNOWN_EDITION, "That edition is not here. It may have been deleted.")
