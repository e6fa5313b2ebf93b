"""What the Pet Shop's board tells the player to do, and with which keys."""

from marketday.games.petshop.tui.price_list import about
from marketday.games.petshop.tui.shop import Arranging, tile_in
from marketday.games.petshop.tui.table import Pointer, shows_prices
from marketday.games.petshop.words import counted
from marketday.language import _, label, money
from marketday.screens.tui.boards.paint.scene import Scene
from marketday.screens.tui.widgets.bars import Key
from marketday_protocol.games.petshop import Buy, Done, PetShopView, Sell
from marketday_protocol.model import Pass


def instruction(scene: Scene[PetShopView], pointer: Pointer, waiting: str) -> str:
    view = scene.view
    if view.result:
        return _("The game is over.")
    if pointer.arranging:
        return _arranging(scene, pointer.arranging)
    if scene.allows(Done()):
        return _buying(scene, pointer.tile)
    if scene.prompt and pointer.browsing:
        return _("Your turn: a customer is waiting. Enter closes the price list.")
    if scene.prompt:
        return _serving(scene, pointer)
    return waiting


def _buying(scene: Scene[PetShopView], index: int | None) -> str:
    view = scene.view
    if index is None:
        if scene.prompt and len(scene.prompt.legal) == 1:
            return _("Your turn: you can buy nothing more. Enter finishes buying.")
        return _("Your turn: choose tiles with the arrows, or press Enter to finish buying.")
    tile = view.pack.tiles[index]
    if not scene.allows(Buy(tile.id)):
        return about(view, tile)
    return _("Your turn: Enter buys {tiles} for {amount}.").format(
        tiles=counted(view.pack, [tile.id]), amount=money(view.pack, tile.price)
    )


def _serving(scene: Scene[PetShopView], pointer: Pointer) -> str:
    view = scene.view
    if pointer.answer == Sell() and view.customer:
        return _("Your turn: Enter sells for {amount}.").format(
            amount=money(view.pack, view.customer.pays)
        )
    if scene.allows(Sell()):
        return _("Your turn: Enter passes the card on.")
    return _("Your turn: you cannot serve this customer. Enter passes the card on.")


def _arranging(scene: Scene[PetShopView], arranging: Arranging) -> str:
    view = scene.view
    field = arranging.cursor if arranging.lifted is None else arranging.lifted
    if tile := tile_in(view, view.me, field):
        lifting = arranging.lifted is None
        sentence = _("Enter lifts: {tile}.") if lifting else _("Enter puts down: {tile}.")
        doing = sentence.format(tile=label(view.pack.tile(tile).name))
    else:
        doing = _("Choose a tile to move.")
    return doing + " " + _("It is your turn: r stops arranging.") if scene.prompt else doing


def keys(scene: Scene[PetShopView], pointer: Pointer) -> list[Key]:
    view = scene.view
    if view.result:
        return []
    if view.seat is None and pointer.browsing:
        return [Key("b", _("close"))]
    if view.seat is None:
        return [] if shows_prices(scene, pointer) else [Key("b", _("prices"))]
    if pointer.arranging:
        does = _("lift") if pointer.arranging.lifted is None else _("put down")
        return [Key("←↑↓→", _("choose")), Key("Enter", does), Key("r", _("stop"))]
    arrange = Key("r", _("arrange"))
    if pointer.browsing:
        return [Key("←↑↓→", _("choose")), Key("b", _("close"))]
    if scene.allows(Done()):
        return [Key("←↑↓→", _("choose")), *_buying_keys(scene, pointer.tile), arrange]
    if shows_prices(scene, pointer):
        return [Key("←↑↓→", _("choose")), arrange]
    serving = []
    if scene.prompt:
        serving.append(Key("Enter", _("sell") if pointer.answer == Sell() else _("pass")))
    if scene.allows(Sell()) and scene.allows(Pass()):
        serving.append(Key("←→", _("choose")))
    return [*serving, Key("b", _("prices")), arrange]


def _buying_keys(scene: Scene[PetShopView], index: int | None) -> list[Key]:
    if index is None:
        return [Key("Enter", _("done"))]
    on_offer = scene.allows(Buy(scene.view.pack.tiles[index].id))
    return [*[Key("Enter", _("buy"))] * on_offer, Key("d", _("done"))]


def all_keys() -> list[Key]:
    return [
        Key("←↑↓→", _("Move the highlight")),
        Key("Enter", _("Buy, finish buying, sell or pass: whatever is highlighted")),
        Key("d", _("Finish buying")),
        Key("s", _("Sell to the customer")),
        Key("x", _("Pass the card on")),
        Key("b", _("See the price list while the customers come")),
        Key("r", _("Arrange your shop: Enter lifts a tile and puts it down")),
        Key(_("Mouse"), _("Click a tile twice to buy it, or drag one to another field")),
    ]
