"""What has changed round the table: who is there, its settings, and pauses."""

from collections.abc import Iterator

from marketday.language import _, number
from marketday.plain import telling
from marketday.plain.place import Place
from marketday_protocol.notices import Occupant, TableInfo


def changes(before: TableInfo, place: Place) -> Iterator[str]:
    table = place.table
    if before.phase == "waiting":
        yield from _in_lobby(before, place)
    if table.phase != "over":
        yield from _comings_and_goings(before, place)
    if table.spectators > before.spectators:
        yield telling.watchers(table.spectators)
    if table.paused != before.paused:
        if not table.paused:
            yield _("Play goes on.")
        if table.paused or place.decision:
            yield from telling.what_now(place)
    if table.rematch and not before.rematch and not place.watching and not place.awaited:
        yield _('A rematch is waiting. Type "rematch" to join it.')


def _in_lobby(before: TableInfo, place: Place) -> Iterator[str]:
    table = place.table
    were, are = _by_name(before), _by_name(table)
    yield from (_("{name} leaves the table.").format(name=n) for n in were if n not in are)
    yield from (_("{name} sits down.").format(name=n) for n in are if n not in were)
    if (before.game, len(before.seats)) != (table.game, len(table.seats)):
        yield telling.heading(table)
    told = set(telling.settings(before))
    yield from (line for line in telling.settings(table) if line not in told)
    for option, words in place.wording.options.items():
        value = table.options.get(option)
        if not words.values and value != before.options.get(option):
            yield from _timing(option, value)
    if table.host != before.host and table.host is not None and (host := table.seats[table.host]):
        yield _("{name} is now the host.").format(name=host.name)
    same = (table.host, table.seats.count(None)) == (before.host, before.seats.count(None))
    if place.in_lobby and not same:
        yield telling.lobby_advice(place)


def _timing(option: str, value: object) -> Iterator[str]:
    """The changes that `telling.settings` passes over."""
    if option == "pace" and isinstance(value, float):
        yield _("Automatic moves come {seconds} seconds apart.").format(seconds=number(value))
    elif option == "clock" and not value:
        yield _("The clock is off.")
    elif option == "first" and value is None:
        yield _("Lots decide who starts.")


def _comings_and_goings(before: TableInfo, place: Place) -> Iterator[str]:
    were = _by_name(before)
    for name, now in _by_name(place.table).items():
        was = were.get(name, now)
        if now.left_out and not was.left_out:
            yield _("{name} answered too late to help shuffle the cards.").format(name=name)
        if now.connected == was.connected or now is place.me:
            continue
        if now.connected:
            yield _("{name} is back.").format(name=name)
        elif place.in_lobby or place.watching or now.stand_in:
            yield _("{name} is away.").format(name=name)
        else:
            away = _('{name} is away. Wait, or type "replace {name}" to let a bot stand in.')
            yield away.format(name=name)


def _by_name(table: TableInfo) -> dict[str, Occupant]:
    return {occupant.name: occupant for occupant in table.seats if occupant}
