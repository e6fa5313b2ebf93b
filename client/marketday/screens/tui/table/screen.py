"""A game in progress: its board, in a frame of four rows."""

import math
from functools import partial
from typing import ClassVar

from attrs import evolve
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Static

from marketday.language import _
from marketday.link.events import Step
from marketday.presenter.services import Services
from marketday.presenter.table import actions, status, votes
from marketday.presenter.table.actions import NotAllowed
from marketday.presenter.table.menu import game_menu, is_of_use
from marketday.presenter.table.messages import Message
from marketday.presenter.table.presenter import TablePresenter, TableUpdate
from marketday.screens.tui.boards.board import Board
from marketday.screens.tui.shared.board_area import BoardArea
from marketday.screens.tui.shared.log import LastLines, LatestLine, log_page, styled
from marketday.screens.tui.shared.preferences import Settings
from marketday.screens.tui.shared.table_page import TablePage
from marketday.screens.tui.table.controls import KEYS, question_line, table_keys, with_key
from marketday.screens.tui.widgets.bars import Key, KeyBar, TextBar, badge, text
from marketday.screens.tui.widgets.dialogs import Choose, KeyedChoose, notice
from marketday.screens.tui.widgets.menu import Row, caption
from marketday_protocol.model import POLLS, Move, Prompt

_LAST_LOOK = 1.5
"""Seconds in which the last position stays up, before the results cover it."""


class TableScreen(TablePage):
    AUTO_FOCUS = "Board"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("v", "vote"),
        Binding("m", "menu"),
        Binding("l", "log"),
        Binding("enter", "results"),
    ]

    def __init__(self, presenter: TablePresenter, services: Services) -> None:
        super().__init__(presenter, services)
        self.board = Board(presenter.board, self._ask_or_play)
        self._story: list[Content] = []
        """The events that the board has shown."""
        self._latest = LatestLine()
        self._doubted: tuple[Move, int | None] | None = None
        """The move and prompt last asked about. Whoever then makes it again means it."""
        self._before_tip = ""
        """In a lesson, why the last move was refused."""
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

    def on_key(self, key: events.Key) -> None:
        for action in game_menu(self.state):
            if KEYS.get(action.kind) == key.key:
                self.perform(action)

    def _ask_or_play(self, move: Move) -> None:
        prompt = self.offered.id if self.offered else None
        if (doubt := self.presenter.doubt(move)) and (move, prompt) != self._doubted:
            self._doubted = move, prompt
            label = self.state.game.name_move(move, self.board.view)
            rows = [Row("back", _("Cancel")), Row("yes", label, partial(self._play, move, prompt))]
            self.app.push_screen(Choose(_("Are you sure?"), rows, doubt))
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

    def on_board_changed(self) -> None:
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
        for motion in [each for each in votes.open_motions(state) if each.rule not in POLLS][:1]:
            return [text(votes.brief_tally(state, motion), "$gold"), *timed]
        if state.last_round:
            timed.insert(0, badge(_("last round")))
        modes = {"all": _("auto: all moves"), "forced": _("auto: forced moves")}
        mode = [text(modes[state.autoplay], "$gold")] if state.autoplay in modes else []
        return mode + timed + super().badges()

    def escape(self) -> None:
        self.action_menu()

    def action_vote(self) -> None:
        state, title = self.state, _("Vote on a house rule")
        questions = status.open_questions(state)
        rows = [
            row
            for each in questions
            for row in (caption(), caption(each.text), *map(self.row_for, each.offers))
        ][1:]
        if any(each.offers for each in questions):
            self.app.push_screen(Choose(_("The table asks"), rows))
        elif proposals := [self.row_for(each) for each in votes.proposals(state)]:
            self.app.push_screen(Choose(title, rows + proposals, votes.how_it_works()))
        else:
            self.app.push_screen(notice(title, _("There is nothing for you to vote on.")))

    def action_log(self) -> None:
        self.app.push_screen(log_page([styled(m, self.state.names) for m in self.presenter.log]))

    def action_results(self) -> None:
        if self._at_the_end and self.state.lesson:
            self.action_leave(False)
        elif self._at_the_end and self.is_active:
            from marketday.screens.tui.results.screen import ResultsScreen

            self._results_shown = True
            self.app.push_screen(ResultsScreen(self.presenter, self.services))

    def action_menu(self) -> None:
        def row(action: str, words: str, key: str = "") -> Row:
            return Row(action, words, partial(self.call_later, self.run_action, action), key)

        offers = [
            evolve(self.row_for(each, KEYS.get(each.kind, "")), detail="")
            for each in game_menu(self.state)
            if is_of_use(self.state, each.kind)
        ]
        may_vote = self.state.playing and is_of_use(self.state, "vote")
        rows = [
            Row("back", _("Back to the game"), value="m"),
            *offers,
            *([row("vote", _("Vote on a house rule"), "v")] if may_vote else []),
            *([row("clock", _("Change the clock"))] if actions.clock_choices(self.state) else []),
            *([] if self.state.solo else [row("chat", _("Chat"), "c")]),
            row("sheet", _("Score sheet")),
            row("log", _("Log"), "l"),
            row("help", _("Rules and keys"), "?"),
            row("settings", _("Settings")),
            row("leave(False)", _("Leave the table")),
            row("leave(True)", _("Quit"), "q"),
        ]
        self.app.push_screen(KeyedChoose(_("Menu"), rows))

    def action_clock(self) -> None:
        rows = [self.row_for(choice) for choice in actions.clock_choices(self.state)]
        self.app.push_screen(Choose(_("Change the clock"), rows))

    def action_settings(self) -> None:
        self.app.push_screen(Settings(at_table=True))

    def action_sheet(self) -> None:
        self.board.open_sheets()

    @property
    def _at_the_end(self) -> bool:
        return self.state.finished is not None and self.presenter.board.settled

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
            self._latest.report(self._story[-1])
            self.query_one("#log").refresh()

    def _call_player(self) -> None:
        """Ring when the player's turn comes, and in a lesson show the tip for it."""
        state = self.state
        if state.lesson and (self.offered or self._at_the_end):
            self.query_one("#tip", Static).update(text(self._before_tip + state.tip))
        if self.board.beat.table.prompt is None:
            self._rung = False
        elif self.offered and not self._rung:
            self._rung = True  # Once a turn, however many moves it has.
            self.app.ring()

    def _guide(self) -> None:
        self._latest.ask(*question_line(self.state))
        if interrupted := status.interruption(self.state):
            self.show_status(evolve(interrupted, text=with_key(interrupted)))
        else:
            self.show_status(status.Status(self.board.status, "turn" if self.offered else "calm"))
        board, my_turn = self.board, self.offered is not None
        keys = table_keys(self.state, board.keys, board.side_keys, my_turn=my_turn)
        if self._at_the_end:
            keys.insert(0, Key("Enter", _("leave") if self.state.lesson else _("results")))
        self.query_one(KeyBar).show(keys, [Key("m", _("menu")), Key("?", _("help"))])
