"""Tables and tournaments as stored. Fields are kept by position: add them last, with a default."""

from collections.abc import Iterable

from attrs import asdict, evolve, field, frozen

from marketday_protocol.deal import Proof, Terms, commit
from marketday_protocol.model import GameOver, Pack, Scalar
from marketday_protocol.notices import Absence, Kind
from marketday_protocol.options import house_rules
from marketday_protocol.record import Turn
from marketday_protocol.requests import Autoplay
from marketday_protocol.result import result_of
from marketday_protocol.tournaments import PlayedGame, TournamentPhase
from marketday_server.engine.referee import Referee


@frozen
class StoredSeat:
    name: str
    kind: Kind
    key: str | None = field(default=None, repr=False)
    """The hash of the owner's token."""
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
    """The owner's wins in the games of which this is a rematch."""
    came_from: int | None = None
    """The seat that the owner had at the table before this rematch."""
    receipts: tuple[str, ...] = ()
    """The ids of the seat's last moves that came in idempotent requests."""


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


@frozen
class TableSetup:
    """Everything about a table, except its pack and its moves."""

    id: str
    code: str
    seats: tuple[StoredSeat | None, ...]
    options: dict[str, Scalar]
    opener: int | None = 0
    """The seat that hosts the table whenever its owner is there."""
    quick: bool = False
    rematch: bool = False
    """True if the table is a rematch that starts when full."""
    paused: bool = False
    deal: StoredDeal | None = None
    tournament: str | None = None
    """The code of the tournament that runs this table. Such a table has no host."""
    off: tuple[str, ...] = ()
    """The features that whoever opened the table switched off."""
    paused_by: str | None = None
    adjourned: bool = False
    next_id: str | None = None
    next_code: str | None = None
    """The id and the code of the rematch's table."""
    hold_rematch: bool = False
    earlier_games: int = 0
    paced: bool = False
    """True if bots keep to the pace even with no person at the table."""

    @property
    def forgiving(self) -> bool:
        """Return whether polls are allowed. Quick matches and format 1 journals lack the option."""
        default = not (self.quick or self.rematch)
        return bool(self.options.get("forgiving", default)) and not self.tournament

    def games(self, result: GameOver | None) -> int:
        """Return how many games have had a winner, over all rematches."""
        return self.earlier_games + bool(result and result.winners)

    def wins(self, at: int, result: GameOver | None) -> int:
        """Return a seat's wins over all rematches. A stand-in wins nothing for one who left."""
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
    """No entrant is added or taken out after the start, so a lineup names them by index."""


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

    def with_result(self, referee: Referee) -> "StoredGame":
        """Return this game with the result that its referee has come to."""
        end, result = referee.public.result, result_of(referee.public)
        assert end is not None
        names, final = referee.terms.seats, self.final
        played = PlayedGame(self.number, names, totals=end.totals, final=final, **asdict(result))
        return evolve(self, result=played)
