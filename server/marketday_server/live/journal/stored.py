"""Everything as it is stored. Fields are kept by position: add them last, with a default."""

from collections.abc import Iterable
from typing import Any, Literal

from attrs import asdict, evolve, field, frozen

from marketday_protocol.deal import Proof, Terms, commit
from marketday_protocol.model import GameOver, Pack, Scalar
from marketday_protocol.notices import Absence, Kind, Return, TableKind
from marketday_protocol.options import house_rules
from marketday_protocol.record import Turn
from marketday_protocol.requests import Autoplay
from marketday_protocol.result import result_of
from marketday_protocol.sums import Sum
from marketday_protocol.tournaments import ForfeitReason, PlayedGame, TournamentPhase
from marketday_server.engine.referee import Referee

Standing = Literal["trusted", "vouched", "unvouched"]


@frozen
class StoredDevice:
    """A device that holds a person."""

    key: str = field(repr=False)
    """The hash of the device's token."""
    circle: str
    """Devices that vouched for each other have the same circle, and see each other's picks."""
    standing: Standing
    """Only a trusted device has all that is the person's. The others have their seats."""
    called: str
    """The name by which the device knows the person, who may have got another since."""


@frozen
class StoredPerson:
    id: str
    name: str
    devices: tuple[StoredDevice, ...] = ()
    """The person's devices, the earliest first."""


@frozen
class StoredSeat:
    name: str
    kind: Kind
    key: str | None = field(default=None, repr=False)
    """The hash of the token that holds the seat. In a `person`'s seat, it is of the `circle`."""
    commitment: str | None = None
    bot: str | None = None
    """The house bot whose seat this is."""
    auto: Autoplay = "off"
    stand_in: bool = False
    clock: float | None = None
    """The seconds for a decision, where they differ from the table's option."""
    absence: Absence | None = None
    """The reason for the stand-in."""
    earlier_wins: int = 0
    """The owner's wins in the earlier games at this table."""
    came_from: int | None = None
    """The seat that the owner had in the last game."""
    receipts: tuple[str, ...] = ()
    """The ids of the seat's last moves that came in idempotent requests."""
    person: str | None = None
    """The id of the person whose seat this is."""
    circle: str | None = None
    """The circle of the devices that may see the seat's secrets while it has no decision open."""
    returned: Return | None = None
    ready: bool = True
    sum: Sum | None = None
    """The latest sum that the seat was set."""
    sums_right: int = 0
    sums_done: int = 0

    @property
    def owner(self) -> str:
        """Return what stands for the seat's owner at this table, from one game to the next."""
        return self.person or f"{self.kind} {self.name}"

    def for_next_game(self, came_from: int, wins: int) -> "StoredSeat":
        """Return the seat as it waits for its owner to ask for another game."""
        return StoredSeat(
            self.name,
            self.kind,
            self.key,
            bot=self.bot,
            earlier_wins=wins,
            came_from=came_from,
            person=self.person,
            circle=self.circle,
            ready=self.kind == "house",
        )


@frozen
class StoredDeal:
    rules: int
    started: str
    secret: str = field(repr=False)
    values: tuple[str | None, ...] | None = field(default=None, repr=False)
    """The seats' random values, once they have been revealed."""
    names: tuple[str, ...] | None = None
    people: tuple[int, ...] | None = None
    """The terms' `seats` and `people` are stored here once a seat has changed hands."""


@frozen(slots=False)  # So that `changed` can copy it, as each game does a dozen times.
class TableSetup:
    """A table as it is set for one game, without its pack and its moves."""

    id: str
    """The game's id. The code stays from game to game."""
    code: str
    seats: tuple[StoredSeat | None, ...]
    options: dict[str, Scalar]
    opener: int | None = 0
    """The seat that hosts the table whenever its owner is there."""
    quick: bool = False
    rematch: bool = False
    """True if the game starts by itself once the table is full and all are ready."""
    paused: bool = False
    deal: StoredDeal | None = None
    tournament: str | None = None
    """The code of the tournament that runs this table. Such a table has no host."""
    off: tuple[str, ...] = ()
    """This is not empty at a table that a script runs, nor at an earlier release's tournament."""
    paused_by: str | None = None
    adjourned: bool = False
    next_id: str | None = None
    next_code: str | None = None
    """The id and the code of the next game. Before format 4, each game had a code of its own."""
    hold_rematch: bool = False
    """True if the next game was to wait for its host. Only formats before 4 set this."""
    earlier_games: int = 0
    paced: bool = False
    """True if bots keep to the pace even with no person at the table."""
    last_id: str | None = None
    """The id of the game before this one."""
    former: tuple[StoredSeat, ...] = ()
    """Those who have played here and have no seat now, for their wins."""
    grows: bool = False
    against_bots: bool = False
    """True if a person opened the table with bots in all other seats."""
    visited: int = 0
    """The time at which a person last came or finished a game, in seconds since 1970."""
    closed: bool = False
    """True if the room's host has ended the table."""

    @property
    def kind(self) -> TableKind:
        if self.tournament or self.off:
            return "tournament" if self.tournament else "lesson"
        if self.quick:
            return "quick_match"
        return "solo" if self.is_solo else "family"

    @property
    def is_solo(self) -> bool:
        """Return whether one person plays against bots here, so that it is not on offer."""
        return self.against_bots and len(self.players) == 1

    @property
    def players(self) -> list[StoredSeat]:
        """The seats that people and users' bots hold."""
        return [seat for seat in self.seats if seat and seat.kind != "house"]

    @property
    def people(self) -> list[str]:
        """The ids of the room's people who have a seat."""
        return [seat.person for seat in self.seats if seat and seat.person]

    @property
    def forgiving(self) -> bool:
        """Return whether polls are allowed. Quick matches and format 1 journals lack the option."""
        default = not (self.quick or self.rematch)
        return bool(self.options.get("forgiving", default)) and not self.tournament

    def games(self, result: GameOver | None) -> int:
        """Return how many games have had a winner at this table."""
        return self.earlier_games + bool(result and result.winners)

    def wins(self, at: int, result: GameOver | None) -> int:
        """Return a seat's wins at this table. A stand-in wins nothing for one who left."""
        seat = self.seats[at]
        if seat is None:
            return 0
        return seat.earlier_wins + bool(result and at in result.winners and seat.absence != "left")


