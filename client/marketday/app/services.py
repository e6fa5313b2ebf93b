"""The services that the screens need from the server's package, which they may not import."""

import asyncio
from collections.abc import AsyncGenerator
from pathlib import Path

from marketday.app import editing, packs
from marketday.app.history import past_games
from marketday.app.hosting.server_process import HostedServer
from marketday.app.records import read_record_file
from marketday.link.address import Address
from marketday.link.files import read_server_file
from marketday.presenter.description import Lesson
from marketday.presenter.editor import Editing
from marketday.presenter.services import Hosted, Replay, Sheets
from marketday_protocol.analysis import Progress, Review
from marketday_protocol.errors import MarketDayError
from marketday_protocol.record import Record
from marketday_protocol.translation import _
from marketday_server.arena.worker import WorkerPool, keep
from marketday_server.engine.packs import default_pack
from marketday_server.engine.packs.folders import MAX_ZIP_BYTES
from marketday_server.engine.verify import replay


class LocalServices:
    """This machine's `presenter.services.Services`, which describes each method."""

    history = staticmethod(past_games)
    default_pack = staticmethod(default_pack)
    pack_bytes = MAX_ZIP_BYTES
    load_pack = staticmethod(packs.load_pack)
    read_pack = staticmethod(packs.read_pack)

    @property
    def editing(self) -> Editing:
        return editing

    async def host(self) -> Hosted:
        return await HostedServer(None).start()

    async def solo(self, journal: str | None = None) -> Hosted:
        return await HostedServer(journal or "solo").start()

    def hosts(self, server: str) -> bool:
        return read_server_file().get("id") == server

    def urls_of(self, server: str) -> tuple[str, ...]:
        return tuple(read_server_file().get("urls", ())) if self.hosts(server) else ()

    def replay(self, record: Path | Record) -> Replay:
        loaded = read_record_file(record) if isinstance(record, Path) else record
        return Replay(loaded, list(replay(loaded)))

    async def review(self, record: Record) -> AsyncGenerator[Progress | Review, None]:
        """Review the game in a worker process, so that no screen or table waits for it."""
        from marketday_server.engine.review import review

        worker = WorkerPool(1)
        try:
            steps = await worker.call(keep, review, record)
            while step := await worker.call(next, steps, None):
                yield step
        except MarketDayError as error:
            raise MarketDayError(_("This game could not be reviewed.")) from error
        finally:
            await asyncio.to_thread(worker.close)

    def workbook(self, sheets: Sheets) -> bytes:
        from marketday_server.arena.competition.export import Sheet, to_workbook

        return to_workbook(
            *(
                Sheet(list(rows[0] if rows else ()), [list(row.values()) for row in rows], title)
                for title, rows in sheets.items()
            )
        )

    def lesson(self, lesson: Lesson, name: str, done: int) -> Address:
        # This imports most of the server, which would slow every client's start.
        from marketday.app.hosting.in_process import LessonTransport

        return Address("lesson", dial=lambda: LessonTransport(lesson, name, done))
