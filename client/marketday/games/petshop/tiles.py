"""Tiles as a sentence counts them: "a rabbit and 2 mice"."""

from collections import Counter
from collections.abc import Iterable

from marketday.language import N_, _, all_of, label
from marketday_protocol.games.petshop import PetShopPack, Tile

_COUNTED = {
    "fish food": (N_("some fish food"), N_("{count} tubs of fish food")),
    "bird food": (N_("some bird food"), N_("{count} bags of bird food")),
    "hay": (N_("some hay"), N_("{count} bales of hay")),
    "cat food": (N_("some cat food"), N_("{count} tins of cat food")),
    "dog food": (N_("some dog food"), N_("{count} bags of dog food")),
    "goldfish": (N_("a goldfish"), N_("{count} goldfish")),
    "mouse": (N_("a mouse"), N_("{count} mice")),
    "hamster": (N_("a hamster"), N_("{count} hamsters")),
    "budgie": (N_("a budgie"), N_("{count} budgies")),
    "guinea pig": (N_("a guinea pig"), N_("{count} guinea pigs")),
    "rabbit": (N_("a rabbit"), N_("{count} rabbits")),
    "tortoise": (N_("a tortoise"), N_("{count} tortoises")),
    "kitten": (N_("a kitten"), N_("{count} kittens")),
    "puppy": (N_("a puppy"), N_("{count} puppies")),
    "parrot": (N_("a parrot"), N_("{count} parrots")),
    "cockatoo": (N_("the cockatoo"), N_("{count} cockatoos")),
}
USUAL_NAMES = tuple(_COUNTED)


def counted(pack: PetShopPack, tiles: Iterable[str]) -> str:
    return all_of(phrase(pack.tile(tile), count) for tile, count in Counter(tiles).items())


def phrase(tile: Tile, count: int) -> str:
    """The grammar of a name that a pack's author gave is unknown, so it stands bare."""
    forms = _COUNTED.get(tile.name["en"]) if tile.name.keys() == {"en"} else None
    if forms is None:
        return label(tile.name) if count == 1 else f"{count} x {label(tile.name)}"
    return _(forms[0] if count == 1 else forms[1]).format(count=count)
