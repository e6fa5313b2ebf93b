"""Checking a large request in a worker process, before the event loop spends any time on it."""

from marketday_protocol.errors import Code, Malformed, Refusal
from marketday_protocol.requests import Configure, Open
from marketday_protocol.tournaments import Organise
from marketday_protocol.wire_formats import WIRE_FORMATS, Frame
from marketday_server.engine.packs import check_pack
from marketday_server.engine.rules import rules_of

LARGE = 16 * 2**10
"""Bytes. Only a request with a large pack has good reason to be longer."""


def screen(subprotocol: str, frame: Frame, game: str) -> Refusal | None:
    """The refusal for a frame that cannot be read or has a faulty pack."""
    try:
        request = WIRE_FORMATS[subprotocol].decode(frame, game)
        if isinstance(request, Open | Configure | Organise) and request.pack:
            check_pack(rules_of(request.game), request.pack)
    except Malformed as error:
        return unreadable(error)
    except Refusal as refusal:
        return refusal
    return None


def unreadable(error: Malformed) -> Refusal:
    return Refusal(Code.MALFORMED, f"That message cannot be read: {error}.")
