"""The Pet Shop's table, described for every screen.

Its zones are "shop SEAT" for each seat; "prices" and the viewer's "basket" while buying; and
"deck", "customer" and "wants" while the customers come. The customer's card belongs to the seat
that holds it.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile

from attrs import evolve

from marketday.games.petshop import hindsight, words
from marketday.language import N_, Money, _, cached, label, money, ngettext, number, written
from marketday.language.typed import Phrase, names_of
from marketday.presenter import description
from marketday.presenter.description import (
    Cue,
    Description,
    SheetPage,
    Table,
    awaited_names,
)
from marketday.presenter.scene import Field, Obstacle, Piece, Row, Scene, Sheet, Verb, Zone
from marketday.presenter.sums import Cash
from marketday_protocol.games import petshop
from marketday_protocol.games.petshop import Buy, Customer, Done, PetShopPack, PetShopView, Sell
from marketday_protocol.model import Event, GameOver, Pass, Undone

_FACES = 6
_MoveEvent = petshop.TileBought | petshop.BuyingDone | petshop.CardPassed | petshop.Sold


def describe(table: Table[PetShopView]) -> Scene:
    view = table.view
    if view.customer:
        middle = _customers(table, view.customer)
    elif view.stage == "buying":
        middle = (_prices(view), *_basket(table))
    else:
        middle = tuple(_winning_sale(table))
    title = _("This is the last round.") if view.last_round else _("Round {round}")
    return Scene(title.format(round=view.round), (*middle, *_shops(table)), _status(table))


def _status(table: Table[PetShopView]) -> str:
    view, prompt = table.view, table.prompt
    if table.happening:
        return ""
    if prompt is None and view.customer:
        return _("The customer is at {name}'s shop.").format(name=awaited_names(table))
    if prompt is None:
        text = ngettext("{names} is buying.", "{names} are buying.", len(view.to_move))
        return text.format(names=awaited_names(table))
    if view.customer is None:
        if len(prompt.legal) == 1:
            return _("Your turn: you can buy nothing more.")
        return _("Your turn: buy tiles for your shop.")
    text = (
        _("Your turn: you can sell {tiles} for {amount}.")
        if prompt.allows(Sell())
        else _("Your turn: the customer wants {tiles}, which you do not have.")
    )
    tiles, amount = words.counted(view.pack, view.customer.wants), view.customer.pays
    return text.format(tiles=tiles, amount=money(view.pack, amount))


@cached
def _tile(pack: PetShopPack, tile: str, key: str, comes_from: str = "", *marks: str) -> Piece:
    offer = _offers(pack)[tile]
    return Piece(
        key,
        offer.label,
        picture=offer.picture,
        among=offer.among,
        colour=offer.colour,
        comes_from=comes_from,
        aliases=offer.aliases,
        marks=(*marks, *offer.marks),
    )


def _key(seat: int, field: int, tile: str) -> str:
    return f"tile {seat} {field} {tile}"


def _copies(tiles: Sequence[str | None]) -> Iterator[tuple[str | None, int]]:
    """Yield each tile with its number among those of its kind, from 1."""
    seen = Counter[str | None]()
    for tile in tiles:
        seen[tile] += 1
        yield tile, seen[tile]


def _is_sold(table: Table[PetShopView]) -> bool:
    return any(isinstance(event, petshop.Sold) for event in table.happening)


# The shops


def _shops(table: Table[PetShopView]) -> Iterator[Zone]:
    view, last = table.view, table.events[-1] if table.events else None
    wants, sold = view.customer.wants if view.customer else (), _is_sold(table)
    for seat, name in enumerate(table.names):
        moved = last if type(last) is petshop.Rearranged and last.seat == seat else None
        tiles = _tiles(
            view.pack, seat, view.shops[seat], wants, sold and seat in view.to_move, moved
        )
        facts = view.shops[seat], view.money[seat], _doing(view, seat), seat == view.seat
        yield _shop(view.pack, seat, name, tiles, *facts, bool(view.result))


@cached
def _tiles(
    pack: PetShopPack,
    seat: int,
    shop: tuple[str | None, ...],
    wants: tuple[str, ...],
    sells: bool,
    moved: petshop.Rearranged | None,
) -> tuple[Piece | None, ...]:
    tiles: list[Piece | None] = []
    for field, (tile, copy) in enumerate(_copies(shop)):
        wanted = copy <= wants.count(tile)
        if tile is None or (wanted and sells):
            tiles.append(None)
            continue
        origin = f"offer {tile}"
        if moved and field in (moved.field, moved.to):
            origin = _key(seat, moved.field + moved.to - field, tile)
        tiles.append(_tile(pack, tile, _key(seat, field, tile), origin, *["wanted"] * wanted))
    return tuple(tiles)


@cached
def _shop(
    pack: PetShopPack,
    seat: int,
    name: str,
    tiles: tuple[Piece | None, ...],
    held: tuple[str | None, ...],
    cash: int,
    doing: str,
    is_own: bool,
    is_over: bool,
) -> Zone:
    goal = pack.tile(pack.winning_tile)
    fields = [Field(_("Money"), Money(pack, cash), "money")]
    if goal.id not in held and not is_over:
        short = Money(pack, max(0, goal.price - cash))
        to_save = _("To save for {tile}").format(tile=words.phrase(goal, 1))
        fields.append(Field(to_save, short, "short", evolve(_offers(pack)[goal.id], move=None)))
    spoken = (
        _("You have {money}, and your shop holds {tiles}.")
        if is_own
        else _("{name} has {money}, and a shop that holds {tiles}.")
    )
    counted = words.counted(pack, filter(None, held)) or _("nothing")
    return Zone(
        f"shop {seat}",
        name,
        seat,
        tuple(fields),
        tiles,
        note=doing,
        size=pack.fields,
        rearrange=petshop.Rearrange if is_own and not is_over else None,
        spoken=spoken.format(name=name, money=money(pack, cash), tiles=counted),
    )


def _doing(view: PetShopView, seat: int) -> str:
    def has_had_turn(first: int) -> bool:
        return (seat - first) % view.seats < (view.to_move[0] - first) % view.seats

    if view.stage == "buying" and seat in view.to_move:
        return _("buying")
    if view.stage == "buying":
        return _("done") if not view.in_turn or has_had_turn(view.starter) else ""
    return _("passed") if view.drawer is not None and has_had_turn(view.drawer) else ""


# Buying


def _prices(view: PetShopView) -> Zone:
    fields = []
    if view.seat in view.to_move:
        fields.append(Field(_("Tiles bought"), view.bought[view.me], "bought"))
        fields.append(Field(_("Most in a round"), view.pack.buys_per_round, "limit"))
    offers = tuple([_offer(view, tile) for tile in view.pack.tiles])
    goal = view.pack.tile(view.pack.winning_tile)
    spoken = _("To win, buy {tile} for {amount} and sell it.")
    spoken = spoken.format(tile=words.phrase(goal, 1), amount=money(view.pack, goal.price))
    return Zone("prices", _("Price list"), fields=tuple(fields), pieces=offers, spoken=spoken)


def _offer(view: PetShopView, tile: petshop.Tile) -> Piece:
    if (found := words.obstacle(view, tile)) is None:
        return _offers(view.pack)[tile.id]
    obstacle, brief, sentence = found
    if obstacle.kind == "copies":
        fields = (field for field, held in enumerate(view.shops[view.me]) if held == tile.id)
        obstacle = evolve(obstacle, causes=tuple([_key(view.me, at, tile.id) for at in fields]))
    return _withheld(view.pack, tile.id, obstacle, brief, sentence)


@cached
def _withheld(pack: PetShopPack, tile: str, obstacle: Obstacle, brief: str, sentence: str) -> Piece:
    return evolve(_offers(pack)[tile], why_not=sentence, note=brief, obstacle=obstacle)


def _basket(table: Table[PetShopView]) -> Iterator[Zone]:
    """Yield the zone "basket", with a place for each tile that the viewer may buy in a round."""
    view = table.view
    if view.seat is None:
        return
    latest = takewhile(lambda e: not isinstance(e, petshop.RoundStarted), reversed(table.events))
    moves = _standing_moves(view, [*latest][::-1])
    bought = [e.tile for e in moves if isinstance(e, petshop.TileBought) and e.seat == view.seat]
    tiles = [_tile(view.pack, tile, f"basket {at}") for at, tile in enumerate(bought)]
    yield Zone("basket", pieces=tuple(tiles), size=view.pack.buys_per_round, spoken="")


@cached
def _offers(pack: PetShopPack) -> dict[str, Piece]:
    """Return the price list's pieces by tile, which every scene needs and no move changes."""
    labels = tuple([label(tile.name) for tile in pack.tiles])
    return {
        tile.id: Piece(
            f"offer {tile.id}",
            label(tile.name),
            Money(pack, tile.price),
            tile.picture,
            move=Buy(tile.id),
            among=labels,
            note=f"→ {alone}" if (alone := _paid_for_alone(pack, tile)) else "",
            detail=words.demand(pack, tile),
            colour=place,
            aliases=(*names_of(tile.name), tile.id, words.phrase(tile, 1)),
            marks=("winning",) if tile.id == pack.winning_tile else (),
        )
        for place, tile in enumerate(pack.tiles)
    }


