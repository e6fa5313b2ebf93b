"""The Auction's table, described for every screen.

Its zones are "player SEAT" for each seat; "products" and "bids" while buying; "cheques" and "picks"
while selling; and "challenges" at the end. Pieces that lie together have the same place in their
zones: a bid and the product that it would take, or a turned pick and its cheque.
"""

from collections.abc import Iterator
from typing import TypeVar

from attrs import evolve

from marketday.games.auction import hindsight, words
from marketday.language import N_, Money, _, cached, label, money, ngettext
from marketday.language.typed import Phrase, names_of
from marketday.presenter import description, sums
from marketday.presenter.description import Cue, Description, Round, Table, awaited_names
from marketday.presenter.scene import Field, Obstacle, Piece, Row, Scene, Sheet, Verb, Zone
from marketday_protocol.games import auction
from marketday_protocol.games.auction import AuctionPack, AuctionView, Bid, Bids, Pick
from marketday_protocol.model import Event, Pass
from marketday_protocol.sums import Sum

E = TypeVar("E", bound=Event)
GRADES = 5
"""A product's colour is its grade, from 0 for the poorest."""


def describe(table: Table[AuctionView]) -> Scene:
    view = table.view
    players = _players(table)
    if view.stage == "buying":
        middle, rule = _buying(table), _("The highest bid takes the best product.")
    elif view.stage == "selling":
        middle, rule = _selling(table), _("The best product takes the best cheque.")
    else:
        title = _("Challenges") if view.challenges else _("The result")
        return Scene(title, (*_challenges(view), *players))
    return Scene(round_of(view).name, (*middle, *players), _status(table), rule)


def round_of(view: AuctionView) -> Round:
    """Return the round's name. Buying and selling each count their rounds from 1."""
    if view.stage == "buying":
        number, rounds = view.round, len(view.pack.products) // view.seats
        name, mark = _("Buying · round {round} of {rounds}"), _("B{round}")
    else:
        rounds = max(map(len, view.sheet))
        sold = max(len(row) - len(view.hand(seat)) for seat, row in enumerate(view.sheet))
        number = min(sold + 1, rounds)
        name, mark = _("Selling · round {round} of {rounds}"), _("S{round}")
    return Round(name.format(round=number, rounds=rounds), mark.format(round=number))


def _status(table: Table[AuctionView]) -> str:
    view, prompt = table.view, table.prompt
    if table.happening:
        buying = view.stage == "buying"
        return _("The round is being settled.") if buying else _("The products are turned over.")
    if prompt is None and view.stage == "buying":
        return _("It is {name}'s turn to bid.").format(name=awaited_names(table))
    if prompt is None:
        text = ngettext("{names} is choosing.", "{names} are choosing.", len(view.to_move))
        return text.format(names=awaited_names(table))
    if view.stage == "selling":
        return _("Your turn: put a product face down.")
    if not any(view.bids):
        return _("Your turn: open the bidding.")
    if not prompt.allows(Pass()):
        return _("Your turn: you must bid, higher or lower.")
    if len(prompt.legal) == 1:
        return _("Your turn: you cannot afford to raise.")
    return _("Your turn: raise your bid, or pass.")


def _happening(table: Table[AuctionView], kind: type[E]) -> list[E]:
    return [event for event in table.happening if isinstance(event, kind)]


@cached
def _product(pack: AuctionPack, product: int) -> Piece:
    name, labels = pack.products[product - 1], _labels(pack)
    return Piece(
        f"product {product}",
        label(name),
        product,
        pack.picture(product),
        colour=(product - 1) * GRADES // len(labels),
        aliases=(str(product), *names_of(name)),
        among=labels,
    )


@cached
def _labels(pack: AuctionPack) -> tuple[str, ...]:
    return tuple(map(label, pack.products))


# Buying