@frozen
class StoredTable:
    number: int
    """The table's row in the journal."""
    setup: TableSetup
    pack: Pack

    def terms(self) -> Terms:
        setup, deal = self.setup, self.setup.deal
        assert deal is not None
        seats = [seat for seat in setup.seats if seat]
        people = tuple([at for at, seat in enumerate(seats) if seat.kind == "person"])
        return Terms(
            game=self.pack.tag.name,
            rules=deal.rules,
            id=setup.id,
            table=setup.code,
            started=deal.started,
            seats=deal.names or tuple([seat.name for seat in seats]),
            people=people if deal.people is None else deal.people,
            options=house_rules(setup.options),
            commitment=commit(deal.secret),
            commitments=tuple([seat.commitment for seat in seats]),
            pack=self.pack,
        )

    def replay(self, turns: Iterable[Turn]) -> Referee | None:
        """Return the game after these moves, or None if it has not been dealt. Raises Refusal."""
        deal = self.setup.deal
        if deal is None or deal.values is None:
            return None
        referee = Referee(self.terms(), Proof(deal.secret, deal.values), live=True)
        if self.setup.forgiving:
            referee.enable_polls()
        for turn in turns:
            referee.play(turn)
        return referee


@frozen
class StoredEntrant:
    name: str
    kind: Kind
    key: str | None = field(default=None, repr=False)
    """The hash of the entrant's token."""
    bot: str | None = None
    """The name of the house bot, if the entrant is one."""
    removed: bool = False
    person: str | None = None
    circle: str | None = None
    """The id of the entrant's person, and the circle of the device that entered."""
    late: float = 0
    """The part of the tournament, from 0 to 1, that had gone by when it entered."""


@frozen
class StoredTournament:
    """Everything about a tournament, except its games."""

    code: str
    key: str = field(repr=False)
    """The hash of the organiser's token."""
    pack: Pack = field(repr=False)
    seats: int
    games: int
    options: dict[str, Scalar]
    starts_at: int | None
    final: bool
    phase: TournamentPhase = "waiting"
    paused: bool = False
    entrants: tuple[StoredEntrant, ...] = ()
    """No entrant is taken out after the start, so a lineup names them by index."""
    minutes: float | None = None
    bell: float | None = None
    """The time at which the bell rings, in seconds since 1970. A pause moves it when it ends."""
    paused_at: float | None = None
    ended: bool = False
    """True once the organiser has ended it, though its games may still be playing out."""
    entry_closed: bool = False
    offered_until: float | None = None
    """A host's own tournament is on offer until this time, even with no organiser connected."""


@frozen
class StoredGame:
    number: int
    """The game's place in the schedule, from 0."""
    lineup: tuple[int | None, ...]
    """The entrant in each seat, or None for a house bot that fills the table."""
    final: bool = False
    table_id: str | None = None
    """The id of the game's table, once it has begun."""
    result: PlayedGame | None = None
    called_off: bool = False

    def with_result(
        self, referee: Referee, reasons: tuple[ForfeitReason, ...] = ()
    ) -> "StoredGame":
        """Return this game with the result that its referee has come to."""
        end, result = referee.public.result, result_of(referee.public)
        assert end is not None
        names, final = referee.terms.seats, self.final
        played = PlayedGame(self.number, names, totals=end.totals, final=final, **asdict(result))
        return evolve(self, result=evolve(played, reasons=reasons))


@frozen
class StoredMaker:
    person: str
    circle: str


@frozen
class StoredEdition:
    id: str
    key: str = field(repr=False)
    """The secret in the edition's link. Its makers are shown it, so it is not hashed."""
    pack: Pack
    """The draft as it was when it last had no mistakes."""
    values: dict[str, Any]
    """The draft. A release that adds a key to a pack's format must add it to these."""
    makers: tuple[StoredMaker, ...] = ()
