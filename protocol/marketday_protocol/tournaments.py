"""The requests and notices of tournaments. Their games are played with the ordinary ones."""

from typing import Literal

from attrs import Factory, field, frozen

from marketday_protocol.model import Pack, Scalar, Tag
from marketday_protocol.notices import Kind, Notice
from marketday_protocol.requests import Player, Request

CODE_PREFIX = "T"
"""Begins every tournament's code, and no table's."""
MAX_ENTRANTS = 200
MAX_GAMES = 100
TournamentPhase = Literal["waiting", "playing", "final", "over"]
ForfeitReason = Literal["absent", "clock", "left"]


def normal_code(typed: str) -> str:
    """A table's or a tournament's code, whatever its letter case and spacing."""
    return "".join(typed[:40].upper().split())


def is_tournament_code(typed: str) -> bool:
    return normal_code(typed).startswith(CODE_PREFIX)


@frozen
class Organise(Request):
    """Open a tournament, or return to the one that was opened with this token."""

    tag = Tag(32, "organise")
    token: str = field(repr=False)
    game: str
    seats: int
    games: int
    """For each entrant."""
    options: dict[str, Scalar] = Factory(dict)
    starts_at: int | None = None
    """It starts by itself when this many have entered."""
    final: bool = False
    pack: Pack | None = None


@frozen
class Enter(Request):
    """Enter a tournament, or return to it as the entrant that has the player's token."""

    tag = Tag(33, "enter")
    player: Player
    tournament: str
    """Its code."""


@frozen
class WatchTournament(Request):
    """Follow the standings, and watch one featured game after another."""

    tag = Tag(34, "watch_tournament")
    name: str
    tournament: str


@frozen
class ListTournaments(Request):
    tag = Tag(35, "list_tournaments")


@frozen
class ControlTournament(Request):
    """Only for the organiser, as are the requests below."""

    tag = Tag(36, "control_tournament")
    action: Literal["start", "pause", "resume", "end", "go_on"]
    """`go_on` stops waiting for those that a Holdup names."""


@frozen
class AddHouseEntrant(Request):
    tag = Tag(37, "add_house_entrant")
    bot: str = "steady"


@frozen
class RemoveEntrant(Request):
    tag = Tag(38, "remove_entrant")
    name: str


@frozen
class GetResults(Request):
    tag = Tag(39, "get_results")


@frozen
class GetTournamentRecord(Request):
    """Answered by `record`."""

    tag = Tag(40, "get_tournament_record")
    number: int
    """A PlayedGame's."""


@frozen
class LeaveGame(Request):
    """An entrant's `leave` that does nothing if it has been taken to another table meanwhile."""

    tag = Tag(41, "leave_game")
    id: str
    """As in `seated`."""


@frozen
class Entered(Notice):
    """The answer to `organise`, `enter` and `watch_tournament`."""

    tag = Tag(32, "entered")
    tournament: str
    name: str | None
    """The entrant's, which has a number if it was taken. None for the organiser or a watcher."""
    token: str | None = field(repr=False)


@frozen
class Entrant:
    name: str
    kind: Kind
    connected: bool
    rank: int | None
    """From 1. None before the first result, for a house bot, and for one that was removed."""
    games: int
    wins: float
    """A shared win is split."""
    forfeits: int
    table: str | None
    """The code of the table at which it is playing."""


@frozen
class Holdup:
    """Why no game is being played."""

    missing: tuple[str, ...]
    """The names of the entrants that are waited for."""
    outage: bool
    """Most were lost at once, so every game is paused. If not, each game left needs one of them."""
    minutes: int | None
    """It goes on without them within this many. None if the organiser decides."""


@frozen
class TournamentInfo(Notice):
    """All about a tournament. It is sent when any of it changes, at most twice a second."""

    tag = Tag(33, "tournament")
    tournament: str
    game: str
    seats: int
    games: int
    """For each entrant, without the final."""
    starts_at: int | None
    final: bool
    """Whether it ends with a final."""
    phase: TournamentPhase
    paused: bool
    played: int
    scheduled: int
    entrants: tuple[Entrant, ...]
    """The best first or, before the start, in the order that they entered."""
    holdup: Holdup | None = None
    champion: str | None = None
    """The winner's name, once it is over. None if it ended with nothing to win it by."""
    drawn_final: tuple[str, ...] = ()
    """The finalists who drew for first place. The champion stood highest before the final."""


@frozen
class Tournaments(Notice):
    """Those that are not over, without their entrants."""

    tag = Tag(34, "tournaments")
    tournaments: tuple[TournamentInfo, ...]


@frozen
class Forfeited(Notice):
    """The entrant has lost its seat to a house bot, and is at no table until its next game."""

    tag = Tag(35, "forfeited")
    reason: ForfeitReason


@frozen
class Featured(Notice):
    """For a watcher: the table that follows is the featured one."""

    tag = Tag(36, "featured")
    replay: bool
    """The game is over, and is shown again at a pace that people can follow."""


@frozen
class PlayedGame:
    number: int
    """Its place in the schedule, from 0."""
    names: tuple[str, ...]
    winners: tuple[int, ...]
    """Seats. One that forfeited is never among them."""
    totals: tuple[int, ...]
    forfeited: tuple[int, ...]
    final: bool
    places: tuple[int, ...] = ()
    scores: tuple[int, ...] = ()
    """With `places`, by seat, as in the game's `Result`."""


@frozen
class Results(Notice):
    """The answer to `get_results`: every finished game."""

    tag = Tag(37, "results")
    games: tuple[PlayedGame, ...]


OrganiserRequest = (
    ControlTournament | AddHouseEntrant | RemoveEntrant | GetResults | GetTournamentRecord
)
TOURNAMENT_TYPES: tuple[type[Request | Notice], ...] = (
    *(Organise, Enter, WatchTournament, ListTournaments, ControlTournament, AddHouseEntrant),
    *(RemoveEntrant, GetResults, GetTournamentRecord, LeaveGame),
    *(Entered, TournamentInfo, Tournaments, Forfeited, Featured, Results),
)
