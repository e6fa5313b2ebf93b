"""A game in progress: its board, in a frame of four rows."""

import math
from functools import partial

from attrs import evolve
from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

from marketday.language import _
from marketday.link.events import Step
from marketday.presenter.services import Services
from marketday.presenter.table import status
from marketday.presenter.table.actions import NotAllowed, action
from marketday.presenter.table.messages import Message
from marketday.presenter.table.presenter import TablePresenter, TableUpdate
from marketday.presenter.table.state import TableState
from marketday.screens.tui.boards.board import Board
from marketday.screens.tui.frame import BoardArea, LastLines, LatestLine, styled
from marketday.screens.tui.sums import SumDialog
from marketday.screens.tui.table_page import TablePage
from marketday.screens.tui.widgets.bars import NOTHING, Key, KeyBar, TextBar, badge, text
from marketday.screens.tui.widgets.dialogs import confirm
from marketday_protocol.model import POLLS, Move, Prompt

_LAST_LOOK = 1.5
"""Seconds in which the last position stays up, before the results cover it."""


class TableScreen(TablePage):
    AUTO_FOCUS = "Board"
    BINDINGS = [("enter", "results"), ("equals_sign", "sum")]

    def __init__(self, presenter: TablePresenter, services: Services) -> None:
        super().__init__(presenter, services)
        self.board = Board(presenter.board, self._ask_or_play)
        self._story: list[Content] = []
        """The events that the board has shown."""
        self._latest = LatestLine()
        self._doubted: tuple[Move, int | None] | None = None
        """The move and prompt last asked about. Whoever then makes it again means it."""
        self._before_tip = ""
        """The reason why a lesson refused the last move."""
        self._rung = self._results_shown = False

    @property
    def offered(self) -> Prompt | None:
        """The decision that the board lets the player make."""
        return self.board.scene.choice.prompt if self.board.scene.choice else None

    def compose(self) -> ComposeResult:
        aside = [LastLines(self._story, _("Log"), id="log")]
        if not self.state.solo:
            aside.append(LastLines(self.chat, _("Chat"), id="chat"))
        yield TextBar(id="title")
        yield BoardArea(self.board, *aside)
        if self.state.lesson:
            yield Static(id="tip")
        yield self._latest
        yield self.chat_field
        yield TextBar(id="status")
        yield KeyBar()

    def on_mount(self) -> None:
        self.set_class(self.state.lesson is not None, "-lesson")
        self.presenter.board.watch(lambda _beat: self.board.update())
        self.presenter.sums.on_change = self.board.update
        self.set_interval(1, self._tick)

    def updated(self, update: TableUpdate) -> None:
        if update.calls_player:
            self.app.ring()
        if isinstance(update.event, Step) and update.event.rewound:
            self._results_shown = False
        super().updated(update)

    def tell(self, message: Message) -> None:
        if message.move:
            self.board.choose(message.move)
        if self.state.lesson and message.kind == "refusal":
            self._before_tip = message.text + " "
        elif message.kind not in ("event", "status"):
            self._latest.announce(styled(message, self.state.names), whole=message.kind == "hint")

    def _ask_or_play(self, move: Move) -> None:
        prompt = self.offered.id if self.offered else None
        if (doubt := self.presenter.doubt(move)) and (move, prompt) != self._doubted:
            self._doubted = move, prompt
            label = self.state.game.name_move(move, self.board.view)
            self.app.push_screen(confirm(label, doubt, partial(self._play, move, prompt)))
        else:
            self._play(move, prompt)

    def _play(self, move: Move, prompt: int | None) -> None:
        self._latest.release()
        self._before_tip = ""
        try:
            self.presenter.play(move, prompt)
        except NotAllowed as reason:
            self.tell(Message(str(reason), "refusal"))
        self.redraw()

    def action_sum(self) -> None:
        self.presenter.sums.take_up()
        self._show_sum()

    def _show_sum(self) -> None:
        """Open, redraw or close the sum's dialog. Only the last sum covers another dialog."""
        pad, is_free = self.presenter.sums, self.is_active and not self.has_class("-typing")
        if isinstance(top := self.app.screen, SumDialog):
            if top.is_mounted:
                top.redraw()
        elif pad.in_front and (is_free or pad.holds_result):
            self.app.push_screen(SumDialog(self.presenter))

    def on_board_changed(self) -> None:
        self._show_sum()
        self._narrate()
        self._call_player()
        self._guide()
        if self._at_the_end and not self._results_shown and self.is_active:
            self.set_timer(_LAST_LOOK * min(self.state.pace, 1) or 0.01, self._conclude)

    def on_board_progressed(self) -> None:
        self._narrate()

    def redraw(self) -> None:
        super().redraw()
        self.board.update()

    def badges(self) -> list[Content]:
        state = self.state
        left = None if state.finished else state.clock.left_for(state.seat)
        clock = [] if left is None else [_("{seconds} s left").format(seconds=math.ceil(left))]
        timed = [text(words, "bold") for words in clock]
        if motion := next((m for rule, m in state.open_votes.items() if rule not in POLLS), None):
            return [text(status.brief_tally(state, motion), "$gold"), *timed]
        if state.last_round:
            timed.insert(0, badge(_("last round")))
        modes = {"all": _("auto: all moves"), "forced": _("auto: forced moves")}
        mode = [text(modes[state.autoplay], "$gold")] if state.autoplay in modes else []
        return mode + timed + super().badges()

    def escape(self) -> None:
        self.choose(action(self.state, "menu"))

    def action_results(self) -> None:
        if self._at_the_end and self.state.lesson:
            self.choose(action(self.state, "leave"))
        elif self._at_the_end and self.is_active:
            from marketday.screens.tui.results import ResultsScreen

            self._results_shown = True
            self.app.push_screen(ResultsScreen(self.presenter, self.services))

    @property
    def _at_the_end(self) -> bool:
        presenter = self.presenter
        return bool(self.state.finished) and presenter.board.settled and not presenter.sums.sum

    def _conclude(self) -> None:
        if not (self._results_shown or self.state.lesson):
            self.action_results()

    def _tick(self) -> None:
        if self.state.clock.seconds:
            self.redraw()

    def _narrate(self) -> None:
        """Add to the log what the board has shown, and nothing that it has yet to show."""
        told = [message for message in self.presenter.log if message.kind == "event"]
        if fresh := told[len(self._story) : len(told) - self.board.untold]:
            self._story += (styled(message, self.state.names) for message in fresh)
            in_status = fresh[-1].text.startswith(self.presenter.board.scene.status)
            self._latest.report(NOTHING if in_status else self._story[-1])
            self.query_one("#log").refresh()

    def _call_player(self) -> None:
        """Ring when the player's turn comes, and in a lesson show the tip for it."""
        state = self.state
        if state.lesson and (self.offered or self._at_the_end):
            self.query_one("#tip", Static).update(text(self._before_tip + state.tip))
        elif state.lesson and state.view and state.view.result:
            self.query_one("#tip", Static).update("")  # The last step is done, and is celebrated.
        if self.board.beat.table.prompt is None:
            self._rung = False
        elif self.offered and not self._rung:
            self._rung = True  # Once a turn, however many moves it has.
            self.app.ring()

    def _guide(self) -> None:
        state = self.state
        self._latest.ask(*_question_line(state))
        usual = status.Status(self.board.status, "turn" if self.offered else "calm")
        self.show_status(_with_key(status.interruption(state) or usual))
        keys = [Key("=", _("your sum"))] * self.presenter.sums.is_due + self.board.keys
        if self._at_the_end:
            keys = [Key("Enter", _("leave") if state.lesson else _("results"))]
        self.show_keys(keys, self.board.side_keys)


def _with_key(now: status.Status) -> status.Status:
    """Return the status with the key for the likeliest thing to do about it."""
    if not now.offers:
        return now
    how = _("{action}: press {key}.").format(
        action=now.offers[0].label, key=now.offers[0].key or "m"
    )
    return evolve(now, text=f"{now.text} {how}")


def _question_line(state: TableState) -> tuple[Content, Content]:
    """Return what the table is being asked and how to answer it, or else a waiting request."""
    questions = status.open_questions(state)
    if question := next((each for each in questions if each.calls), None):
        how = _("v shows your choices") if state.seat is None else _("v answers")
        return text(question.text, "bold $gold"), badge(how)
    # A vote on a house rule may stay open for long, and the title bar shows it.
    in_title = {status.tally(state, m) for rule, m in state.open_votes.items() if rule not in POLLS}
    waiting = (question.text for question in questions if question.text not in in_title)
    return text(next(waiting, ""), "$gold"), NOTHING
