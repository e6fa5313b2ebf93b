"""The commands that are not moves, and the help that lists them."""

from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from typing import Any

from marketday.language import _, one_of
from marketday.language.typed import InputError, Phrase, choose, read_amount
from marketday.presenter.description import SheetPage
from marketday.presenter.joining import leaving
from marketday.presenter.lobby.settings import Setting, settings
from marketday.presenter.questions import Cancelled
from marketday.presenter.scene import Zone
from marketday.presenter.table import actions, seats, status, votes
from marketday.presenter.table.actions import Action
from marketday.presenter.table.menu import is_of_use
from marketday.presenter.table.state import TableState
from marketday.screens.plain.command import (
    Command,
    Moment,
    Quit,
    Run,
    for_action,
    read_seat,
    read_setting,
    read_switch,
    read_value,
)
from marketday.screens.plain.keywords import FOR_ACTION, NO, QR, QUIT, YES
from marketday.screens.plain.lobby_commands import lobby_commands
from marketday.screens.plain.moves import read_rearrangement
from marketday.screens.plain.table import PlainTable
from marketday.screens.plain.telling import places_line, review_lines, rules_lines, sheet_lines
from marketday_protocol.analysis import Review
from marketday_protocol.games import GAMES
from marketday_protocol.model import POLLS

Found = tuple[Command, str]
"""A command, and what follows its phrase on the line."""


def commands(table: PlainTable) -> list[Command]:
    name, game = _("[NAME]"), Moment.GAME
    pages = [
        Command(page.typed, name, page.title.lower(), partial(_page, page), game)
        for page in table.state.game.pages
    ]
    arranges = bool(table.state.view) and any(zone.rearrange for zone in table.scene.zones)
    board = [
        Command(Phrase("board,shop"), "", _("the fields of your board"), _board, game, arranges),
        Command(
            Phrase("move,rearrange"),
            _("PIECE to FIELD"),
            _("rearrange your board"),
            _rearrange,
            game,
            arranges,
        ),
    ]
    return [*lobby_commands(), *pages, *board, *_in_game(table), *_at_any_time(table)]


def find_command(table: PlainTable, line: str) -> Found | None:
    """The command whose phrase covers the most of `line`."""
    found = [
        (command, rest)
        for command in commands(table)
        if (rest := command.phrase.rest(line)) is not None and (command.argument or not rest)
    ]
    best = min(found, key=lambda pair: len(pair[1]), default=None)
    if best and (moves := table.moves).is_named(line):
        # A game's words may be a command's too, as "finish" is in the Pet Shop.
        too_late = best[0].moment is Moment.LOBBY and not table.state.in_lobby
        if too_late or not best[0].listed or moves.is_spelling(line):
            return None
    return best


def ends_auto(table: PlainTable, found: Found | None) -> bool:
    """Any line takes the game back from the bot, but for setting up this game or the next."""
    if (table.state.autoplay != "all" and not table.state.covered) or table.state.finished:
        return False
    return not (found and (found[0].run is _auto or found[0].moment in (Moment.LOBBY, Moment.END)))


def end_auto(table: PlainTable) -> None:
    table.presenter.perform(actions.auto(table.state, on=False))
    table.say(_("You play for yourself again."))


def _in_game(table: PlainTable) -> list[Command]:
    game, state, name = Moment.GAME, table.state, _("NAME")

    def command(kind: str, argument: str, does: str, run: Run, moment: Moment = game) -> Command:
        return Command(FOR_ACTION[kind], argument, does, run, moment, is_of_use(state, kind))

    replace = _("let a bot play for someone who is away or idle")
    return [
        command("hint", "", _("suggest a move"), _hint, Moment.TURN),
        for_action(votes.undo, state, Moment.TURN),
        command("propose", _("RULE"), _("put a house rule to the vote"), _propose),
        command("vote", _("yes/no"), _("answer an open vote"), _vote),
        command("pause", "", _("stop the game and its clock"), _pause),
        for_action(actions.resume, state, game),
        command("nudge", name, _("remind a player to move"), partial(_on_seat, seats.nudge)),
        command("stand_in", name, replace, partial(_on_seat, seats.stand_in)),
        command(
            "ask_seat", name, _("ask the host for that seat"), partial(_on_seat, seats.ask_seat)
        ),
        command("let_in", name, _("give a seat to whoever asks"), partial(_answer, True)),
        command("turn_down", name, _("refuse a seat to whoever asks"), partial(_answer, False)),
        command("clock", _("NUMBER"), _("set the seconds for a decision"), _clock),
        for_action(votes.finish, state, Moment.TURN),
        for_action(votes.abandon, state, Moment.TURN),
        for_action(actions.adjourn, state, game),
        for_action(actions.rematch, state, Moment.END),
        for_action(actions.rematch_with_changes, state, Moment.END),
        Command(
            Phrase("review"), "", _("what each player could have done better"), _review, Moment.END
        ),
    ]


