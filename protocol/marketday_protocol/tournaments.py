"""The requests and notices of tournaments. Their games are played with the ordinary ones."""

from collections.abc import Iterable
from typing import Literal

from attrs import Factory, field, frozen

from marketday_protocol.model import Label, Pack, Scalar, Tag
from marketday_protocol.notices import Kind, Notice
from marketday_protocol.requests import Player, Request

CODE_PREFIX = "T"
"""This letter begins every tournament's code, and no table's."""
MAX_ENTRANTS = 200
DEFAULT_GAMES = 10
MAX_GAMES = 100
MAX_MINUTES = 600
TournamentPhase = Literal["waiting", "playing", "final", "over"]
ForfeitReason = Literal["absent", "clock", "left"]
Control = Literal[
    "start", "pause", "resume", "end", "go_on", "close", "open", "chat_on", "chat_off"
]  # fmt: skip


def normal_code(typed: str) -> str:
    """Return a table's or a tournament's code, whatever its letter case and spacing."""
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
    """The number of games for each entrant. It is not used with `minutes`."""
    options: dict[str, Scalar] = Factory(dict)
    starts_at: int | None = None
    """The tournament starts by itself when this many have entered."""
    final: bool = False
    pack: Pack | None = None
    minutes: float | None = None
    """The tournament runs by the clock, and its bell rings this long after the start."""


@frozen
class Enter(Request):
    """Enter a tournament, or return to it as the entrant that has the player's token."""

    tag = Tag(33, "enter")
    player: Player
    tournament: str
    """The tournament's code."""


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
    """The organiser steers the tournament. The next four requests are the organiser's too."""

    tag = Tag(36, "control_tournament")
    action: Control
    """`go_on` stops waiting for those that a Holdup names. `close` and `open` are of the entry."""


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
    """Ask for the record of a finished game."""

    tag = Tag(40, "get_tournament_record")
    number: int
    """The game's number, as in PlayedGame."""


@frozen
class LeaveGame(Request):
    """An entrant's `leave` that does nothing if it has been taken to another table meanwhile."""

    tag = Tag(41, "leave_game")
    id: str
    """The table's id, as in `seated`. It is empty for an `idle` entrant, who is at no table."""


@frozen
class Oversee(Request):
    """The room's host becomes an organiser of a tournament, whoever opened it."""

    tag = Tag(42, "oversee")
    tournament: str


@frozen
class Withdraw(Request):
    """Leave the tournament. After the start, nobody waits for the entrant until it comes back."""

    tag = Tag(43, "withdraw")


@frozen
class Entered(Notice):
    """The answer to `organise`, `enter` and `watch_tournament`."""

    tag = Tag(32, "entered")
    tournament: str
    name: str | None
    """The entrant's name, with a number if it was taken. An organiser or a watcher has none."""
    token: str | None = field(repr=False)


@frozen
class Entrant:
    name: str
    kind: Kind
    connected: bool
    rank: int | None
    """Ranks count from 1. A house bot or a removed entrant has none, nor has anyone at first."""
    games: int
    wins: float
    """A shared win is split."""
    forfeits: int
    table: str | None
    """The code of the table at which it is playing."""
    removed: bool = False
    """Whether the organiser has removed it since the start."""
    score: float = 0
    """The figure that ranks it: its wins, or with a `par` its wins in that many games."""
    final_place: int | None = None
    forfeited_for: tuple[ForfeitReason, ...] = ()
    """Each reason for which it has forfeited a game."""
    late: bool = False
    idle: bool = False
    """True if it has stopped moving, and gets no game until it sends `leave_game`."""


@frozen
class Holdup:
    """The reason why no game is being played."""

    missing: tuple[str, ...]
    """The names of the entrants that are waited for."""
    outage: bool
    """True if most were lost at once, which pauses every game. If not, each game left needs one."""
    minutes: int | None
    """The minutes until the event goes on without them, or None if the organiser decides."""