def _buying(table: Table[AuctionView]) -> tuple[Zone, ...]:
    view, sales = table.view, _happening(table, auction.ProductBought)
    bids = {seat: bid for seat, bid in enumerate(view.bids) if bid}
    bids |= {sale.seat: sale.price for sale in sales}
    cheapest, lots = _cheapest_bids(table), []
    for rank, product in enumerate(view.products):
        obstacle = _obstacle(view, rank) if table.prompt and rank not in cheapest else None
        sold = bool(sales) and rank < len(bids)
        lots.append(_lot(view.pack, product, cheapest.get(rank), obstacle, sold))
    bidders = tuple(sorted(bids.items(), key=lambda each: each[1], reverse=True))
    return (
        Zone("products", _("Up for auction"), pieces=tuple(lots)),
        _bids(view.pack, table.names, view.products, bidders, view.bids, view.out),
    )


@cached
def _lot(
    pack: AuctionPack, product: int, bid: Bid | None, why: tuple[Obstacle, str] | None, sold: bool
) -> Piece:
    taken = _("would take {product}").format(product=words.named(pack, product))
    obstacle, why_not = why or (None, "")
    lot = evolve(
        _product(pack, product), move=bid, detail=taken, obstacle=obstacle, why_not=why_not
    )
    return evolve(lot, note=_("SOLD"), marks=("sold",)) if sold else lot


@cached
def _bids(
    pack: AuctionPack,
    names: tuple[str, ...],
    products: tuple[int, ...],
    bidders: tuple[tuple[int, int], ...],
    standing: tuple[int, ...],
    out: tuple[bool, ...],
) -> Zone:
    """Return the zone "bids". `bidders` has each seat with its bid or its price, the best first."""
    plates: list[Piece | None] = [None] * len(products)
    told = []
    for rank, ((seat, amount), product) in enumerate(zip(bidders, products, strict=False)):
        taken = words.named(pack, product)
        plates[rank] = Piece(
            f"bid {seat}",
            number=Money(pack, amount),
            owner=seat,
            note=_("passed") if out[seat] else "",
            detail=_("now takes {product}").format(product=taken),
            comes_from=f"player {seat}",
        )
        text = (
            _("{name} has passed at {amount} for {product}")
            if out[seat]
            else _("{name} offers {amount} for {product}")
        )
        told.append(
            text.format(name=names[seat], amount=money(pack, standing[seat]), product=taken)
        )
    spoken = _("As it stands, {bids}.").format(bids="; ".join(told)) if told else ""
    return Zone("bids", _("Bids"), pieces=tuple(plates), spoken=spoken)


def _cheapest_bids(table: Table[AuctionView]) -> dict[int, Bid]:
    """Return, by rank, the lowest legal bid that would stand there.

    A range of legal bids has no standing bid inside it, so all its amounts rank alike.
    """
    view, legal = table.view, table.prompt.legal if table.prompt else ()
    others = [bid for seat, bid in enumerate(view.bids) if seat != view.seat]
    lows = [bids.low for bids in legal if isinstance(bids, Bids)]
    return {sum(bid > low for bid in others): Bid(low) for low in reversed(lows)}


def _obstacle(view: AuctionView, rank: int) -> tuple[Obstacle, str] | None:
    """Return why no legal bid would stand at this rank, unless the viewer's stands there now."""
    own = view.bids[view.me]
    others = [(bid, f"bid {at}") for at, bid in enumerate(view.bids) if bid and at != view.seat]
    others.sort(reverse=True)
    lowest = sum(bid > own for bid, _key in others)
    if own and rank == lowest:
        return None
    if rank > lowest:
        better = Obstacle("surpassed", causes=(f"product {view.products[lowest]}",))
        return better, _("As the bids stand, you would get a better product than that.")
    if rank and own and view.options.raise_over == "highest":
        return Obstacle("blocked", causes=(others[0][1],)), _("A new bid must beat all the others.")
    needed = others[rank][0] + 1 if others[rank:] else 1
    if rank and needed == others[rank - 1][0]:
        between = Obstacle(
            "blocked", causes=tuple([key for _bid, key in others[rank - 1 : rank + 1]])
        )
        return between, _("{amount} has already been bid.").format(amount=money(view.pack, needed))
    lack = needed - view.money[view.me]
    more = _("You need {amount} more for it.").format(amount=money(view.pack, lack))
    return Obstacle("money", lack), more


