"""The credentials by which a session gets its seat: first a request, and after that a ticket."""

from attrs import evolve

from marketday.language import _
from marketday.link.connection import Connection, Unreachable
from marketday.link.store import Store, Ticket
from marketday_protocol import requests
from marketday_protocol.codec import to_json
from marketday_protocol.deal import Terms, commit, random_value, utc_now
from marketday_protocol.errors import Malformed, MarketDayError
from marketday_protocol.notices import TableInfo
from marketday_protocol.requests import Request

SeatRequest = (
    requests.QuickMatch | requests.Open | requests.Join | requests.Rematch | requests.AskSeat
)


class WrongServer(Unreachable):
    """The server at an address is not the one that gave the ticket."""


class Credentials:
    def __init__(self, store: Store, solo: str | None) -> None:
        self.store = store
        self.ticket: Ticket | None = None
        self.pending: Request | None = None
        """This request has earned no ticket yet. It is safe to repeat."""
        self.terms_changed = False
        """The server settled new terms after seeing our value, and so could choose the deal."""
        self._solo = solo
        self._value = ""
        self._earned_by: SeatRequest | None = None
        self.given_up = False

    def sign(self, request: SeatRequest | requests.Watch) -> Request:
        """Give a request a token and a commitment of its own."""
        if not isinstance(request, requests.Watch):
            self._value = random_value()
            player = evolve(request.player, token=random_value(), commitment=commit(self._value))
            request = evolve(request, player=player)
        self.pending = request
        return request

    def drop_request(self) -> None:
        """Drop the pending request after a refusal. Whoever asked for a seat goes on watching."""
        asked = self.pending
        if isinstance(asked, requests.AskSeat):
            self.pending = requests.Watch(asked.player.name, asked.table)
        elif self.ticket:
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
        request = (
            requests.Resume(self.ticket.id, self.ticket.token) if self.ticket else self.pending
        )
        assert request is not None
        return request

    def grant(self, game_id: str, token: str, table: TableInfo, connection: Connection) -> None:
        """Save a ticket for the seat that the pending request has earned. Raises Malformed."""
        request = self.pending
        if not isinstance(request, SeatRequest):
            raise Malformed("it gave us a seat that we did not ask for")
        self.release()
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
        self.pending, self._earned_by = None, request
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
        digest = commit(to_json(terms))
        self._keep(evolve(self.ticket, terms=self.ticket.terms or digest))
        self.terms_changed |= self.ticket.terms != digest
        return None if self.terms_changed else self.ticket.value

    def queue_again(self) -> bool:
        """Go back to the request, if the lost seat was only a place in a quick match."""
        if not isinstance(self._earned_by, requests.QuickMatch):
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

    def _keep(self, ticket: Ticket) -> None:
        if ticket != self.ticket and not self.given_up:
            self.store.save(ticket)
        self.ticket = ticket
