"""The table to join or open, as the command line describes it."""

import os
import shlex
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import suppress

from attrs import Factory, evolve, field, frozen

from marketday.language import _
from marketday.link.address import Address, check_game_is_here
from marketday.link.session import JoinRequest
from marketday.link.store import Store, Ticket
from marketday_protocol.errors import MarketDayError, Refusal
from marketday_protocol.games import GAMES, game_files
from marketday_protocol.model import DEFAULT_SEATS, Pack, Scalar
from marketday_protocol.notices import TableInfo
from marketday_protocol.options import settle_options, spell
from marketday_protocol.requests import Join, Open, Player, QuickMatch, Watch
from marketday_protocol.tournaments import normal_code


@frozen
class JoinOptions:
    """The table that a command line asks for. With nothing set, it asks for the home screen."""

    solo: bool = False
    """The game is against house bots, on a server of its own."""
    join: bool = False
    """The game is at `address`, or else at the server that can be found."""
    learn: bool = False
    enter: bool = False
    """The code in `table` is a tournament's."""
    address: str | None = None
    password: str = field(default="", repr=False)
    name: str | None = None
    table: str | None = None
    watch: bool = False
    game: str | None = None
    seats: int | None = None
    new: bool = False
    bots: tuple[str, ...] = ()
    """These house bots are brought along. In a solo game, they fill the other seats."""
    options: dict[str, Scalar] = Factory(dict)
    pack: Pack | None = None

    @property
    def seat_count(self) -> int:
        return GAMES[self.game].seat_count(self.seats) if self.game else self.seats or DEFAULT_SEATS

    def with_bots(self, count: int | None) -> "JoinOptions":
        """Bring the house bots that `--bots` asks for. Raises MarketDayError."""
        seats = self.seat_count
        if count and not 0 < count < seats:
            advice = _(
                "A table of {seats} seats has room for you and 0 to {most} bots, not {count}: "
                "change --bots or --seats."
            )
            raise MarketDayError(advice.format(seats=seats, most=seats - 1, count=count))
        return evolve(self, bots=("steady",) * (count or 0))

    def invited_to(self, code: str | None) -> "JoinOptions":
        """Go to the table or tournament that a link names, unless a flag names another."""
        return self if self.table is not None or self.new else evolve(self, table=code)

    def request(self, player: Player) -> JoinRequest | None:
        """Return the request to send, or None if the player has yet to choose a table or a game."""
        if self.table is not None:
            return Watch(player.name, self.table) if self.watch else Join(player, self.table)
        if self.game is None or self.watch:
            return None
        seats = self.seat_count
        if self.solo or self.new or self.pack:
            return Open(player, self.game, seats, self.options, self.bots, self.pack)
        return QuickMatch(player, self.game, seats, self.options, self.bots)

    def fitting_games(self) -> Iterator[str]:
        """Yield the game that is named, or else those that the seats and options fit."""
        for game in [self.game] if self.game else GAMES:
            with suppress(Refusal):
                settle_options(GAMES[game], GAMES[game].seat_count(self.seats), self.options)
                yield game

    def check_table(self, address: Address, tables: Iterable[TableInfo]) -> None:
        """Raise MarketDayError if the named table's game is unknown, or not as the flags say."""
        table = next((table for table in tables if table.table == self._code), None)
        if table is None:
            return
        check_game_is_here(table.game, address, table.table)
        game, seats = table.game, len(table.seats)
        if self.game not in (None, game) or self.seats not in (None, seats):
            text = _("Table {code} plays {game} with {seats} seats: leave out --game and --seats.")
            raise MarketDayError(text.format(code=self._code, game=game, seats=seats))
        wanted = settle_options(GAMES[game], seats, self.options)
        for key in self.options:
            if (value := table.options.get(key)) != wanted[key]:
                text = _("Table {code} has {key}={value}: leave out that --option.")
                raise MarketDayError(text.format(code=self._code, key=key, value=spell(value)))

    def earlier_seat(
        self, store: Store, player: Player, server: str, tables: Iterable[TableInfo]
    ) -> Ticket | None:
        """Return the ticket that this same command got on that server, before it was cut off."""
        listed = {table.table: table for table in tables}
        for ticket in () if self.watch else store.free_tickets(person=player.person):
            ours = (ticket.server, ticket.name) == (server, player.name)
            if ours and self._leads_to(ticket, listed.get(ticket.table)):
                return ticket
        return None

    def _leads_to(self, ticket: Ticket, table: TableInfo | None) -> bool:
        if self.table is not None:
            return ticket.table == self._code
        if (ticket.game, ticket.seats) != (self.game, self.seat_count):
            return False
        if table is None:  # It is over or put away, and only the ticket can find it.
            return True
        wanted = settle_options(GAMES[ticket.game], ticket.seats, self.options)
        # At a table of one's own, the rest may have been changed in the lobby.
        keys = self.options if self.new else wanted
        return table.quick != self.new and all(
            table.options.get(key) == wanted[key] for key in keys
        )

    @property
    def _code(self) -> str:
        return normal_code(self.table or "")


def shell_command(*words: str) -> str:
    """Return a command as it is typed in this system's shell, with the game files in use."""
    flags = [word for file in game_files() for word in ("--game-file", file)]
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join(["marketday", *flags, *words])