@frozen
class TournamentInfo(Notice):
    """Everything about a tournament. It is sent when any of it changes, at most twice a second."""

    tag = Tag(33, "tournament")
    tournament: str
    game: str
    seats: int
    games: int
    """The number of games for each entrant, without the final. It is 0 with `minutes`."""
    starts_at: int | None
    final: bool
    """True if the tournament ends with a final."""
    phase: TournamentPhase
    paused: bool
    played: int
    scheduled: int
    entrants: tuple[Entrant, ...]
    """The entrants, the best first, or before the start in the order that they entered.

    In a large tournament a person of the room gets only the leaders and their own neighbours.
    """
    holdup: Holdup | None = None
    champion: str | None = None
    """The winner's name, once the tournament is over and if anyone was ranked."""
    drawn_final: tuple[str, ...] = ()
    """The finalists who drew for first place. The champion stood highest before the final."""
    pack: Label = Factory(dict)
    """The pack's title, if it has one."""
    entered: int = 0
    """The number of entrants."""
    entry_open: bool = False
    chat: bool = False
    minutes: float | None = None
    seconds_left: int | None = None
    """The seconds until the bell, with `minutes`. A notice is sent for each minute that passes."""
    likely_minutes: int | None = None
    """Without `minutes`, an estimate of how long the games that are left will take."""
    par: int | None = None
    """The number of games to which scores are scaled, if entrants do not all get as many."""


@frozen
class Tournaments(Notice):
    """The tournaments that are not over, without their entrants."""

    tag = Tag(34, "tournaments")
    tournaments: tuple[TournamentInfo, ...]


@frozen
class Forfeited(Notice):
    """The entrant has lost its seat to a house bot, and is at no table until its next game."""

    tag = Tag(35, "forfeited")
    reason: ForfeitReason


@frozen
class Featured(Notice):
    """The table that a watcher is sent next is the featured one."""

    tag = Tag(36, "featured")
    replay: bool
    """True if the game is over, and is shown again at a pace that people can follow."""


@frozen
class CalledOff(Notice):
    """The entrant's game does not count, because one of its players had not moved."""

    tag = Tag(38, "called_off")


@frozen
class Overheard(Notice):
    """A line of chat at one of the tournament's tables, for its organisers."""

    tag = Tag(39, "overheard")
    table: str
    name: str
    text: str


@frozen
class Awaited:
    name: str
    table: str
    seconds: int
    """The entrant has had its open decision for at least this long."""


@frozen
class Waits(Notice):
    """The entrants who are holding a table up, for the organisers."""

    tag = Tag(40, "waits")
    awaited: tuple[Awaited, ...]


@frozen
class PlayedGame:
    number: int
    """The game's place in the schedule, from 0."""
    names: tuple[str, ...]
    winners: tuple[int, ...]
    """The seats that won. One that forfeited is never among them."""
    totals: tuple[int, ...]
    forfeited: tuple[int, ...]
    final: bool
    places: tuple[int, ...] = ()
    scores: tuple[int, ...] = ()
    """The places and the scores are by seat, as in the game's `Result`."""
    reasons: tuple[ForfeitReason, ...] = ()
    """The reason for each of `forfeited`."""
    sums_right: tuple[int, ...] = ()
    sums_done: tuple[int, ...] = ()
    """With the option `sums`, each seat's sums that were right at the first try, and all it did."""


@frozen
class Results(Notice):
    """The answer to `get_results`: every finished game."""

    tag = Tag(37, "results")
    games: tuple[PlayedGame, ...]


OrganiserRequest = (
    ControlTournament | AddHouseEntrant | RemoveEntrant | GetResults | GetTournamentRecord
)


def sums_by_name(games: Iterable[PlayedGame]) -> dict[str, tuple[int, int]]:
    """Return each player's sums that were right at the first try, and all that they did."""
    totals: dict[str, tuple[int, int]] = {}
    for game in games:
        for name, right, done in zip(game.names, game.sums_right, game.sums_done, strict=False):
            so_far = totals.get(name, (0, 0))
            totals[name] = so_far[0] + right, so_far[1] + done
    return totals
