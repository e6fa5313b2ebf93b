"""What the command line asked a client to do."""

from attrs import Factory, field, frozen

from marketday.link.session import Errand
from marketday.link.tickets import Ticket, free_tickets
from marketday_protocol.requests import Join, Open, Player, QuickMatch, Watch
from marketday_protocol.words import Pack, Scalar

DEFAULT_SEATS = 4


@frozen
class Wish:
    """All of it has been checked. With nothing set, it is the home screen."""

    solo: bool = False
    """`play`: against house bots, on a server of its own."""
    join: bool = False
    """`join`: at `address`, or else at the server that can be found."""
    address: str | None = None
    password: str = field(default="", repr=False)
    name: str | None = None
    table: str | None = None
    watch: bool = False
    game: str | None = None
    seats: int | None = None
    new: bool = False
    bots: tuple[str, ...] = ()
    """The house bots to bring along. For a solo game, they fill the other seats."""
    options: dict[str, Scalar] = Factory(dict)
    pack: Pack | None = None

    def errand(self, player: Player) -> Errand | None:
        """None if the player has yet to choose a table or a game."""
        if self.table is not None:
            return Watch(player.name, self.table) if self.watch else Join(player, self.table)
        if self.game is None or self.watch:
            return None
        seats = self.seats or DEFAULT_SEATS
        if self.solo or self.new or self.pack:
            return Open(player, self.game, seats, self.options, self.bots, self.pack)
        return QuickMatch(player, self.game, seats, self.options, self.bots)

    def earlier_seat(self, player: Player, server: str) -> Ticket | None:
        """The seat that this very command took on that server, before it was cut off."""
        if self.watch:
            return None
        for ticket in free_tickets(person=player.person):
            if self.table is not None:
                same = ticket.table == self.table.strip().upper()
            else:
                same = (ticket.game, ticket.seats) == (self.game, self.seats or DEFAULT_SEATS)
            if same and (ticket.server, ticket.name) == (server, player.name):
                return ticket
        return None
