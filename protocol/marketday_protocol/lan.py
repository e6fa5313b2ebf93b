"""The mDNS service and TXT record by which a server makes itself known on the LAN."""

import os
import socket
import sys
from collections.abc import Mapping
from typing import Self

from attrs import frozen

from marketday_protocol.text import tidy

SERVICE = "_marketday._tcp.local."
VERSION = "1"
"""The version changes only if a key changes its meaning: readers pass over unknown keys."""
_NAME_LENGTH = 40
_ID_LENGTH = 64


@frozen
class Announcement:
    id: str
    name: str
    tls: bool
    locked: bool

    def to_txt(self) -> dict[str, str]:
        flags = {"tls": str(int(self.tls)), "locked": str(int(self.locked))}
        return {"v": VERSION, "id": self.id, "name": self.name, **flags}

    @classmethod
    def from_txt(cls, txt: Mapping[bytes, bytes | None]) -> Self | None:
        """Read what any neighbour may have written, or return None if it is not for us."""

        def text(key: bytes) -> str:
            return tidy((txt.get(key) or b"").decode(errors="replace"))

        if text(b"v") != VERSION or not 0 < len(text(b"id")) <= _ID_LENGTH:
            return None
        name = _as_name(text(b"name"))
        return cls(text(b"id"), name, tls=text(b"tls") == "1", locked=text(b"locked") == "1")


def discovery_is_off() -> bool:
    return os.environ.get("MARKETDAY_DISCOVERY", "").strip().lower() in ("off", "0", "no", "false")


def machine_name() -> str:
    return _as_name(socket.gethostname().partition(".")[0])


def local_name() -> str:
    """Return the name under which this computer answers mDNS, or "" if it has none."""
    name = socket.gethostname().partition(".")[0]
    if sys.platform == "darwin":
        import subprocess

        # A Mac's host name is often the router's name for it, which Bonjour does not answer to.
        command = ["/usr/sbin/scutil", "--get", "LocalHostName"]
        name = subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()
    return name and f"{name.lower()}.local"


def url_of(host: str, port: int, *, tls: bool) -> str:
    return f"{'wss' if tls else 'ws'}://{f'[{host}]' if ':' in host else host}:{port}"


def for_shell(address: str) -> str:
    """Quote an IPv6 address for a command, because zsh takes its brackets for a pattern."""
    return f'"{address}"' if "[" in address else address


def _as_name(text: str) -> str:
    return tidy(text)[:_NAME_LENGTH].strip() or "Market Day"
