"""Tokens that outlast a process, so that the same command comes back as the same client."""

import hashlib
from contextlib import suppress
from itertools import count
from pathlib import Path

from marketday.link.storage.files import read_json, write_json
from marketday.link.storage.locks import remove_with_lock, take_lock
from marketday_protocol.deal import random_value
from marketday_protocol.errors import Malformed, MarketDayError
from marketday_protocol.text import clean
from marketday_protocol.translation import _

FORMAT = 1


class Token:
    """This one is kept only in memory."""

    def __init__(self, value: str | None = None) -> None:
        self.value = value or random_value()
        self.is_new = value is None

    def release(self) -> None:
        """Leave it for a later process."""

    def forget(self) -> None:
        """No later process needs it."""


class FileToken(Token):
    """The first token for a purpose that no running process holds, or else a new one."""

    def __init__(self, folder: Path, purpose: str) -> None:
        """A disk that refuses the file costs only the way back. Raises MarketDayError."""
        name = hashlib.sha256(purpose.encode()).hexdigest()[:16]
        for number in count():
            self._path = folder / f"{name}-{number}.json"
            if lock := take_lock(self._path):
                self._lock = lock
                break
        super().__init__(self._read())
        if self.is_new:
            with suppress(OSError):
                write_json(self._path, FORMAT, {"token": self.value})

    def release(self) -> None:
        self._lock.release()

    def forget(self) -> None:
        remove_with_lock(self._path, self._lock)

    def _read(self) -> str | None:
        try:
            token = read_json(self._path, FORMAT).get("token")
        except Malformed:
            token = None
        except OSError:
            return None
        if not isinstance(token, str):
            self.release()
            text = _("{path} is damaged or from a newer Market Day: move it away to start afresh.")
            raise MarketDayError(text.format(path=clean(str(self._path))))
        return token
