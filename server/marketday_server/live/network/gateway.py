"""Where every client comes in, whatever its transport, and is counted against the limits."""

import asyncio

from marketday_protocol.errors import Refusal
from marketday_server.live.network.handler import ClientHandler
from marketday_server.live.network.in_process import InProcessClient, InProcessConnection
from marketday_server.live.network.password import PasswordCheck
from marketday_server.live.tables.limits import AddressQuota, past_limit
from marketday_server.live.tournaments.directory import Directory


class Gateway:
    def __init__(self, directory: Directory, password: str) -> None:
        self._directory = directory
        self._lobby = lobby = directory.lobby
        self._password = PasswordCheck(password)
        limits = lobby.resources.limits
        self._clients = AddressQuota("connections", limits.connections_per_address)
        self._in_process: set[asyncio.Task[None]] = set()

    async def serve(self, client: ClientHandler) -> None:
        """Serve a client until it disconnects, or reject it if there are too many."""
        resources = self._lobby.resources
        connected, limit = resources.outbox.connected, resources.limits.connections
        try:
            if len(connected) >= limit:
                raise past_limit(limit, "connections to this server")
            self._clients.take(client, client.address)
        except Refusal as refusal:
            await client.reject(refusal)
            return
        connected.add(client)
        try:
            await client.serve(self._password)
        finally:
            connected.remove(client)
            self._clients.release(client)

    def connect(self, address: str) -> InProcessConnection:
        """Connect from this process, on behalf of the peer with this IP address."""
        connection = InProcessConnection(self._lobby)
        client = InProcessClient(connection, address, self._directory)
        task = asyncio.create_task(self.serve(client))
        self._in_process.add(task)
        task.add_done_callback(self._in_process.remove)
        task.add_done_callback(lambda _: connection.close())
        return connection

    async def close(self) -> None:
        """End the connections from this process."""
        for task in self._in_process:
            task.cancel()
        await asyncio.gather(*self._in_process, return_exceptions=True)
