"""A session's transport to a server in this same process."""

from marketday_protocol.notices import Notice
from marketday_protocol.requests import Request
from marketday_server.live.network.in_process import InProcessConnection


class InProcessTransport:
    """See `link.address.Transport`."""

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
