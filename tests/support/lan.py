"""Laptops on a LAN of their own: Linux network namespaces, joined by a bridge in one more."""

import asyncio
import os
import re
import secrets
import subprocess
import sys
from asyncio.subprocess import PIPE, STDOUT

from tests.support.command import COMMAND

_PATIENCE = 40


def _ip(words):
    subprocess.run(["ip", *words.split()], check=True)


class Program:
    """A process on a laptop, and all that it has printed."""

    def __init__(self, process):
        self.process = process
        self.printed = []

    async def says(self, pattern):
        """Read on to a line that matches."""
        try:
            async with asyncio.timeout(_PATIENCE):
                async for line in self.process.stdout:
                    self.printed.append(line.decode())
                    if match := re.search(pattern, self.printed[-1].rstrip()):
                        return match
        except TimeoutError:
            pass
        raise AssertionError(f"No line matches {pattern!r} in:\n{''.join(self.printed)}")

    def type(self, line):
        self.process.stdin.write(f"{line}\n".encode())


class Laptop:
    def __init__(self, namespace, home):
        self.namespace = namespace
        self.programs = []
        self._home = home

    def take_address(self, *addresses):
        """Give up the old addresses, as with a new lease. With none, the Wi-Fi is off."""
        _ip(f"-n {self.namespace} address flush dev wlan0 scope global")
        for address in addresses:
            length = "64 nodad" if ":" in address else "24"
            _ip(f"-n {self.namespace} address add {address}/{length} dev wlan0")

    async def marketday(self, *arguments):
        return await self._start(*COMMAND, *arguments)

    async def python(self, script):
        return await self._start(sys.executable, "-u", "-c", script)

    async def _start(self, *command):
        env = os.environ | {"MARKETDAY_HOME": str(self._home)}
        del env["MARKETDAY_DISCOVERY"], env["MARKETDAY_HOST"]
        process = await asyncio.create_subprocess_exec(
            *("ip", "netns", "exec", self.namespace, *map(str, command)),
            stdin=PIPE,
            stdout=PIPE,
            stderr=STDOUT,
            env=env,
        )
        self.programs.append(Program(process))
        return self.programs[-1]


class Lan:
    def __init__(self, folder):
        self._folder = folder
        self._namespaces = []
        self._laptops = []

    async def __aenter__(self):
        self._switch = self._new_namespace()
        _ip(f"-n {self._switch} link add name bridge0 up type bridge mcast_snooping 0")
        return self

    async def __aexit__(self, *_):
        for laptop in self._laptops:
            for program in laptop.programs:
                if program.process.returncode is None:
                    program.process.kill()
                await program.process.communicate()
        for namespace in self._namespaces:
            _ip(f"netns delete {namespace}")

    def laptop(self, *addresses):
        namespace, port = self._new_namespace(), f"port{len(self._laptops)}"
        _ip(f"-n {self._switch} link add name {port} type veth peer name wlan0 netns {namespace}")
        _ip(f"-n {self._switch} link set dev {port} master bridge0 up")
        _ip(f"-n {namespace} link set dev wlan0 up")
        _ip(f"-n {namespace} link set dev lo up")
        laptop = Laptop(namespace, self._folder / namespace)
        laptop.take_address(*addresses)
        self._laptops.append(laptop)
        return laptop

    def _new_namespace(self):
        name = f"marketday-{secrets.token_hex(4)}"
        _ip(f"netns add {name}")
        self._namespaces.append(name)
        return name