# Selling


def _selling(table: Table[AuctionView]) -> tuple[Zone, ...]:
    view, pack, sales = table.view, table.view.pack, _sales(table)
    turned = [_pick(pack, view.round, sale.seat, sale.product, False) for sale in sales]
    down = (
        _pick(pack, view.round, seat, view.pick if seat == view.seat else None, True)
        if seat not in view.to_move and view.hand(seat)
        else None
        for seat in range(view.seats)
    )
    return (
        _cheques(pack, view.round, view.cheques, sales),
        Zone("picks", _("Put down"), pieces=tuple(turned or down)),
    )


@cached
def _cheques(
    pack: AuctionPack, round: int, amounts: tuple[int, ...], sales: tuple[auction.Sale, ...]
) -> Zone:
    payees = [sale.seat for sale in sales] + [None] * len(amounts)
    cheques = [
        Piece(f"cheque {round} {rank}", _("Cheque"), Money(pack, amount), owner=payee)
        for rank, (amount, payee) in enumerate(zip(amounts, payees, strict=False))
    ]
    return Zone("cheques", _("Cheques on the table"), pieces=tuple(cheques))


def _sales(table: Table[AuctionView]) -> tuple[auction.Sale, ...]:
    revealed = _happening(table, auction.Revealed)
    return revealed[0].sales if revealed else ()


@cached
def _pick(pack: AuctionPack, round: int, seat: int, product: int | None, face_down: bool) -> Piece:
    """Return a seat's pick. Its key names the seat, as only its owner knows the product."""
    face = _product(pack, product) if product else Piece(f"player {seat}")
    key = f"pick {round} {seat}"
    return evolve(face, key=key, face_down=face_down, owner=seat, comes_from=face.key)


def _challenges(view: AuctionView) -> Iterator[Zone]:
    cards = [
        Piece(
            f"challenge {drawn.seat}",
            words.challenge_text(view.pack, drawn),
            Money(view.pack, drawn.amount),
            owner=drawn.seat,
        )
        for drawn in view.challenges
    ]
    if cards:
        yield Zone("challenges", _("Challenges"), pieces=tuple(cards))


# The players


def _players(table: Table[AuctionView]) -> Iterator[Zone]:
    view, sold = table.view, [sale.product for sale in _sales(table)]
    down, notes = {view.pick, *sold}, _latest(table)
    for seat, name in enumerate(table.names):
        hand = tuple([product for product in view.hand(seat) if product not in down])
        figures: tuple[int, ...] = (view.money[seat],)
        if view.stage != "buying":
            figures += view.earned(seat), view.total(seat)
        sits_out = view.stage == "buying" and view.out[seat] and not view.bids[seat]
        note = _("sits out") if sits_out else notes.get(seat, "")
        picks = seat == view.seat and view.stage == "selling"
        yield _player(view.pack, seat, name, hand, figures, note, picks)


@cached
def _player(
    pack: AuctionPack,
    seat: int,
    name: str,
    hand: tuple[int, ...],
    figures: tuple[int, ...],
    note: str,
    picks: bool,
) -> Zone:
    pieces = [_product(pack, product) for product in hand]
    if picks:
        pieces = [evolve(piece, move=Pick(piece.number or 0)) for piece in pieces]
    labels = {"money": _("Money"), "cheques": _("Cheques"), "total": _("Total")}
    fields = [
        Field(labels[key], Money(pack, n), key) for key, n in zip(labels, figures, strict=False)
    ]
    return Zone(f"player {seat}", name, seat, tuple(fields), tuple(pieces), note)


