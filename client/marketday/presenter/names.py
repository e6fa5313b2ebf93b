"""The names that a screen shows for the seats. A house bot's is in the player's language."""

import re
from collections.abc import Container, Sequence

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
        found = re.fullmatch(r"([A-Z][a-z]+)( \d+)?", name)
        level = found and bot_levels().get(found[1].lower())
        translated = level[0] + (found[2] or "") if found and level else name
        return name if translated in names else translated  # A person may have that name.

    return tuple([shown(name) if seat in bots else name for seat, name in enumerate(names)])


def names_at(table: TableInfo) -> tuple[str, ...]:
    """Return the names to show for a table's seats. A free seat's is empty."""
    bots = [seat for seat, who in enumerate(table.seats) if who and who.kind == "house"]
    return shown_names([who.name if who else "" for who in table.seats], bots)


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
