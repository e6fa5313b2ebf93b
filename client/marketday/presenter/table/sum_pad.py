"""The player's sum, and when it is in front of the board.

A sum covers the board until it is done or put aside. While it is aside, the board hides its answer.
It steps aside by itself rather than keep other people waiting, or use up a clock.
"""

import asyncio
from collections.abc import Callable
from time import monotonic

from attrs import evolve

from marketday.language import Money, _, money
from marketday.link.events import NewTable, Reconnected, SessionEvent, Step
from marketday.link.session import Session
from marketday.presenter import sums
from marketday.presenter.table.board import Board
from marketday.presenter.table.state import TableState
from marketday_protocol.sums import AnswerSum, Sum, SumNotice

MOST_DIGITS = 9
_PATIENCE = 10
"""A turn that others wait for stays behind an untouched sum for this many seconds at most."""
_RESERVE = 15
"""A sum steps aside when the player's clock has this many seconds left."""


class SumPad:
    def __init__(self, session: Session, board: Board) -> None:
        self.sum: Sum | None = None
        """The sum that is open, or whose verdict the player has yet to leave."""
        self.typed = ""
        self.on_change: Callable[[], None] = lambda: None
        """A screen's function, which is called when the sum steps aside by itself."""
        self.on_close: Callable[[], None] = lambda: None
        self._session, self._board = session, board
        self._sent: AnswerSum | None = None
        self._aside = False
        self._events_before = 0
        """The sum waits until the board has shown more events than this."""
        self._touched = 0.0
        self._timer: asyncio.TimerHandle | None = None

    @property
    def is_due(self) -> bool:
        """Return whether there is a sum, and the board has shown the move that set it."""
        beat = self._board.beat
        if self.sum is None or beat is None:
            return False
        return not self._events_before or (
            len(beat.table.events) > self._events_before and not beat.holds
        )

    @property
    def in_front(self) -> bool:
        return self.is_due and (self.holds_result or not self._aside)

    @property
    def holds_result(self) -> bool:
        """Return whether the game is over, and its result must wait for the sum."""
        view = self._board.state.view
        return bool(self.sum and self.sum.final and view and view.result)

    @property
    def is_open(self) -> bool:
        return self.sum is not None and self.sum.right is None

    # What to show. There must be a sum.

    @property
    def question(self) -> str:
        if self.holds_result:
            return _("What is your total?")
        if self._asked.final:  # In a tournament, the next game does not wait for it.
            return _("What was your total in the last game?")
        return _("How much does that make?")

    @property
    def rows(self) -> list[tuple[str, Money]]:
        """Each amount, with what it is."""
        state, asked = self._board.state, self._asked
        assert state.view is not None
        amounts = (Money(state.view.pack, amount) for amount in asked.amounts)
        return list(zip(state.game.sum_headings(asked, state.view), amounts, strict=True))

    @property
    def story(self) -> str:
        """The rows as sentences. On a sheet, no heading says whether an amount was paid."""
        final = self._asked.final
        told = ((heading, money(it.pack, it if final else abs(it))) for heading, it in self.rows)
        return " ".join(f"{heading} {amount}." for heading, amount in told)

    @property
    def figures(self) -> str:
        """The sum as it is written in school, with its answer once it has been marked."""
        answer = "?" if self.is_open else sums.in_figures([self._asked.answer])
        return f"{sums.in_figures(self._asked.amounts)} = {answer}"

    @property
    def verdict(self) -> str:
        given, pack = self._sent and self._sent.answer, self.rows[0][1].pack
        if self._asked.right:
            return _("Right! That makes {amount}.").format(amount=money(pack, self._asked.answer))
        shown = _("Here is how it goes.")
        if given in (None, self._asked.answer):  # The server's verdict may not have come.
            return shown
        return f"{_('Not {answer}.').format(answer=given)} {shown}"

    @property
    def working(self) -> list[sums.Line]:
        """The steps of a sum that was not answered right."""
        if self._asked.right is not False:
            return []
        headings, pack = [heading for heading, _amount in self.rows], self.rows[0][1].pack
        return list(sums.working(self._asked, headings, self._board.state.game.cash, pack))

    # What the player does

    def type(self, digits: str) -> None:
        """Take all that has been typed so far."""
        if self.is_open and self._sent is None:
            self.typed = digits[:MOST_DIGITS].lstrip("0") or digits[:1]
            self.take_up()

    def answer(self, amount: int | None) -> None:
        """Send an answer. None asks to be shown, which needs no server, so nobody is ever stuck."""
        if not self.is_open:
            return
        if self._sent is None:
            self._sent = AnswerSum(self._asked.round, amount)
            self._session.send(self._sent)
        if amount is None:
            self.sum = evolve(self._asked, right=False)
            self.take_up()

    def go_on(self) -> None:
        """Leave a verdict, or put an open sum aside until after the player's next move."""
        if self.is_open:
            self._aside = True
        elif self.sum:
            self._hold(None)
            self.on_close()
        self._watch_the_time()

    def take_up(self) -> None:
        """Bring the sum to the front, and start its time there afresh."""
        self._aside, self._touched = False, monotonic()
        self._watch_the_time()

    def receive(self, event: SessionEvent, before: TableState) -> None:
        match event:
            case NewTable():
                self._hold(None)
            case Reconnected() if self._sent:
                self._session.send(self._sent)
            case SumNotice(new) if self.sum and new.round == self.sum.round:
                self.sum = new if self.is_open else self.sum
                self._aside &= self.is_open
            case SumNotice(new) if new.right is None:
                self._hold(new)
                self._events_before = len(before.events)
            case Step() if event.view.result and self.sum and not self.sum.final:
                self._hold(None)
            case Step():
                self._events_before *= not event.rewound
                if not (before.prompt and event.prompt):  # A turn has come, or is over.
                    self._touched = monotonic()
                self._aside &= event.prompt is not None or before.prompt is None
        self._watch_the_time()

    @property
    def _asked(self) -> Sum:
        assert self.sum is not None
        return self.sum

    def _hold(self, new: Sum | None) -> None:
        self.sum, self.typed, self._sent = new, "", None
        self._aside, self._touched = False, monotonic()

    def _watch_the_time(self) -> None:
        """Tell the board what to hide, and set the time at which a waiting turn gets the screen."""
        state, board = self._board.state, self._board
        of_this_game = self.is_open and (self.holds_result or not self._asked.final)
        board.unsolved = self._asked.answer if of_this_game else None
        if self._timer:
            self._timer.cancel()
        if self._aside or not (self.sum and state.view and state.decision) or state.halted:
            return
        left, waits = state.clock.left_for(state.seat), []
        if left is not None:
            waits.append(left - _RESERVE)
        if left is not None or len(state.view.people) > 1 + len(board.beside):
            waits.append(self._touched + _PATIENCE - monotonic())
            self._timer = asyncio.get_running_loop().call_later(min(waits), self._step_aside)

    def _step_aside(self) -> None:
        self._aside = True
        self.on_change()