def _paid_for_alone(pack: PetShopPack, tile: petshop.Tile) -> str:
    """Return the least and the most that customers pay for the tile alone, as "15-20"."""
    pays = [card.pays for card in pack.customers if card.wants == (tile.id,)]
    return "-".join(map(number, sorted({min(pays), max(pays)}))) if pays else ""


# Customers


def _customers(table: Table[PetShopView], customer: Customer) -> tuple[Zone, ...]:
    view, pack, holder = table.view, table.view.pack, table.view.to_move[0]
    card = _card(view, customer, holder)
    if _is_sold(table):
        card = evolve(card, note=_("SOLD"), marks=("sold",))
    elif table.happening:
        card = evolve(card, note=_("NO SALE"), marks=("left",))
    wants: list[Piece] = []
    for tile, copy in _copies(customer.wants):
        assert tile is not None
        fields = [field for field, held in enumerate(view.shops[holder]) if held == tile]
        key = f"want {view.drawn} {len(wants)}"
        if _is_sold(table):  # The tile keeps its key, and so travels from the shop to the card.
            key = _key(holder, fields[copy - 1], tile)
        wants.append(_tile(pack, tile, key, "", "held" if copy <= len(fields) else "lacking"))
    drawn = Field(_("Customers this round"), ((view.drawer or 0) - view.starter) % view.seats + 1)
    spoken = _("{name} has a customer who wants {tiles} and pays {amount}.")
    spoken = spoken.format(name=table.names[holder], tiles=card.detail, amount=written(card.number))
    return (
        Zone(
            "deck", _("Deck"), fields=(drawn,), pieces=(Piece("deck", face_down=True),), spoken=""
        ),
        Zone("customer", _("Customer"), pieces=(card,), spoken=spoken),
        Zone("wants", _("Wants"), pieces=tuple(wants), spoken=""),
    )