def _on_seat(action: Callable[[TableState, int], Action], table: PlainTable, text: str) -> None:
    table.presenter.perform(action(table.state, read_seat(table, text)))


def _at_any_time(table: PlainTable) -> list[Command]:
    switch, invites = _("on/off"), bool(table.presenter.page_link and table.console.has_qr)
    return [
        Command(FOR_ACTION["auto"], "", _("let a bot play for you until you type again"), _auto),
        Command(
            FOR_ACTION["auto_off"],
            "",
            _("play for yourself again"),
            _what_now,
            listed=table.state.autoplay == "all",
        ),
        Command(Phrase("forced,auto forced"), switch, _("make your only move for you"), _forced),
        Command(Phrase("look,l,status"), "", _("how things stand"), _look),
        Command(Phrase("who,players"), "", _("who is at the table"), _who),
        Command(Phrase("settings,options,house rules"), "", _("the house rules"), _settings),
        Command(Phrase("rules"), "", _("the rules of the game"), _rules),
        Command(Phrase("say,chat"), _("TEXT"), _("talk to the table"), _say),
        Command(QR, "", _("show the QR code that phones scan to join"), _qr, listed=invites),
        Command(Phrase("bell"), switch, _("ring when it is your turn"), _bell),
        Command(Phrase("careful,questions"), switch, _("ask before a likely slip"), _careful),
        Command(Phrase("help,h,?"), "", _("this list"), _help),
        Command(QUIT, "", _("go, and keep your seat in a running game"), _quit),
        Command(Phrase("leave"), "", _("give up your seat for good"), _leave),
    ]


def _help(table: PlainTable, _text: str) -> None:
    fitting = {Moment.ANY}
    if table.state.finished:
        fitting.add(Moment.END)
    elif table.state.view:
        fitting |= {Moment.GAME, Moment.TURN}
    elif table.state.hosting:
        fitting.add(Moment.LOBBY)
    listed = (each for each in commands(table) if each.listed and each.moment in fitting)
    table.say(
        table.moves.help(),
        *(f"{each}: {each.explanation}." for each in listed),
        *table.what_now(),
    )


def _look(table: PlainTable, _text: str) -> None:
    table.say(*table.look())


def _what_now(table: PlainTable, _text: str) -> None:
    table.say(*table.what_now())


def _who(table: PlainTable, _text: str) -> None:
    table.say(*table.company())


def _rules(table: PlainTable, _text: str) -> None:
    table.say(*rules_lines(table.pack, table.state.setup.options))


def _settings(table: PlainTable, _text: str) -> None:
    _game, _seats, *options = settings(table.state.setup, status.seat_names(table.state))
    for option in options:
        choices = _("The choices are {choices}.").format(choices=one_of(option.values.values()))
        table.say(f"{option}. {option.explanation} {choices}")


def _say(table: PlainTable, text: str) -> None:
    table.presenter.perform(actions.chat(text))


def _bell(table: PlainTable, text: str) -> None:
    table.presenter.store.remember(bell=(on := read_switch(text)))
    table.say(_("The bell is on.") if on else _("The bell is off."))


def _qr(table: PlainTable, _text: str) -> None:
    if not (link := table.presenter.page_link):
        raise InputError(_("Phones cannot join this table."))
    table.console.draw_qr(link)
    table.say(_("Phones open {link}").format(link=link))


async def _quit(table: PlainTable, _text: str, *, give_up: bool = False) -> None:
    """A host is asked about the server while still seated, so that the table can be adjourned."""
    if not table.console.scripted:
        try:
            table.stops_server = await leaving.stops_server(table.joiner, table.state)
        except Cancelled:
            table.say(*table.what_now())
            return
        if table.stops_server and not give_up:
            leaving.say_good_night(table.joiner, table.presenter)
    raise Quit(give_up)