def _latest(table: Table[AuctionView]) -> dict[int, str]:
    """Return how each seat's last round went. It stays for those who looked away."""
    notes: dict[int, str] = {}
    # While the table is held, a note would be taken for the outcome of the round on show.
    for event in () if table.happening else reversed(table.events):
        if type(event) is auction.ProductBought or type(event) is auction.Revealed:
            notes = _outcomes(table.view.pack, event) | notes
        if notes and type(event) in (auction.Revealed, auction.ProductsLaid):
            break
    return notes


@cached
def _outcomes(pack: AuctionPack, event: auction.ProductBought | auction.Revealed) -> dict[int, str]:
    if isinstance(event, auction.ProductBought):
        return {event.seat: _("paid {amount}").format(amount=money(pack, event.price))}
    return {s.seat: _("got {amount}").format(amount=money(pack, s.cheque)) for s in event.sales}


def score_sheets(table: Table[AuctionView]) -> list[Sheet]:
    """Return each player's sheet: every product with its price and its cheque, and the sum."""
    view, pack, sheets = table.view, table.view.pack, []
    for seat, entries in enumerate(view.sheet):
        rows = [
            Row(words.named(pack, e.product), (e.price, e.cheque), piece=_product(pack, e.product))
            for e in entries
        ]
        rows.append(Row(_("Money left"), (None, view.money[seat])))
        drawn = [each for each in view.challenges if each.seat == seat]
        rows += [Row(words.challenge_text(pack, each), (None, each.amount)) for each in drawn]
        rows.append(Row(_("Total"), (None, Money(pack, view.total(seat))), total=True))
        sheets.append(Sheet((_("Price"), _("Cheque")), tuple(rows), table.names[seat], seat))
    return sheets


def sum_headings(asked: Sum, view: AuctionView) -> list[str]:
    """Return what a sum's amounts are. The last sum is the player's sheet."""
    if not asked.final:
        return sums.usual_headings(asked, view)
    challenge = [_("Challenge")] * view.options.challenges
    cheques = [_("Cheque")] * (len(asked.amounts) - 1 - len(challenge))
    return [_("Money left"), *cheques, *challenge]


def worth(view: AuctionView) -> tuple[int, ...]:
    """Return each seat's total, with its unsold products at the prices paid for them."""
    return tuple(
        view.total(seat) + sum(entry.price for entry in entries if entry.cheque is None)
        for seat, entries in enumerate(view.sheet)
    )


DESCRIPTION = Description(
    title=N_("The Auction"),
    summary=N_("Buy cheaply, sell well, and end up the richest. For 2 to 6 players."),
    score_name=N_("Total"),
    printed_rules=words.rules,
    describe=describe,
    name_move=words.name_move,
    tell=words.tell,
    verbs={
        Bid: Verb(N_("Bid"), Phrase("bid,raise,b"), icon="gavel", dial=True, spends=True),
        Pass: Verb(N_("Pass"), Phrase("pass,p"), "x", "pass", default=True),
        Pick: Verb(
            N_("Put down"),
            Phrase("pick,sell,play,pick product,sell product,product"),
            icon="card_back",
        ),
    },
    cues={
        auction.ProductsLaid: Cue(0.5),
        auction.ProductBought: Cue(1.4, "gavel", holds=True),
        auction.ChequesLaid: Cue(0.5),
        auction.Revealed: Cue(2.8, "sale", holds=True),
        auction.ChallengeDrawn: Cue(6),
    },
    pages=(description.score_sheet_page(score_sheets),),
    house_rules=words.house_rules,
    why_not=words.why_not,
    slip=words.slip,
    explain=words.explain,
    aftermath=hindsight.aftermath,
    luck=hindsight.luck,
    decides_in_secret=lambda view: view.stage == "selling",
    round=round_of,
    worth=worth,
    sum_headings=sum_headings,
    cash=sums.Cash(coins=(1, 2), notes=(5, 10, 20, 50, 100)),
    lesson=words.lesson,
)
