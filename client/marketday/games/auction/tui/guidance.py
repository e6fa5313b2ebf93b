"""What the Auction's board tells the player to do, and with which keys."""

from marketday.games.auction.tui.dial import Dial
from marketday.games.auction.tui.table import Pointer
from marketday.games.auction.words import named, why_not
from marketday.language import _, money
from marketday.screens.tui.boards.paint.scene import Scene
from marketday.screens.tui.widgets.bars import Key
from marketday_protocol.games.auction import AuctionView, ChallengeDrawn, Revealed
from marketday_protocol.model import GameOver, Prompt


def instruction(scene: Scene[AuctionView], pointer: Pointer, waiting: str) -> str:
    view = scene.view
    if view.result or isinstance(scene.event, GameOver):
        return _("The game is over.")
    if scene.prompt and pointer.sheet is not None:
        return _("Your turn: Enter closes the score sheet.")
    if scene.prompt and pointer.dial:
        return _bidding(view, scene.prompt, pointer.dial)
    if scene.prompt and pointer.product:
        return _("Your turn: Enter puts {product} face down.").format(
            product=named(view.pack, pointer.product)
        )
    if isinstance(scene.event, Revealed):
        return _("The products are turned over.")
    if isinstance(scene.event, ChallengeDrawn):
        return _("The challenges are turned up.")
    return waiting


def _bidding(view: AuctionView, prompt: Prompt, dial: Dial) -> str:
    if dial.amount is None:
        if dial.amounts:
            return _("Your turn: raise with the arrows or type a bid. Enter passes.")
        return _("Your turn: you cannot afford to raise. Enter passes.")
    if dial.legal and dial.may_pass:
        sentence = _("Your turn: Enter bids {amount}.")
    elif dial.legal and any(view.bids):
        sentence = _("Your turn: you must bid, higher or lower. Enter bids {amount}.")
    elif dial.legal:
        sentence = _("Your turn: open with the arrows or type a bid. Enter bids {amount}.")
    else:
        return why_not(dial.move, view, prompt)
    return sentence.format(amount=money(view.pack, dial.amount))


def keys(scene: Scene[AuctionView], pointer: Pointer) -> list[Key]:
    if pointer.sheet is not None:
        return [Key("s", _("close")), Key("PgUp PgDn", _("scroll"))]
    sheet = Key("s", _("score sheet"))
    if scene.prompt and (dial := pointer.dial):
        enter = Key("Enter", _("pass") if dial.amount is None else _("bid"))
        return [Key("←→ 0-9", _("amount")), enter, sheet] if dial.amounts else [enter, sheet]
    if scene.prompt:
        return [Key("←→", _("choose")), Key("Enter", _("put down")), sheet]
    return [sheet]


def all_keys() -> list[Key]:
    return [
        Key("←↑↓→", _("Step through the legal bids, or through your products")),
        Key("PgUp PgDn", _("Ten steps at a time")),
        Key("0-9", _("Type a bid; Backspace rubs out")),
        Key("Enter", _("Bid, pass or put a product face down: whatever is highlighted")),
        Key("x", _("Pass")),
        Key("s", _("Show or hide the score sheet")),
        Key(_("Mouse"), _("Click an amount or a product to choose it, and again to play it")),
    ]
