"""The host's commands before a game."""

from marketday.language import _
from marketday.language.typed import InputError, Phrase, choose, read_amount
from marketday.presenter.description import description_of
from marketday.presenter.lobby.settings import bot_levels, settings, typed_path
from marketday.presenter.lobby.setup import LobbySetup
from marketday.presenter.table import actions
from marketday.screens.plain.command import (
    Command,
    Moment,
    none_of,
    read_seat,
    read_setting,
    read_value,
)
from marketday.screens.plain.keywords import FOR_ACTION, NO
from marketday.screens.plain.table import PlainTable
from marketday_protocol.games import GAMES
from marketday_protocol.requests import AddBot

_ANYONE = Phrase("anyone,random,drawn,none")


def lobby_commands() -> list[Command]:
    commands = [
        (FOR_ACTION["start"], "", _("begin, with bots in the free seats"), _start),
        (Phrase("add bot,add a bot,add,bot"), _("[KIND]"), _("seat a house bot"), _add_bot),
        (Phrase("remove,kick"), _("NAME"), _("free a player's or a bot's seat"), _remove),
        (Phrase("game"), _("NAME"), _("change the game"), _change_game),
        (Phrase("seats"), _("NUMBER"), _("change the number of seats"), _change_seats),
        (Phrase("first"), _("NAME"), _("say who starts"), _name_first),
        (Phrase("set,option"), _("RULE VALUE"), _("change one of the settings"), _set),
        (Phrase("pack"), _("FILE"), _("play with the cards and prices in a file"), _load_pack),
    ]
    return [Command(*command, Moment.LOBBY) for command in commands]


def _start(table: PlainTable, _text: str) -> None:
    table.presenter.perform(actions.start(table.state))


def _add_bot(table: PlainTable, text: str) -> None:
    kinds, levels = table.presenter.session.house_bots, bot_levels()
    names = {kind: [kind, *levels.get(kind, ())[:1]] for kind in kinds}
    if (kind := choose(text.removesuffix(" bot"), names) if text else AddBot().bot) is None:
        raise none_of(kinds)
    table.presenter.perform(actions.add_bot(table.state, kind))


def _remove(table: PlainTable, text: str) -> None:
    bots = [at for at, who in enumerate(table.state.table.seats) if who and who.kind == "house"]
    seat = bots[-1] if bots and Phrase("bot,a bot").matches(text) else read_seat(table, text)
    table.presenter.perform(actions.remove(table.state, seat))


def _change_game(table: PlainTable, text: str) -> None:
    if (game := choose(text, {game: description_of(game).aliases(game) for game in GAMES})) is None:
        raise none_of(description_of(game).title for game in GAMES)
    _configure(table, table.presenter.setup.with_game(game))


def _change_seats(table: PlainTable, text: str) -> None:
    setup = table.presenter.setup
    seats, allowed = read_amount(text, {}), GAMES[setup.game].seats
    if seats is None or seats not in allowed:
        advice = _("Choose {least} to {most} seats.")
        raise InputError(advice.format(least=allowed[0], most=allowed[-1]))
    _configure(table, setup.with_seats(seats))


def _name_first(table: PlainTable, text: str) -> None:
    first: int | None
    try:
        first = read_seat(table, text)
    except InputError:
        first = read_amount(text, {})
        if Phrase("me").matches(text):
            first = table.state.seat
        elif first is None and not _ANYONE.matches(text) and not NO.matches(text):
            raise
    _configure(table, table.presenter.setup.with_option("first", first))


def _set(table: PlainTable, text: str) -> None:
    setup = table.presenter.setup
    _game, _seats, *options = settings(setup, table.state.names)
    setting, value = read_setting(text, options)
    if setting.key == "first":
        _name_first(table, value)
    else:
        _configure(table, setup.with_option(setting.key, read_value(setting, value)))


def _load_pack(table: PlainTable, text: str) -> None:
    if not text:
        raise InputError(_("Follow that with the name of a pack's file."))
    pack = table.joiner.services.load_pack(typed_path(text))
    table.say(_("The pack has been read, and is sound."))
    _configure(table, table.presenter.setup.with_pack(pack))


def _configure(table: PlainTable, setup: LobbySetup) -> None:
    table.presenter.perform(actions.configure(table.state, setup))