def _card(view: PetShopView, customer: Customer, holder: int) -> Piece:
    cards = view.pack.customers
    face = (cards.index(customer) if customer in cards else 0) % _FACES + 1
    return Piece(
        f"customer {view.drawn}",
        _("Customer"),
        Money(view.pack, customer.pays),
        f"customer_{face}",
        owner=holder,
        detail=words.counted(view.pack, customer.wants),
        comes_from="deck",
    )


def _winning_sale(table: Table[PetShopView]) -> Iterator[Zone]:
    """Yield the zone "prize", with the winning tile and what it fetched, if it has been sold."""
    pack = table.view.pack
    match table.events[-2:]:
        case [petshop.Sold(seat, tiles, amount), GameOver(winners)] if (
            seat in winners and pack.winning_tile in tiles
        ):
            sold = _("Sold: {tiles}").format(tiles=words.counted(pack, tiles))
            prize = _tile(pack, pack.winning_tile, "prize")
            prize = evolve(prize, number=Money(pack, amount), owner=seat)
            yield Zone("prize", sold, pieces=(prize,), spoken=f"{sold}.")


# The sheets


def score_sheet(table: Table[PetShopView]) -> list[Sheet]:
    """Return each shop's books, down to the figure that ranks it."""
    view, moves = table.view, _standing_moves(table.view, table.events)
    seats = range(view.seats)
    bought = [e for e in moves if isinstance(e, petshop.TileBought)]
    costs = [[e.price for e in bought if e.seat == seat] for seat in seats]
    sales = [
        [e.amount for e in moves if isinstance(e, petshop.Sold) and e.seat == s] for s in seats
    ]

    def in_money(heading: str, amounts: Sequence[int], *, total: bool = False) -> Row:
        return Row(heading, tuple([Money(view.pack, amount) for amount in amounts]), total)

    rows = (
        Row(_("Tiles bought"), tuple(map(len, costs))),
        in_money(_("Spent"), [sum(each) for each in costs]),
        Row(_("Customers served"), tuple(map(len, sales))),
        in_money(_("Taken in"), [sum(each) for each in sales]),
        in_money(_("Best sale"), [max(each, default=0) for each in sales]),
        in_money(_("Money"), view.money),
        in_money(_("Unsold tiles"), [view.worth(seat) - view.money[seat] for seat in seats]),
        in_money(_("Money and tiles"), [view.worth(seat) for seat in seats], total=True),
    )
    return [Sheet(table.names, rows, by_seat=True)]


