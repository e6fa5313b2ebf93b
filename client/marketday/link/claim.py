"""What entitles a session to its place: first a request, and then the ticket that it earns."""

from attrs import evolve

from marketday.link.connection import Connection
from marketday.link.tickets import Ticket
from marketday_protocol.codec import to_json
from marketday_protocol.deal import Terms, commit, random_value, utc_now
from marketday_protocol.errors import Code, Malformed, Refusal
from marketday_protocol.notices import TableInfo
from marketday_protocol.requests import Join, Open, QuickMatch, Rematch, Request, Resume, Watch

SeatRequest = QuickMatch | Open | Join | Rematch


class Claim:
    def __init__(self, solo: str | None) -> None:
        self.ticket: Ticket | None = None
        self.pending: SeatRequest | Watch | None = None
        """The request that has earned no ticket yet. It is safe to repeat."""
        self.terms_changed = False
        """The server settled new terms after seeing our value, and so could choose the deal."""
        self._solo = solo
        self._value = ""
        self._earned_by: SeatRequest | None = None
        self._given_up = False

    def ask(self, request: SeatRequest | Watch) -> Request:
        """Give a request a token and a commitment of its own."""
        if not isinstance(request, Watch):
            self._value = random_value()
            player = evolve(request.player, token=random_value(), commitment=commit(self._value))
            request = evolve(request, player=player)
        self.pending = request
        return request

    def take_up(self, ticket: Ticket, connection: Connection) -> Refusal | None:
        """Return why the ticket cannot be used, if it cannot."""
        if connection.welcome.server != ticket.server:
            where = connection.address
            return Refusal(Code.UNKNOWN_TABLE, f"Another server than this game's is at {where}.")
        if not ticket.hold():
            return Refusal(Code.ALREADY_SEATED, "That seat is open in another window: play there.")
        self.ticket, self._solo = ticket, ticket.solo
        return None

    def opening(self) -> Request:
        """What to send first on a new link."""
        request = Resume(self.ticket.id, self.ticket.token) if self.ticket else self.pending
        assert request is not None
        return request

    def grant(self, game_id: str, token: str, table: TableInfo, connection: Connection) -> None:
        """The pending request has earned a seat. Raises Malformed."""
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
        self.ticket.hold()
        self.ticket.save()
        self.pending, self._earned_by = None, request
        self.terms_changed = self._given_up = False

    def follow(self, table: TableInfo, connection: Connection) -> None:
        """Keep the ticket true to a table that the host rearranges, or a server that moves."""
        if self.ticket:
            url, seats = connection.address.url, len(table.seats)
            self._keep(evolve(self.ticket, url=url, game=table.game, seats=seats))

    def accept(self, terms: Terms) -> str | None:
        """The value to reveal under these terms, unless it was revealed under others."""
        if self.ticket is None:
            return None
        digest = commit(to_json(terms))
        self._keep(evolve(self.ticket, terms=self.ticket.terms or digest))
        self.terms_changed |= self.ticket.terms != digest
        return None if self.terms_changed else self.ticket.value

    def queue_again(self) -> bool:
        """Go back to the request, if the lost seat was only a place in a quick match."""
        if not isinstance(self._earned_by, QuickMatch):
            return False
        self.ticket, self.pending, self._earned_by = None, self._earned_by, None
        return True

    def give_up(self) -> None:
        """No later client is offered the seat. This session can still get back to it."""
        self._given_up = True
        if self.ticket:
            self.ticket.forget()

    def release(self) -> None:
        if self.ticket and not self._given_up:
            self.ticket.release()

    def _keep(self, ticket: Ticket) -> None:
        if ticket != self.ticket and not self._given_up:
            ticket.save()
        self.ticket = ticket
