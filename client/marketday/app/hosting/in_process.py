"""Transports to a table in this same process: one of its server, or a lesson's."""

import asyncio
from contextlib import ExitStack, closing

from marketday.language import _
from marketday.presenter.description import Lesson
from marketday_protocol.deal import commit, utc_now
from marketday_protocol.notices import Notice
from marketday_protocol.options import DEFAULT_PACE
from marketday_protocol.record import Turn
from marketday_protocol.requests import Join, Request
from marketday_server.engine.packs import checked_options
from marketday_server.engine.rules import rules_of
from marketday_server.live.journal.journal import IN_MEMORY, Journal
from marketday_server.live.journal.stored import StoredDeal, StoredSeat, StoredTable, TableSetup
from marketday_server.live.network.handler import PasswordCheck
from marketday_server.live.network.in_process import InProcessClient, InProcessConnection
from marketday_server.live.room.room import Room
from marketday_server.live.tables.limits import Limits
from marketday_server.live.tables.lobby import Lobby
from marketday_server.live.tables.resources import Resources
from marketday_server.live.tables.scripted import Script, ScriptedTable
from marketday_server.live.tournaments.directory import Directory

_LEARNER, _TEACHER = 0, 1
PACE = 1.2


class InProcessTransport:
    """A `link.address.Transport` to the server in this process."""

    def __init__(self, connection: InProcessConnection) -> None:
        self._connection = connection
        self._notices = aiter(connection)

    async def send(self, request: Request) -> None:
        self._connection.send(request)

    async def receive(self) -> Notice | None:
        return await anext(self._notices, None)

    async def close(self) -> None:
        self._connection.close()

    def abort(self) -> None:
        self._connection.close()


class LessonTransport(InProcessTransport):
    """A transport to a lesson's scripted table, which is laid on joining and ends with the link."""

    def __init__(self, lesson: Lesson, name: str, done: int) -> None:
        """Prepare the lesson, of which the learner has taken `done` steps already."""
        self._lesson, self._name, self._done = lesson, name, done
        cleanup = ExitStack()
        journal = cleanup.enter_context(closing(Journal(IN_MEMORY)))
        self._lobby = cleanup.enter_context(closing(Lobby(journal, Limits(), {})))
        connection = cleanup.enter_context(closing(InProcessConnection(self._lobby)))
        directory = cleanup.enter_context(closing(Directory(self._lobby)))
        client = InProcessClient(connection, "", Room(directory))
        self._serving = asyncio.create_task(client.serve(PasswordCheck("")))
        self._serving.add_done_callback(lambda _task: cleanup.close())
        super().__init__(connection)

    async def send(self, request: Request) -> None:
        if isinstance(request, Join):
            learner = StoredSeat(self._name, "person", commit(request.player.token or ""))
            table = _table(self._lobby.resources, self._lesson, learner, self._done)
            self._lobby.add_unlisted(table)
        await super().send(request)


def _table(resources: Resources, lesson: Lesson, learner: StoredSeat, done: int) -> ScriptedTable:
    rules = rules_of(lesson.pack.tag.name)
    seats = (learner, StoredSeat(_("Teacher"), "house"))
    given = {"first": _LEARNER, "forgiving": False, "pace": DEFAULT_PACE}
    options = checked_options(rules, len(seats), given, lesson.pack)
    deal = StoredDeal(rules.version, utc_now(), lesson.secret, (None, None))
    stored = StoredTable(0, TableSetup("lesson", "", seats, options, deal=deal), lesson.pack)
    referee = stored.replay(())
    assert referee is not None
    choices = [step.moves for step in lesson.steps]
    replies = [Turn(_TEACHER, move) for move in lesson.replies]
    for _step in range(min(done, len(choices) - 1)):
        referee.play(Turn(_LEARNER, choices.pop(0)[0]))
        while not referee.prompt(_LEARNER):
            referee.play(replies.pop(0))
    script = Script(tuple(replies), PACE, _LEARNER, tuple(choices), _("Follow the lesson for now."))
    return ScriptedTable(resources, stored, referee, script)
