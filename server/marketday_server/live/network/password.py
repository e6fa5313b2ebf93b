"""The server's password."""

import asyncio
import hashlib
import hmac
import time
import unicodedata

from marketday_protocol.errors import Code, Refusal
from marketday_protocol.text import clean
from marketday_server.live.tables.limits import past_limit

_SECONDS_A_GUESS = 1
_MOST_WAITING = 10


class PasswordCheck:
    def __init__(self, password: str) -> None:
        self._digest = _digest(password) if password else None
        self._free_at: dict[str, float] = {}
        """The time at which the delay for its wrong guesses ends, by address."""

    async def verify(self, address: str, password: str) -> None:
        """Return if `password` is right. Raises Refusal."""
        if self._digest is None:
            return
        if not password:
            raise Refusal(
                Code.WRONG_PASSWORD, "This server has a password: give it with --password."
            )
        now = time.monotonic()
        self._free_at = {other: at for other, at in self._free_at.items() if at > now}
        wait = self._free_at.get(address, now) - now
        if wait >= _MOST_WAITING * _SECONDS_A_GUESS:
            raise past_limit(_MOST_WAITING, "wrong passwords at a time")
        right = hmac.compare_digest(self._digest, _digest(password))
        if not right:
            wait += _SECONDS_A_GUESS
            self._free_at[address] = now + wait
        # A right guess queues too, or many connections at once would get round the wait.
        await asyncio.sleep(wait)
        if not right:
            raise Refusal(Code.WRONG_PASSWORD, "That is not the password: ask the host for it.")


def _digest(password: str) -> bytes:
    return hashlib.sha256(unicodedata.normalize("NFC", clean(password)).encode()).digest()