def _leave(table: PlainTable, text: str) -> Awaitable[None] | None:
    careful = table.state.playing and table.state.me and table.presenter.store.preferences.careful
    question = _("A bot takes your seat for the rest of the game.") if careful else ""
    return table.confirm(question, partial(_quit, table, text, give_up=True))


def _auto(table: PlainTable, _text: str) -> None:
    table.presenter.perform(actions.auto(table.state, on=True))
    table.say(_("A bot plays for you until you type again."))


def _forced(table: PlainTable, text: str) -> None:
    table.presenter.perform(actions.forced(table.state, on := read_switch(text)))
    made = _("When you have only one move, it is made for you.")
    table.say(made if on else _("You make every move yourself."))


def _page(page: SheetPage[Any], table: PlainTable, name: str) -> None:
    table.say(*sheet_lines(page.sheets(table.state.known), name))


def _boards(table: PlainTable) -> list[Zone]:
    if boards := [zone for zone in table.scene.zones if zone.rearrange]:
        return boards
    raise InputError(_("You have no board to arrange."))


def _board(table: PlainTable, _text: str) -> None:
    table.say(*map(places_line, _boards(table)))


def _rearrange(table: PlainTable, text: str) -> None:
    table.presenter.play(read_rearrangement(text, _boards(table)))


def _hint(table: PlainTable, _text: str) -> None:
    table.presenter.perform(actions.hint(table.state))
    table.hint_due = True


def _pause(table: PlainTable, _text: str) -> None:
    table.presenter.perform(actions.pause(table.state))
    table.paused_here = True


def _answer(yes: bool, table: PlainTable, text: str) -> None:
    askers = {
        at: who.asked_by for at, who in enumerate(table.state.table.seats) if who and who.asked_by
    }
    names = {seat: [asker] for seat, asker in askers.items()}
    if (seat := choose(text, names) if text else next(iter(askers), None)) is None:
        raise InputError(_("Nobody of that name is asking for a seat."))
    table.presenter.perform(seats.answers_to_asker(table.state, seat, askers[seat])[not yes])


def _clock(table: PlainTable, text: str) -> None:
    if (seconds := 0 if NO.matches(text) else read_amount(text, {})) is None:
        raise InputError(_("The seconds for each decision. 0 is no limit."))
    table.presenter.perform(actions.set_clock(table.state, seconds))


async def _review(table: PlainTable, _text: str) -> None:
    if not (finished := table.state.finished):
        raise InputError(_("The game is not over yet."))
    table.say(_("Reviewing the game…"))
    services = table.joiner.services
    async for step in services.review(finished.record):
        if isinstance(step, Review):
            table.say(*review_lines(step, services.replay(finished.record), table.state.seat))


def _careful(table: PlainTable, text: str) -> None:
    table.presenter.store.remember(careful=(on := read_switch(text)))
    table.say(_("You are asked before a likely slip.") if on else _("You are never asked twice."))


def _house_rules(table: PlainTable, keys: Iterable[str]) -> list[Setting]:
    return [each for each in settings(table.state.setup, table.state.names) if each.key in keys]


def _propose(table: PlainTable, text: str) -> None:
    rule, named = read_setting(text, _house_rules(table, GAMES[table.state.table.game].votable))
    other = next(value for value in rule.values if value != rule.current)
    value = read_value(rule, named) if named else other
    assert isinstance(value, bool | str)
    table.presenter.perform(votes.propose(table.state, rule.key, value))


def _vote(table: PlainTable, text: str) -> None:
    state, words = table.state, text.split()
    ballots = {m.rule: pair for m in votes.open_motions(state) if (pair := votes.answers(state, m))}
    if not ballots:
        raise InputError(_("There is nothing for you to vote on."))
    answers = [word for word in words if YES.matches(word) or NO.matches(word)]
    if len(answers) != 1:
        raise InputError(_('Type "vote yes" or "vote no".'))
    words.remove(answers[0])
    rule = next(iter(ballots))
    if rule not in POLLS and (words or len(ballots) > 1):
        rule = read_setting(" ".join(words), _house_rules(table, ballots))[0].key
    yes, no = ballots[rule]
    table.presenter.perform(yes if YES.matches(answers[0]) else no)
