"""The names that a screen shows: a house bot's in the player's language, and long ones short."""

import re
from collections import Counter
from collections.abc import Callable, Container, Sequence
from functools import lru_cache

from marketday.language import _
from marketday_protocol.deal import Terms
from marketday_protocol.notices import TableInfo
from marketday_protocol.record import Record


def bot_levels() -> dict[str, tuple[str, str]]:
    """Return each house bot's name on a screen and a sentence on it, the weakest first."""
    return {
        "random": (_("Silly"), _("Plays anything at all.")),
        "gentle": (_("Gentle"), _("Plays sensibly, and a child beats it about every other game.")),
        "steady": (_("Steady"), _("Knows the game, and can be beaten.")),
        "expert": (_("Expert"), _("Counts the cards, learns your habits, and plays to win.")),
    }


def shown_names(names: Sequence[str], bots: Container[int]) -> tuple[str, ...]:
    """Return the names by seat, with the house bots among `bots` in the player's language.

    The wire and the records say "Random 2" where a screen says "Silly 2".
    """

    def shown(name: str) -> str:
        words = {bot.title(): level[0] for bot, level in bot_levels().items()}
        words["House bot"] = _("House bot")  # It fills a short table in a tournament.
        translated = re.sub(r"^\D+?(?=( \d+)?$)", lambda it: words.get(it[0], it[0]), name)
        return name if translated in names else translated  # A person may have that name.

    return tuple([shown(name) if seat in bots else name for seat, name in enumerate(names)])


def names_at(table: TableInfo) -> tuple[str, ...]:
    """Return the names to show for a table's seats. A free seat's is empty."""
    bots = [seat for seat, who in enumerate(table.seats) if who and who.kind == "house"]
    names = tuple([who.name if who else "" for who in table.seats])
    return shown_names(names, bots) if bots else names


def names_in(record: Record) -> tuple[str, ...]:
    """Return the names to show for those who held a record's seats last."""
    return shown_names(record.names, bot_seats(record))


def bot_seats(record: Record) -> tuple[int, ...]:
    """Return the seats of a record that no person ever held."""
    names, terms = record.names, record.terms
    unchanged = (seat for seat, name in enumerate(terms.seats) if name == names[seat])
    return tuple([seat for seat in unchanged if seat not in terms.people])


def names_at_deal(terms: Terms) -> tuple[str, ...]:
    """Return the names to show for those who held the seats when the game began."""
    return shown_names(terms.seats, set(range(len(terms.seats))) - set(terms.people))


Cut = Callable[[str, int], str]
"""Returns as much of a text as fits in a width."""


@lru_cache(maxsize=256)
def shortened(
    names: tuple[str, ...], width: int, cut: Cut = lambda text, width: text[: max(0, width)]
) -> tuple[str, ...]:
    """Return the names of players or pieces, each cut to `width` and still unlike the others."""
    uses = Counter(word for name in names for word in set(name.split()))
    short = {at: name for at, name in enumerate(names) if cut(name, width) == name}
    for at, name in enumerate(names):
        if at not in short:
            tries = _cuts(_gist(name, uses, width, cut), width, cut)
            numbered = cut(cut(name, width - 2) + f"{at + 1:02}", width)
            short[at] = next((text for text in tries if text not in short.values()), numbered)
    return tuple([short[at] for at in range(len(names))])


def _gist(name: str, uses: Counter[str], width: int, cut: Cut) -> str:
    """Shorten a name. Shared words give way first: "fish food" is "fish f." and then "fish"."""
    if found := re.fullmatch(r"(.+)( \d+)", name):
        return (cut(found[1], width - len(found[2])).rstrip() + found[2]).lstrip()
    words = name.split()
    own = [word for word in words if uses[word] == 1] or words
    shared = next((word for word in words if word not in own), "")
    initialled = " ".join(w if w in own else f"{cut(w, 1)}." for w in words if w in (*own, shared))
    return initialled if cut(initialled, width) == initialled else " ".join(own)


def _cuts(name: str, width: int, cut: Cut) -> list[str]:
    """Return the ways to cut a name, the best first: at its end, or ending in a later letter."""
    most, stem = cut(name, width), cut(name, width - 1)
    usual = f"{stem.rstrip()}…" if width > 6 and most != name else most.rstrip()
    later = (stem + letter for letter in name[len(most) :] if letter.isalnum())
    return [usual, *(text for text in later if cut(text, width) == text)]
