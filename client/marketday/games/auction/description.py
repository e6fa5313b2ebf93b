"""The Auction's table, described for every screen.

Its zones are "player SEAT" for each seat; "products" and "bids" while buying; "cheques" and "picks"
while selling; and "challenges" at the end. Pieces that lie together have the same place in their
zones: a bid and the product that it would take, or a turned pick and its cheque.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import TypeVar

from attrs import evolve

from marketday.games.auction import hindsight, words
from marketday.language import N_, Money, _, current, label, money, ngettext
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
    players = [_player(table, seat) for seat in range(view.seats)]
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


def _product(pack: AuctionPack, product: int) -> Piece:
    return _products(pack, current(), id(pack))[product - 1]


@lru_cache(maxsize=256)
def _products(pack: AuctionPack, _language: str, _identity: int) -> tuple[Piece, ...]:
    """Return each product's piece. With its identity in the key, no two packs are compared."""
    labels = tuple(map(label, pack.products))
    return tuple(
        Piece(
            f"product {product}",
            label(name),
            product,
            pack.picture(product),
            colour=(product - 1) * GRADES // len(labels),
            aliases=(str(product), *names_of(name)),
            among=labels,
        )
        for product, name in enumerate(pack.products, 1)
    )


# Buying


def _buying(table: Table[AuctionView]) -> tuple[Zone, ...]:
    view, sales = table.view, _happening(table, auction.ProductBought)
    bids = {seat: bid for seat, bid in enumerate(view.bids) if bid}
    bids |= {sale.seat: sale.price for sale in sales}
    bidders = sorted(bids, key=bids.__getitem__, reverse=True)
    cheapest, products = _cheapest_bids(table), []
    for rank, product in enumerate(view.products):
        taken = _("would take {product}").format(product=words.named(view.pack, product))
        piece = evolve(_product(view.pack, product), move=cheapest.get(rank), detail=taken)
        if table.prompt and piece.move is None and (found := _obstacle(view, rank)):
            piece = evolve(piece, obstacle=found[0], why_not=found[1])
        sold = bool(sales) and rank < len(bidders)
        products.append(evolve(piece, note=_("SOLD"), marks=("sold",)) if sold else piece)
    plates: list[Piece | None] = [
        Piece(
            f"bid {seat}",
            number=Money(view.pack, bids[seat]),
            owner=seat,
            note=_("passed") if view.out[seat] else "",
            detail=_("now takes {product}").format(product=words.named(view.pack, product)),
            comes_from=f"player {seat}",
        )
        for seat, product in zip(bidders, view.products, strict=False)
    ]
    plates += [None] * (len(products) - len(plates))
    return (
        Zone("products", _("Up for auction"), pieces=tuple(products)),
        Zone("bids", _("Bids"), pieces=tuple(plates), spoken=_standing_bids(table, bidders)),
    )


def _standing_bids(table: Table[AuctionView], bidders: list[int]) -> str:
    """Return each bid in words, with the product that it would take now."""
    view, told = table.view, []
    for seat, product in zip(bidders, view.products, strict=False):
        text = (
            _("{name} has passed at {amount} for {product}")
            if view.out[seat]
            else _("{name} offers {amount} for {product}")
        )
        bid, taken = money(view.pack, view.bids[seat]), words.named(view.pack, product)
        told.append(text.format(name=table.names[seat], amount=bid, product=taken))
    return _("As it stands, {bids}.").format(bids="; ".join(told)) if told else ""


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
    view, sales = table.view, _sales(table)
    payees = [sale.seat for sale in sales] + [None] * view.seats
    cheques = [
        Piece(f"cheque {view.round} {rank}", _("Cheque"), Money(view.pack, amount), owner=payee)
        for rank, (amount, payee) in enumerate(zip(view.cheques, payees, strict=False))
    ]
    turned = [_pick(view, sale.seat, sale.product, face_down=False) for sale in sales]
    down = [
        _pick(view, seat, view.pick if seat == view.seat else None, face_down=True)
        if view.hand(seat) and seat not in view.to_move
        else None
        for seat in range(view.seats)
    ]
    return (
        Zone("cheques", _("Cheques on the table"), pieces=tuple(cheques)),
        Zone("picks", _("Put down"), pieces=tuple(turned or down)),
    )


def _sales(table: Table[AuctionView]) -> tuple[auction.Sale, ...]:
    return next((revealed.sales for revealed in _happening(table, auction.Revealed)), ())


def _pick(view: AuctionView, seat: int, product: int | None, *, face_down: bool) -> Piece:
    """Return a seat's pick. Its key names the seat, as only its owner knows the product."""
    face = _product(view.pack, product) if product else Piece(f"player {seat}")
    key = f"pick {view.round} {seat}"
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


def _player(table: Table[AuctionView], seat: int) -> Zone:
    view, pack = table.view, table.view.pack
    down = {view.pick, *(sale.product for sale in _sales(table))}
    hand = [_product(pack, product) for product in view.hand(seat) if product not in down]
    if seat == view.seat and view.stage == "selling":
        hand = [evolve(piece, move=Pick(piece.number or 0)) for piece in hand]
    fields = [
        Field(_("Money"), Money(pack, view.money[seat]), "money"),
        Field(_("Cheques"), Money(pack, view.earned(seat)), "cheques"),
        Field(_("Total"), Money(pack, view.total(seat)), "total"),
    ]
    fields = fields[:1] if view.stage == "buying" else fields
    return Zone(f"player {seat}", "", seat, tuple(fields), tuple(hand), _latest(table, seat))


def _latest(table: Table[AuctionView], seat: int) -> str:
    """Return how the seat's last round went. It stays for those who looked away."""
    view, pack = table.view, table.view.pack
    if view.stage == "buying" and view.out[seat] and not view.bids[seat]:
        return _("sits out")
    if table.happening:
        return ""  # It would be taken for the outcome of the round on show.
    for event in reversed(table.events):
        if isinstance(event, auction.ProductBought) and event.seat == seat:
            return _("paid {amount}").format(amount=money(pack, event.price))
        if isinstance(event, auction.Revealed):
            got = (money(pack, sale.cheque) for sale in event.sales if sale.seat == seat)
            return next((_("got {amount}").format(amount=amount) for amount in got), "")
    return ""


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
