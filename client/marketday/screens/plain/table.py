"""The plain client at a table: it tells the presenter's updates, and how things stand."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Iterator
from math import ceil
from typing import Any

from attrs import evolve

from marketday.language import _, all_of, ngettext
from marketday.language.typed import InputError, Phrase, read_amount
from marketday.link.events import Finished, NewTable, Step
from marketday.presenter.joining.finder import Finder
from marketday.presenter.joining.invitation import join_command
from marketday.presenter.scene import Scene
from marketday.presenter.table import result, status
from marketday.presenter.table.actions import Action, action
from marketday.presenter.table.menu import lobby_form
from marketday.presenter.table.messages import Message
from marketday.presenter.table.presenter import TablePresenter, TableUpdate
from marketday.presenter.table.state import TableState, is_new_prompt
from marketday.screens.plain.console import Console
from marketday.screens.plain.moves import TypedMoves
from marketday.screens.plain.telling import reminders, scene_lines, standings, with_round_title
from marketday_protocol.model import POLLS, Move, Pack, Proposed, Vote
from marketday_protocol.notices import Countdown, Refused, Suggestion, TableInfo
from marketday_protocol.sums import SumNotice

_WARNING = 10
"""The seconds left at which a player is warned."""
_RECAP = 12
"""The number of events that are told to someone who arrives in the middle of a game."""

SUM, SHOW = Phrase("sum,answer"), Phrase("show,show me")
Confirmable = Callable[[], Awaitable[None] | None]


class PlainTable:
    def __init__(self, presenter: TablePresenter, console: Console, joiner: Finder) -> None:
        self.presenter = presenter
        self.console = console
        self.joiner = joiner
        self.say = console.say
        self.paused_here = presenter.state.solo
        """A pause, if there is one, is this player's own."""
        self.hint_due = False
        """The player has asked for a hint, and has not heard it yet."""
        self.stops_server: bool | None = None
        """A quitting host's answer to whether the server should stop."""
        self.on_yes: Confirmable | None = None
        """The thing that a "yes" on the next line carries out."""
        self._warning: asyncio.TimerHandle | None = None
        self._timed: int | None = None
        """The last prompt whose time has been told."""
        self._held_back: list[str] = []
        """The lines that tell the game's end, while the player's last sum is open."""
        self._sum_told = False

    @property
    def state(self) -> TableState:
        return self.presenter.state

    @property
    def scene(self) -> Scene:
        """The table as it stands. There must be a view."""
        return self.state.game.scene(evolve(self.presenter.known, prompt=self.state.decision))

    @property
    def pack(self) -> Pack:
        return self.state.pack or self.joiner.services.default_pack(self.state.table.game)

    @property
    def moves(self) -> TypedMoves:
        return TypedMoves(self.pack, self.presenter.known if self.state.view else None)

    def perform(self, kind: str, subject: Any = None) -> None:
        """Perform one of the presenter's actions. Raises NotAllowed."""
        self.presenter.perform(action(self.state, kind, subject))
        self.hint_due |= kind == "hint"
        self.paused_here |= kind == "pause"

    def confirm(self, question: str, then: Confirmable) -> Awaitable[None] | None:
        """Ask a person before doing something. A script is not asked."""
        if not question or self.console.scripted:
            return then()
        self.say(question + " " + _('Type "yes" to go ahead.'))
        self.on_yes = then
        return None

    # How things stand

    def greeting(self) -> Iterator[str]:
        state, urls = self.state, self.presenter.urls
        if not state.lesson:
            yield from self._lobby()
        if state.in_lobby and urls and state.me:
            command = join_command(urls[0], state.table.table)
            yield _("Others can join with: {command}").format(command=command)
            if link := self.presenter.page_link:
                yield _("Phones open {link}").format(link=link)
                if self.console.has_qr and state.hosting:
                    yield _('Type "qr" to show a code that they can scan.')
        yield _('Type "help" for the commands, or "look" to hear how things stand.')
        if state.in_lobby:
            yield from (*self._questions(), *self.what_now())

    def look(self) -> Iterator[str]:
        state = self.state
        yield from self.sum_question()
        if self.presenter.sums.holds_result:
            return
        table = scene_lines(self.scene) if state.view else list(self._lobby())
        yield from (*table, *self._questions())
        yield from (line for line in self.what_now() if line not in table)
        if (seconds := state.clock.left_for(state.seat)) and state.decision and not state.halted:
            yield _time_left(seconds)

    def what_now(self) -> Iterator[str]:
        state = self.state
        if self.presenter.sums.holds_result:
            yield from self.sum_question()
        elif step := state.lesson_step:
            yield self._with_words(step.tip, step.moves[0])
        elif state.decision and not status.interruption(state):
            yield from reminders(scene := self.scene)
            yield f"{scene.status} {self.moves.question()}"
        else:
            now = status.status(state)
            yield _with_offers(now.text, now.offers)

    def sum_question(self) -> Iterator[str]:
        if (pad := self.presenter.sums).is_open:
            how = _('Type "{sum}" and your answer, or "{sum} {show}" to be shown.')
            how = how.format(sum=SUM, show=SHOW)
            yield f"{pad.story} {pad.question} {how}"

    def answer_sum(self, text: str) -> None:
        """Answer the open sum, or with no text hear it again. Raises InputError."""
        pad = self.presenter.sums
        if not pad.is_open:
            raise InputError(_("You have no sum to do."))
        amount = read_amount(text, self.pack.currency)
        if amount is None and not SHOW.matches(text):
            self.say(*self.sum_question())
            return
        pad.answer(amount)
        self.presenter.await_server()
        self._tell_verdict()

    def _tell_verdict(self) -> None:
        pad = self.presenter.sums
        if pad.sum and not pad.is_open:
            lines = [pad.verdict, *map(str, pad.working), *self._held_back]
            pad.go_on()
            self.say(*lines, *(self.what_now() if self.state.decision else ()))
            self._held_back.clear()

    def company(self) -> Iterator[str]:
        state = self.state
        notes = (", ".join(status.seat_notes(state, seat)) for seat in range(len(state.names)))
        seated = [f"{n} ({on})" if on else n for n, on in zip(state.names, notes, strict=True) if n]
        yield _("At the table: {names}.").format(names=all_of(seated))
        yield from filter(None, [status.spectators(state)])

    def _lobby(self) -> Iterator[str]:
        state, table = self.state, self.state.table
        yield _("Table {code}: {title}, with {seats} seats.").format(
            code=table.table, title=state.game.title, seats=len(table.seats)
        )
        yield from filter(None, [state.game.in_force(state.setup.options)])
        told = ("game", "seats", *state.game.house_rules)
        yield " ".join(f"{each}." for each in lobby_form(state).settings if each.key not in told)
        yield from filter(
            None, (status.pack_note(state), result.scoreboard(table), *self.company())
        )

    def _questions(self, before: TableState | None = None) -> Iterator[str]:
        """Return the open questions, or only those that are new to the player since `before`."""
        state = self.state
        asked = status.new_questions(before, state) if before else status.open_questions(state)
        return (_with_offers(each.text, each.offers) for each in asked)

    # What just happened

    def tell(self, update: TableUpdate) -> None:
        if isinstance(update.event, Suggestion) and self.state.lesson and not self.hint_due:
            return  # The tip has said what to type.
        if isinstance(update.event, Suggestion | Refused):
            self.hint_due = False
        pad, lines = self.presenter.sums, list(self._lines(update))
        if isinstance(update.event, NewTable):  # The next game has not waited for the sum.
            lines, self._held_back = self._held_back + lines, []
        if isinstance(update.event, SumNotice):
            self._sum_told = False
            self._tell_verdict()
        asks = isinstance(update.event, Step) and pad.is_open and not self._sum_told
        if pad.holds_result and isinstance(update.event, Step | Finished):
            # The sentence on the winner is the step's last, and it has their total.
            at = max(0, len(lines) - 1) if isinstance(update.event, Step) else 0
            lines, self._held_back = lines[:at], self._held_back + lines[at:]
        if asks:
            self._sum_told = True
            lines += [line for line in self.sum_question() if line not in lines]
        if lines:
            self.say(*lines)
        if update.calls_player and self.presenter.store.preferences.bell:
            self.console.ring()

    def _lines(self, update: TableUpdate) -> Iterator[str]:
        event, before, state = update.event, update.before, self.state
        told = [self._line(message) for message in update.messages]
        if isinstance(event, Step):
            yield from self._step(event, before, told)
            return
        yield from (*told, *self._questions(before))
        match event:
            case TableInfo() if state.in_lobby and status.status(state) != status.status(before):
                yield from self.what_now()
            case TableInfo() if before.table.paused and not event.paused and state.decision:
                yield from self.what_now()
            case Refused() if state.lesson:
                yield from self.what_now()
            case Countdown():
                yield from self._countdown()
            case NewTable():
                self.paused_here, self._timed = state.solo, None
                yield from self.greeting()
            case Finished() if state.lesson:
                yield state.tip
            case Finished() if state.view:
                yield from standings(state.view, event.record)
                yield from filter(None, [result.scoreboard(state.table)])
                yield from (result.deal_verdict(event.deal), result.record_saved_text(event))
                if not (action(state, "rematch").off or self.console.scripted):
                    yield from self.what_now()
                    yield _('Type "review" to hear what you could have done better.')

    def _line(self, message: Message) -> str:
        if message.kind == "chat":
            return _("{name} says: {text}").format(name=message.speaker, text=message.text)
        if message.move:
            return self._with_words(message.text, message.move)
        return _with_offers(message.text, message.offers)

    def _with_words(self, text: str, move: Move) -> str:
        words = self.moves.spell(move)
        return text + " " + _('Type "{words}".').format(words=words)

    def _step(self, step: Step, before: TableState, told: list[str]) -> Iterator[str]:
        state, fresh = self.state, is_new_prompt(before, step)
        match step.events:
            case [Proposed(asker, rule)] if rule in POLLS and state.seat not in (None, asker):
                told = []  # The question comes in the next notice, and says the same.
        if step.live and not step.rewound:
            told = with_round_title(told, before.view, step.events, state.known)
        if step.rewound:
            told = told[:1] + told[1:][-_RECAP:]
        elif before.view is None and not step.live:
            told = [_("The game is under way. This is the latest:"), *told[-_RECAP:]]
        elif before.view is None:
            told = [_("The game begins."), *told]
        asked = list(self._questions(before if before.view else None)) if step.live else []
        # A vote's question begins with the words of the event that opened it.
        yield from (t for t in told if not (t and any(q.startswith(t[:-1]) for q in asked)))
        yield from asked
        if not state.playing:
            return
        turn_passed = before.view is None or before.view.to_move != step.view.to_move
        if not step.live:
            yield from self.look()
        elif (fresh and state.decision) or (turn_passed and self._waits_for_people()):
            yield from (line for line in self.what_now() if line not in told)
        if fresh and state.decision and not before.prompt and self.presenter.store.preferences.bell:
            self.console.ring()

    def _waits_for_people(self) -> bool:
        """Return whether a person is awaited. Bots answer at once, which is not worth telling."""
        state = self.state
        if state.view is None or state.prompt or state.autoplay == "all":
            return False
        awaited = (state.table.seats[seat] for seat in state.view.to_move)
        return any(o and o.kind == "person" and o.auto != "all" and not o.stand_in for o in awaited)

    def _countdown(self) -> Iterator[str]:
        state = self.state
        if self._warning:
            self._warning.cancel()
        seconds, prompt = state.clock.left_for(state.seat), state.decision
        if seconds is None or prompt is None or state.halted:
            self._timed = None
            return
        if seconds > 1.5 * _WARNING:
            loop = asyncio.get_running_loop()
            self._warning = loop.call_later(seconds - _WARNING, self._warn, prompt.id)
        if self._timed != prompt.id:
            self._timed = prompt.id
            yield _time_left(seconds)

    def _warn(self, prompt: int) -> None:
        state = self.state
        if state.decision and state.decision.id == prompt and not state.halted:
            self.say(_time_left(_WARNING))


def _with_offers(text: str, offers: Iterable[Action]) -> str:
    """Return a sentence, and then what to type for each thing that can be done about it."""
    how, told = _('{action}: type "{words}".'), [text]
    for each in offers:
        names_a_vote = isinstance(each.sends, Vote)  # The sentence has said which vote.
        words = each.typed if names_a_vote else f"{each.typed} {each.target}".rstrip()
        told.append(how.format(action=each.label, words=words))
    return " ".join(told)


def _time_left(seconds: float) -> str:
    count = ceil(seconds)
    text = ngettext("You have {count} second.", "You have {count} seconds.", count)
    return text.format(count=count)
