"""The Pet Shop's lesson: three rounds."""

from attrs import evolve

from marketday.language import _
from marketday.presenter.description import Lesson, stacked
from marketday_protocol.games.petshop import Buy, Customer, Done, PetShopPack, Sell
from marketday_protocol.model import Pass

_SECRET = "lesson"
_TILES = ("fish_food", "bird_food", "goldfish", "rabbit")
_DECK = (
    Customer(("goldfish",), 30),
    Customer(("rabbit",), 80),
    Customer(("goldfish", "fish_food"), 55),
    Customer(("cockatoo",), 1_000_000),
    Customer(("cockatoo",), 1_000_000),
)


def lesson(usual: PetShopPack) -> Lesson:
    tiles = (*map(usual.tile, _TILES), evolve(usual.tile("cockatoo"), price=120))
    steps = (
        (Buy("rabbit"), _("You run a pet shop. Buy a rabbit: customers pay more than it costs.")),
        (Done(), _("You may buy up to four tiles a round. One will do now, so finish buying.")),
        (Pass(), _("A customer! You have no goldfish, so pass the card to the next shop.")),
        (Sell(), _("The other shop had no rabbit, so its customer comes to you. Sell!")),
        (Buy("goldfish"), _("A new round. You have fish food, so buy a goldfish to go with it.")),
        (Done(), _("Keep the rest of your money: you are saving up. Finish buying.")),
        (Sell(), _("This customer wants two things, and only a shop with both can sell.")),
        (Pass(), _("This is the customer who wins the game! But you need the cockatoo first.")),
        (Buy("cockatoo"), _("You can afford the cockatoo: it costs 120 here, and usually 500.")),
        (Done(), _("Finish buying, and see who comes.")),
        (Sell(), _("Sell the cockatoo, and you win.")),
    )
    return Lesson(
        _SECRET,
        evolve(usual, tiles=tiles, customers=stacked(_SECRET, "customers 0", _DECK)),
        steps,
        (Buy("goldfish"), Done(), Sell(), Pass(), Done(), Pass(), Pass(), Done()),
        _("That is the whole game. The customers come back in the same order, so remember them!"),
    )
