"""The server's end of a lesson. A referee plays the real rules, and a script the other seat."""

import asyncio

from attrs import evolve

from marketday.language import _
from marketday.presenter.games.lesson import Lesson
from marketday_protocol import codec, notices, requests
from marketday_protocol.diff import diff
from marketday_protocol.errors import Code
from marketday_protocol.model import Move, Scalar
from marketday_protocol.notices import FEATURES, Notice, Occupant, TableInfo
from marketday_protocol.options import DEFAULT_PACE
from marketday_protocol.record import Turn
from marketday_server.referee.offline import deal_offline

_LEARNER, _TEACHER = 0, 1
PACE = 1.2


class LessonServer:
    """A `Transport` whose far end is this object."""

    def __init__(self, lesson: Lesson, name: str, done: int) -> None:
        """`done` is how many of the lesson's steps the learner has taken already."""
        pack, names = lesson.pack, (name, _("Teacher"))
        self._referee = deal_offline(pack.tag.name, names, lesson.secret, {"first": _LEARNER}, pack)
        self._moves = [move for move, _idea in lesson.steps]
        self._replies = list(lesson.replies)
        self._notices: asyncio.Queue[Notice | None] = asyncio.Queue()
        self._reply: asyncio.TimerHandle | None = None
        for _step in range(min(done, len(self._moves) - 1)):
            self._referee.play(Turn(_LEARNER, self._moves.pop(0)))
            while not self._referee.prompt(_LEARNER):
                self._referee.play(Turn(_TEACHER, self._replies.pop(0)))

    async def send(self, request: requests.Request) -> None:
        referee, tell = self._referee, self._notices.put_nowait
        match request:
            case requests.Hello():
                tell(notices.Welcome("lesson", ()))
            case requests.Join(player):
                tell(notices.Seated("lesson", "", _LEARNER, player.token))
                tell(self._table())
                tell(notices.Dealing(referee.terms))
                view, prompt = referee.view(_LEARNER), referee.prompt(_LEARNER)
                tell(notices.Snapshot(referee.step, tuple(referee.events()), view, prompt))
                self._go_on(prompted=True)
            case requests.Play(move) if self._moves[:1] == [move]:
                self._play(_LEARNER, self._moves.pop(0))
            case requests.Play(prompt=prompt_id):
                tell(notices.Refused(Code.ILLEGAL_MOVE, _("Follow the lesson for now."), prompt_id))
                self._suggest()
            case requests.Hint():
                self._suggest()
            case requests.Once(id):
                tell(notices.Receipt(id))
            case requests.GetRecord():
                tell(notices.RecordLines(tuple(referee.record().lines())))
            case requests.Leave():
                tell(notices.Refused(Code.NOT_SEATED, ""))

    async def receive(self) -> Notice | None:
        notice = await self._notices.get()
        # Through the codec, which gives a change's value the plain form that a client expects.
        return notice and codec.unpack(codec.pack(notice), Notice)

    async def close(self) -> None:
        self.abort()

    def abort(self) -> None:
        if self._reply:
            self._reply.cancel()
        self._notices.put_nowait(None)

    def _play(self, seat: int, move: Move) -> None:
        referee, tell = self._referee, self._notices.put_nowait
        before, asked = referee.view(_LEARNER), referee.prompt(_LEARNER)
        events = referee.play(Turn(seat, move))
        prompt = referee.prompt(_LEARNER)
        new = None if prompt is asked else prompt
        tell(notices.Update(referee.step, events, diff(before, referee.view(_LEARNER)), new))
        if referee.public.result:
            tell(evolve(self._table(), phase="over"))
            tell(notices.Ended(referee.proof))
        self._go_on(prompted=new is not None)

    def _go_on(self, *, prompted: bool) -> None:
        if prompted:
            self._suggest()
        if _TEACHER in self._referee.public.to_move and self._reply is None:
            self._reply = asyncio.get_running_loop().call_later(PACE, self._play_reply)

    def _play_reply(self) -> None:
        self._reply = None
        self._play(_TEACHER, self._replies.pop(0))

    def _suggest(self) -> None:
        if prompt := self._referee.prompt(_LEARNER):
            self._notices.put_nowait(notices.Suggestion(prompt.id, self._moves[0]))

    def _table(self) -> TableInfo:
        terms = self._referee.terms
        learner = Occupant(terms.seats[_LEARNER], "person", True, "off", False, False)
        seats = (learner, evolve(learner, name=terms.seats[_TEACHER], kind="house"))
        options: dict[str, Scalar] = terms.options | {"pace": DEFAULT_PACE, "clock": 0.0}
        off: dict[str, str] = {feature: "lesson" for feature in FEATURES if feature != "hint"}
        table = TableInfo("", terms.game, "playing", seats, None, options, {}, True, False, 0, None)
        return evolve(table, off=off)
