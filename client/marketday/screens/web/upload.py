"""A file that comes from a page in parts, as static/upload.js sends it.

Each part comes with the intent of the file's field, so only a screen that takes files holds one.
"""

import base64
from collections.abc import Callable, Mapping
from weakref import WeakSet

from marketday.language import _
from marketday_protocol.errors import Malformed, MarketDayError
from marketday_protocol.text import check_size, quoted

_MOST_HELD = 256 * 2**20
"""The unfinished files of all pages may take this much memory."""
_uploads: WeakSet["Upload"] = WeakSet()


class Upload:
    def __init__(self, ask: Callable[[int | None], None]) -> None:
        """`ask` tells the page where its next part begins, or with None to send no more."""
        self._ask = ask
        self._file = ("", 0)
        self._data = bytearray()

    def add(self, fields: Mapping[str, str], limit: int, off: str = "") -> tuple[bytes, str] | None:
        """Take a part, and return the file's contents and name once it is whole.

        Raises MarketDayError, at the first part for a file of over `limit` bytes, and with `off`
        if that gives a reason why the page may not send one.
        """
        self._ask(None)
        data, self._data = self._data, bytearray()
        if off:
            raise MarketDayError(off)
        try:
            name, size, at = fields["file"][:80], int(fields["size"]), int(fields["at"])
            part = base64.b64decode(fields["data"])
        except (KeyError, ValueError):
            raise Malformed(_("The server could not read that.")) from None
        check_size(size, quoted(name), limit)
        if sum(len(each._data) for each in _uploads) + size > _MOST_HELD:
            raise MarketDayError(_("Too many files are on their way. Try again in a minute."))
        if at == 0 or (name, size) != self._file:
            self._file, data = (name, size), bytearray()
        if at == len(data):  # Any other part was sent twice, or before the link broke.
            data += part
        if len(data) >= size:
            return bytes(data[:size]), name
        self._data = data
        _uploads.add(self)
        self._ask(len(data))
        return None
