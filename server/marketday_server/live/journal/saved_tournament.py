"""A tournament as it is stored. Fields are kept by position: add them last, with a default."""

from attrs import asdict, evolve, field, frozen

from marketday_protocol.model import Pack, Scalar
from marketday_protocol.notices import Kind
from marketday_protocol.result import result_of
from marketday_protocol.tournaments import PlayedGame, TournamentPhase
from marketday_server.engine.referee import Referee


@frozen
class StoredEntrant:
    name: str
    kind: Kind
    key: str | None = field(default=None, repr=False)
    """The hash of its token."""
    bot: str | None = None
    """The house bot that it is."""
    removed: bool = False


@frozen
class StoredTournament:
    """All about a tournament but its games."""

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
    """From the start on, none is added or taken out, and a lineup names them by index."""


@frozen
class StoredGame:
    number: int
    """Its place in the schedule, from 0."""
    lineup: tuple[int | None, ...]
    """By seat, the entrant, or None for a house bot that fills the table."""
    final: bool = False
    table_id: str | None = None
    """None until it begins."""
    result: PlayedGame | None = None

    def with_result(self, referee: Referee) -> "StoredGame":
        """Return this game with the result that its referee has come to."""
        end, result = referee.public.result, result_of(referee.public)
        assert end is not None
        names, final = referee.terms.seats, self.final
        played = PlayedGame(self.number, names, totals=end.totals, final=final, **asdict(result))
        return evolve(self, result=played)
