"""Tables, unfinished games and past games, as rows of a menu."""

from collections.abc import Callable

from textual.content import Content

from marketday.language import _, all_of
from marketday.presenter.description import title_of
from marketday.presenter.joining.destinations import Destination, local_time
from marketday.presenter.services import PastGame
from marketday.presenter.table.result import bot_shares
from marketday.screens.tui.widgets.bars import text
from marketday.screens.tui.widgets.menu import Row


def destination_row(destination: Destination, act: Callable[[], object]) -> Row:
    if table := destination.table:
        joining = destination.kind == "join"
        seats = "".join("●" if occupant else "○" for occupant in table.seats)
        return Row(
            destination.id,
            Content.assemble(text(table.table, "bold $gold"), "  ", title_of(table.game)),
            act,
            value=f"{seats} " + (_("join") if joining else _("watch")),
            detail=destination.detail,
            help=_("Enter takes a seat, and w only watches.") if joining else _("Watch this game."),
        )
    if destination.ticket:
        help = _("Enter takes your seat again, and x forgets this game.")
        return Row(destination.id, destination.label, act, detail=destination.detail, help=help)
    return Row(
        destination.id,
        destination.label,
        act,
        destination.detail,
        help=str(destination.address or ""),
    )


def past_row(game: PastGame, act: Callable[[], object]) -> Row:
    winners = all_of(game.seats[seat] for seat in game.result.winners)
    return Row(
        str(game.record),
        f"{local_time(game.started)}  {title_of(game.game)}",
        act,
        value=f"★ {winners}" if winners else "",
        detail=", ".join(game.seats),
        help=bot_shares(game.seats, game.bot_shares) or _("Watch a finished game again."),
    )
