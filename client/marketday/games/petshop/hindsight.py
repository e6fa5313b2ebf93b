"""The Pet Shop in a review: what came of a move, and the facts of a player's luck."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from marketday.games.petshop.words import counted
from marketday.language import _, money, ngettext
from marketday.presenter.description import Table
from marketday_protocol.analysis import Moment
from marketday_protocol.games import petshop
from marketday_protocol.games.petshop import Buy, CustomerDrawn, PetShopView
from marketday_protocol.model import Event, Undone

_LONG_WAIT = 4
"""A tile for which nobody asks in so many rounds is worth a word."""


class _Visit(NamedTuple):
    round: int
    card: CustomerDrawn
    seller: int | None


def _visits(events: Sequence[Event]) -> list[_Visit]:
    """Return the customers who have been and gone. A sale may be undone, so the last one counts."""
    visits: dict[int, _Visit] = {}
    round = drawn = 0
    for event in events:
        match event:
            case petshop.RoundStarted():
                round = event.round
            case CustomerDrawn():
                drawn += 1
                visit = _Visit(round, event, None)
            case petshop.Sold(seat):
                visits[drawn] = visit._replace(seller=seat)
            case petshop.CustomerLeft():
                visits[drawn] = visit
    return list(visits.values())


def aftermath(moment: Moment, then: Table[PetShopView], end: Table[PetShopView]) -> list[str]:
    """Tell what became of the tile that was bought, and who asked for the one that was not."""
    view, visits = then.view, _visits(end.events)
    if view.customer:
        return [_outcome(visit, then) for visit in visits[view.drawn - 1 : view.drawn]]
    later = visits[view.drawn :]
    told, played, other = [], moment.played, moment.other
    if isinstance(played, Buy):
        sales = [v for v in later if v.seller == view.me and played.tile in v.card.wants]
        # Those that the shop held already are sold first.
        copies = [v for v in sales for tile in v.card.wants if tile == played.tile]
        sale = next(iter(copies[view.tiles(view.me).count(played.tile) :]), None)
        unsold = _("{name} still had {tiles} at the end.")
        unsold = unsold.format(name=then.names[view.me], tiles=counted(view.pack, [played.tile]))
        told.append(_outcome(sale, then) if sale else unsold)
        if sale and sale.round <= view.round + 1 and moment.verdict != "good":
            told.append(_("So it came off this time."))
    if isinstance(other, Buy):
        asked = next((visit for visit in later if other.tile in visit.card.wants), None)
        tiles = counted(view.pack, [other.tile])
        if asked is None:
            told.append(_("As it turned out, nobody asked for {tiles}.").format(tiles=tiles))
        elif asked.round > view.round:
            text = _("As it turned out, nobody asked for {tiles} until round {round}.")
            told.append(text.format(tiles=tiles, round=asked.round))
        else:
            told.append(_outcome(asked, then))
    return told


def _outcome(visit: _Visit, table: Table[PetShopView]) -> str:
    text = (
        _("In round {round} a customer offered {amount} for {tiles}, and nobody made the sale.")
        if visit.seller is None
        else _("In round {round} {name} sold {tiles} for {amount}.")
    )
    return text.format(
        round=visit.round,
        name=table.names[visit.seller or 0],
        tiles=counted(table.view.pack, visit.card.wants),
        amount=money(table.view.pack, visit.card.pays),
    )


def luck(end: Table[PetShopView], seat: int) -> Iterator[str]:
    """Tell where the seat's customers went, and which of its tiles waited longest for one."""
    visits, name = _visits(end.events), end.names[seat]
    sellers = [visit.seller for visit in visits if visit.card.seat == seat]
    if lost := sum(seller not in (seat, None) for seller in sellers):
        text = ngettext(
            "{lost} of the {count} customers that {name} drew went to another shop.",
            "{lost} of the {count} customers that {name} drew went to other shops.",
            lost,
        )
        yield text.format(lost=lost, count=len(sellers), name=name)
    if won := sum(visit.seller == seat != visit.card.seat for visit in visits):
        text = ngettext(
            "{name} served {count} customer that another player drew.",
            "{name} served {count} customers that other players drew.",
            won,
        )
        yield text.format(name=name, count=won)
    yield from _longest_wait(end, seat, visits)


def _longest_wait(end: Table[PetShopView], seat: int, visits: Sequence[_Visit]) -> Iterator[str]:
    """Tell of the purchase that tied up most of the shop's worth for longest, with no customer."""
    pack, round = end.view.pack, 0
    waits: list[tuple[float, int, int | None, petshop.TileBought]] = []
    worth = pack.start_money + sum(pack.tile(tile).price for tile in pack.start_tiles)
    for event in end.events:
        if isinstance(event, petshop.RoundStarted):
            round = event.round
        elif isinstance(event, petshop.Sold) and event.seat == seat:
            worth += event.amount - sum(pack.tile(tile).price for tile in event.tiles)
        elif isinstance(event, Undone):  # It may have taken back any purchase of this round.
            waits = [wait for wait in waits if wait[1] != round]
        elif isinstance(event, petshop.TileBought) and event.seat == seat:
            asks = (v.round for v in visits if v.round >= round and event.tile in v.card.wants)
            asked = next(asks, None)
            if (rounds := (asked or end.view.round) - round) >= _LONG_WAIT:
                waits.append((rounds * event.price / max(1, worth), round, asked, event))
    if waits:
        _cost, round, asked, bought = max(waits, key=lambda wait: wait[0])
        text = (
            _(
                "{name} bought {tiles} in round {round}, "
                "and nobody asked for one until round {asked}."
            )
            if asked
            else _("{name} bought {tiles} in round {round}, and nobody asked for one after that.")
        )
        tiles = counted(pack, [bought.tile])
        yield text.format(name=end.names[seat], tiles=tiles, round=round, asked=asked)
