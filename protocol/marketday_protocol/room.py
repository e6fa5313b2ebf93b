"""The requests and notices of the room: its people, their devices, and where they can go."""

from typing import Literal

from attrs import Factory, field, frozen

from marketday_protocol.model import Label, Pack, Scalar, Tag
from marketday_protocol.notices import Notice
from marketday_protocol.requests import Player, Request

Claim = Literal["unsure", "same", "other", "everything"]
"""A device's claim on a name that is taken: to be that person, to be another, or not yet either.

`everything` is `same`, and asks for what only the person's own device or the host can vouch for.
"""


@frozen
class Introduce(Request):
    """Say which device this is and, with a name, for whom this connection speaks."""

    tag = Tag(48, "introduce")
    device: str = field(repr=False)
    """A secret of the device's own choosing, which it keeps."""
    name: str = ""
    claim: Claim = "unsure"
    earlier: tuple[str, ...] = field(default=(), repr=False)
    """The tokens of seats and entries that the device got before the server knew people."""


@frozen
class Vouch(Request):
    """Say whether the device that asks really is that person's."""

    tag = Tag(49, "vouch")
    id: int
    yes: bool


@frozen
class FollowRoom(Request):
    """Ask for `room`, now and whenever it changes."""

    tag = Tag(50, "follow_room")
    code: str = ""
    """The code of a place to include, however old or private it is."""


@frozen
class Gather(Request):
    """Join the others, or else open a table like this one, whose seats grow as people come."""

    tag = Tag(51, "gather")
    player: Player
    game: str
    options: dict[str, Scalar] = Factory(dict)
    pack: Pack | None = None
    needs_seat: bool = False
    """Pass over the tables at which there is only a place to watch."""


@frozen
class BecomeHost(Request):
    """Make this device a host of the room, by the secret in a link from `marketday host`."""

    tag = Tag(52, "become_host")
    invitation: str = field(repr=False)


@frozen
class RenamePerson(Request):
    """The room's host gives a person another name. The next two requests are the host's too."""

    tag = Tag(53, "rename_person")
    name: str
    to: str


@frozen
class RemovePerson(Request):
    """Forget a person. Their seats go to house bots, and they leave their tournaments."""

    tag = Tag(54, "remove_person")
    name: str


@frozen
class EndPlace(Request):
    """Close a table for good, or end a tournament."""

    tag = Tag(55, "end_place")
    code: str


@frozen
class Introduced(Notice):
    """The connection speaks for the person of this name, or with "" for its device alone."""

    tag = Tag(48, "introduced")
    name: str


@frozen
class AwaitingVouch(Notice):
    """The answer to `introduce` waits until someone vouches for the device."""

    tag = Tag(49, "awaiting_vouch")
    people: tuple[str, ...]
    """The names of those who can do so just now. The person's own is for their other device."""
    host: bool
    """True if the room's host is among them."""


@frozen
class VouchRequest:
    id: int
    name: str
    """A new device says that it belongs to the person of this name."""


@frozen
class VouchRequests(Notice):
    """The open requests that this device can answer with `vouch`."""

    tag = Tag(50, "vouch_requests")
    requests: tuple[VouchRequest, ...]


@frozen
class Place:
    """A table or a tournament, as a list shows it."""

    code: str
    game: str
    playing: bool
    """True if a game, or the tournament, is under way."""
    names: tuple[str, ...]
    """The names of the people and the bots there, without house bots and entrants."""
    here: int
    """The number of them, or of the entrants, that are connected."""
    has_room: bool
    against_bots: bool
    visited: int
    """The time at which a person was last there, in seconds since 1970."""
    mine: tuple[str, ...] = ()
    """The names of this device's people who have a seat or an entry there."""
    over: bool = False
    """True for a tournament that has ended. The host is shown the latest, for their marks."""
    pack: Label = field(factory=dict, hash=False)
    """The pack's title, if it has one."""
    asking: tuple[str, ...] = ()
    """The names of those who ask for a seat that is taken."""


@frozen
class PersonInfo:
    name: str
    here: bool
    places: tuple[str, ...]
    """The codes of the tables and the tournaments at which the person has a place."""


@frozen
class RoomInfo(Notice):
    """The room as one device may see it. It is sent when it changes, at most twice a second."""

    tag = Tag(51, "room")
    places: tuple[Place, ...]
    destination: str | None
    """The code of the place where the others are, or else of one's own. See `gather`."""
    featured: str | None
    """The code of the place that a TV should show."""
    people: tuple[PersonInfo, ...]
    """The people who are away and have a place to come back to. The host gets everyone."""
    is_host: bool


HostRequest = RenamePerson | RemovePerson | EndPlace
