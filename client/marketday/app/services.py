"""Where the client and the server meet. Each service imports its part only when it is used."""

from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from marketday.link.address import Address
    from marketday.presenter.lesson import Lesson
    from marketday.presenter.services import Hosted, PastGame, Replay
    from marketday_protocol.analysis import Progress, Review
    from marketday_protocol.model import Pack
    from marketday_protocol.record import Record


class LocalServices:
    """See `presenter.services.Services`."""

    async def host(self) -> "Hosted":
        return await _started(None)

    async def solo(self, journal: str | None = None) -> "Hosted":
        return await _started(journal or "solo")

    def hosts(self, server: str) -> bool:
        from marketday.link.storage.files import read_server_file

        return read_server_file().get("id") == server

    def urls_of(self, server: str) -> tuple[str, ...]:
        from marketday.link.storage.files import read_server_file

        return tuple(read_server_file().get("urls", ())) if self.hosts(server) else ()

    def history(self) -> Iterator["PastGame"]:
        from marketday.app.history import past_games

        return past_games()

    def replay(self, record: "Path | Record") -> "Replay":
        from marketday.app.records import read_record_file, replay_steps
        from marketday.presenter.services import Replay

        loaded = read_record_file(record) if isinstance(record, Path) else record
        return Replay(loaded, replay_steps(loaded))

    def load_pack(self, path: Path) -> "Pack":
        from marketday_server.engine.packs import load_pack

        return load_pack(path)

    def read_pack(self, data: bytes, name: str) -> "Pack":
        from marketday_server.engine.packs import read_pack

        return read_pack(data, name)

    def review(self, record: "Record") -> AsyncIterator["Progress | Review"]:
        from marketday.app.records import review

        return review(record)

    def lesson(self, lesson: "Lesson", name: str, done: int) -> "Address":
        from marketday.app.hosting.in_process import LessonTransport
        from marketday.link.address import Address

        return Address("lesson", dial=lambda: LessonTransport(lesson, name, done))

    def default_pack(self, game: str) -> "Pack":
        from marketday_server.engine.packs import default_pack

        return default_pack(game)


async def _started(solo: str | None) -> "Hosted":
    from marketday.app.hosting.server_process import HostedServer

    server = HostedServer(solo)
    await server.start()
    return server
