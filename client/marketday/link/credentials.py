"""The credentials by which a session gets its seat: first a request, and after that a ticket."""

from attrs import evolve

from marketday.language import _
from marketday.link.connection import Connection, Unreachable
from marketday.link.room import Person
from marketday.link.store import Store, Ticket
from marketday_protocol import requests
from marketday_protocol.codec import to_json
from marketday_protocol.deal import Terms, commit, random_value, utc_now
from marketday_protocol.errors import Malformed, MarketDayError
from marketday_protocol.notices import Seated, TableInfo
from marketday_protocol.requests import AskSeat, Join, Open, QuickMatch, Rematch, Request, Watch
from marketday_protocol.room import Gather

SeatRequest = QuickMatch | Open | Join | Rematch | AskSeat | Gather


class WrongServer(Unreachable):
    """The server at an address is not the one that gave the ticket."""


class Credentials:
    def __init__(self, store: Store, solo: str | None, person: Person | None) -> None:
        self.store = store
        self.person = person
        """A bot has no person, and holds its seat by its ticket alone."""
        self.ticket: Ticket | None = None
        self.pending: Request | None = None
        """This request has earned no ticket yet. It is safe to repeat."""
        self.terms_changed = False
        """The server settled new terms after seeing our value, and so could choose the deal."""
        self._solo = solo
        self._value = ""
        self._watching: Watch | None = None
        """This request brings a spectator back."""
        self._earned_by: SeatRequest | None = None
        self.given_up = False

    def sign(self, request: SeatRequest | Watch) -> Request:
        """Give a request a token and a commitment of its own."""
        if not isinstance(request, Watch):
            self._value = random_value()
            player = evolve(request.player, token=random_value(), commitment=commit(self._value))
            request = evolve(request, player=player)
        self.pending = request
        return request

    def drop_request(self) -> None:
        """Drop the pending request after a refusal. The client stays where it was."""
        if self.ticket or self._watching:
            self.pending = None

    def use_ticket(self, ticket: Ticket, connection: Connection) -> None:
        """Hold a saved ticket for this session. Raises WrongServer or MarketDayError."""
        # A solo game's server is our own, and its id changes if its journal is taken into another.
        if connection.welcome.server != ticket.server and not ticket.solo:
            text = _("Another server than this game's is at {address}.")
            raise WrongServer(text.format(address=connection.address))
        if not self.store.hold(ticket):
            raise MarketDayError(_("That seat is open in another window: play there."))
        self.ticket, self._solo = ticket, ticket.solo

    def first_request(self) -> Request:
        """Return the request to send first on a new link."""
        if self.ticket:
            return requests.Resume(self.ticket.id, self.ticket.token)
        request = self._watching or self.pending
        assert request is not None
        return request

    def see_seated(self, seated: Seated, table: TableInfo, connection: Connection) -> None:
        """Keep the way back to the place that the server has given. Raises Malformed."""
        held, asked = self.ticket, self.pending
        if seated.seat is None and (held or self._watching or isinstance(asked, Watch | Gather)):
            self.give_up()
            known = asked if isinstance(asked, Watch) else self.person or held or self._watching
            self.ticket, self._watching = None, Watch(known.name if known else "", table.table)
            self.pending = None if isinstance(asked, Watch | Gather) else asked
        elif seated.token and not (held and held.token == seated.token):
            self._grant(seated.id, seated.token, table, connection)
        elif held and held.id != seated.id:  # A person is dealt into the next game unasked.
            self.terms_changed = self.given_up = False
            self.store.hold(held)
            self._keep(evolve(held, id=seated.id, table=table.table, terms=None))

    def _grant(self, game_id: str, token: str, table: TableInfo, connection: Connection) -> None:
        """Save a ticket for the seat that the pending request has earned. Raises Malformed."""
        request = self.pending
        if not isinstance(request, SeatRequest):
            raise Malformed("it gave us a seat that we did not ask for")
        self.give_up()
        self.ticket = Ticket(
            server=connection.welcome.server,
            url=connection.address.url,
            solo=self._solo,
            id=game_id,
            table=table.table,
            game=table.game,
            seats=len(table.seats),
            name=request.player.name,
            person=request.player.person,
            taken=utc_now(),
            token=token,
            value=self._value,
        )
        self.store.hold(self.ticket)
        self.store.save(self.ticket)
        self.pending, self._watching, self._earned_by = None, None, request
        self.terms_changed = self.given_up = False

    def update_ticket(self, table: TableInfo, connection: Connection) -> None:
        """Keep the ticket true to a table that the host rearranges, or a server that moves."""
        if self.ticket:
            url, seats = connection.address.url, len(table.seats)
            self._keep(evolve(self.ticket, url=url, game=table.game, seats=seats))

    def value_to_reveal(self, terms: Terms) -> str | None:
        """Return our value for the deal, unless it was revealed under other terms than these."""
        if self.ticket is None:
            return None
        is_ours = commit(self.ticket.value) in terms.commitments  # Another device's may be there.
        digest = commit(to_json(terms))
        self._keep(evolve(self.ticket, terms=self.ticket.terms or digest))
        self.terms_changed |= self.ticket.terms != digest
        return self.ticket.value if is_ours and not self.terms_changed else None

    def queue_again(self) -> bool:
        """Go back to the request, if the lost seat was only a place in a quick match."""
        if not isinstance(self._earned_by, QuickMatch):
            return False
        self.ticket, self.pending, self._earned_by = None, self._earned_by, None
        return True

    def give_up(self) -> None:
        """Offer the seat to no later client. This session can still get back to it."""
        self.given_up = True
        if self.ticket:
            self.store.forget(self.ticket)

    def release(self) -> None:
        if self.ticket and not self.given_up:
            self.store.release(self.ticket)
        if self.person:
            self.person.device.release()

    def _keep(self, ticket: Ticket) -> None:
        if ticket != self.ticket and not self.given_up:
            self.store.save(ticket)
        self.ticket = ticket