def _standing_moves(view: PetShopView, events: Sequence[Event]) -> list[_MoveEvent]:
    """Return the first event of each move that has not been taken back."""
    moves: list[_MoveEvent] = []
    for event in events:
        if isinstance(event, _MoveEvent):
            moves.append(event)
        elif isinstance(event, Undone):
            own = [at for at, move in enumerate(moves) if move.seat == event.seat][-event.moves :]
            buying = all(
                isinstance(moves[at], petshop.TileBought | petshop.BuyingDone) for at in own
            )
            if buying and len(own) == event.moves and not view.in_turn:
                # The others have bought at the same time, and keep what they bought.
                moves = [move for at, move in enumerate(moves) if at not in own]
            else:
                del moves[-event.moves :]
    return moves


def price_list(table: Table[PetShopView]) -> list[Sheet]:
    view, pack = table.view, table.view.pack
    rows = [
        Row(
            label(tile.name),
            (Money(pack, tile.price), _paid_for_alone(pack, tile) or None, left),
            piece=offer,
            spoken=f"{offer.label}: {written(offer.number)}. {offer.detail} {offer.why_not}",
        )
        for tile, offer, left in zip(pack.tiles, _prices(view), view.stock, strict=True)
    ]
    return [Sheet((_("Price"), _("Customers pay"), _("In stock")), tuple(rows))]


DESCRIPTION = Description(
    title=N_("The Pet Shop"),
    summary=N_("Run a shop, and be the first to sell the white cockatoo. For 2 to 4 players."),
    score_name=N_("Money and tiles"),
    printed_rules=words.rules,
    describe=describe,
    name_move=words.name_move,
    tell=words.tell,
    verbs={
        Buy: Verb(N_("Buy"), Phrase("buy,b"), icon="cart", spends=True),
        Done: Verb(N_("Done"), Phrase("done,finish,finish buying,d"), "d", "door", default=True),
        Sell: Verb(N_("Sell"), Phrase("sell,s"), "s", "coins"),
        Pass: Verb(N_("Pass"), Phrase("pass,p"), "x", "next"),
    },
    cues={
        petshop.CustomerDrawn: Cue(0.4),
        petshop.CardPassed: Cue(0.45),
        petshop.CustomerLeft: Cue(0.6, holds=True),
        petshop.Sold: Cue(1.1, "sale", holds=True),
        GameOver: Cue(3.5, "win"),
    },
    pages=(
        description.score_sheet_page(score_sheet, key="t"),
        SheetPage(N_("Price list"), Phrase("prices,price list"), "b", "cart", price_list),
    ),
    house_rules=words.house_rules,
    summary_for=words.summary_for,
    house_rules_for=words.house_rules_for,
    often_forced=True,
    why_not=words.why_not,
    slip=words.slip,
    explain=words.explain,
    aftermath=hindsight.aftermath,
    luck=hindsight.luck,
    is_last_round=lambda view: view.last_round,
    cash=Cash(coins=(1, 2, 5, 10, 20), notes=(50, 100, 200, 500, 1000)),
    lesson=words.lesson,
)
