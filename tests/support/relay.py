"""A TCP relay on loopback whose links can be cut, frozen and delayed, as Wi-Fi does."""

import asyncio
from contextlib import suppress

from marketday.link.address import Address


class Link:
    def __init__(self, *writers):
        self.writers = writers
        self.delay = 0
        self.flowing = asyncio.Event()
        self.flowing.set()

    def freeze(self):
        """Pass nothing on, not even that one side has hung up."""
        self.flowing.clear()

    def thaw(self):
        self.flowing.set()

    def cut(self):
        for writer in self.writers:
            writer.transport.abort()
        self.thaw()

    async def carry(self, reader, writer):
        with suppress(OSError):
            while data := await reader.read(65536):
                await asyncio.sleep(self.delay)
                await self.flowing.wait()
                if writer.is_closing():
                    break
                writer.write(data)
        await self.flowing.wait()
        writer.close()


class Relay:
    def __init__(self, port):
        self.port = port
        self.links = []
        self.down = False
        """Whether new links are turned away."""
        self._tasks = set()

    async def __aenter__(self):
        self._listener = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        self.url = f"ws://127.0.0.1:{self._listener.sockets[0].getsockname()[1]}"
        self.address = Address(self.url)
        return self

    async def __aexit__(self, *_):
        self._listener.close()
        self.down = True
        self.cut()
        await asyncio.gather(*self._tasks)

    def cut(self):
        for link in self.links:
            link.cut()

    async def _accept(self, reader, writer):
        self._tasks.add(asyncio.current_task())
        try:
            await self._join(reader, writer)
        except OSError:
            pass
        finally:
            writer.close()
            self._tasks.discard(asyncio.current_task())

    async def _join(self, reader, writer):
        if self.down:
            return
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self.port)
        self.links.append(link := Link(writer, far_writer))
        if self.down:
            link.cut()
        await asyncio.gather(link.carry(reader, far_writer), link.carry(far_reader, writer))
        self.links.remove(link)
