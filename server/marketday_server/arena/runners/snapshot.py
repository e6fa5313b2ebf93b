"""A snapshot of all that a bot's modules hold, which shows whether it keeps state between games."""

import pickle
import random
import sys
from collections.abc import Collection
from io import BytesIO
from types import CellType, FunctionType, MappingProxyType, ModuleType
from typing import Any

from marketday_protocol.bot import Bot
from marketday_server.arena.runners.loading import NEVER_HIDDEN, AuthorsLoader

_MOST_BYTES = 2**18
"""A bot that holds more than this is too dear to look through, and to load again."""
_PYTHONS_OWN = {
    "__builtins__",
    "__loader__",
    "__spec__",
    "__dict__",
    "__weakref__",
    "__slotnames__",
}


def snapshot(earlier_modules: Collection[str]) -> bytes | None:
    """Return the variables of the modules that a bot has added, or None if some cannot be seen.

    A library such as NumPy, a thread or an open file may hold state where we cannot look.
    """
    added = {
        name: module
        for name, module in sys.modules.copy().items()
        if name not in earlier_modules and name.partition(".")[0] not in NEVER_HIDDEN
    }
    loaders = [getattr(module, "__loader__", None) for module in added.values()]
    if len(sys._current_frames()) > 1 or not all(isinstance(x, AuthorsLoader) for x in loaders):
        return None
    buffer = _SmallBuffer()
    try:
        _Pickler(buffer, added).dump([_variables(each) for each in (Bot, *added.values())])
    except Exception:
        return None
    return buffer.getvalue()


def _variables(owner: object) -> dict[str, object]:
    return {name: value for name, value in vars(owner).items() if name not in _PYTHONS_OWN}


class _SmallBuffer(BytesIO):
    def write(self, data: Any) -> int:
        if self.tell() + memoryview(data).nbytes > _MOST_BYTES:
            raise BufferError
        return super().write(data)


class _Pickler(pickle.Pickler):
    """A pickler that looks inside the author's classes and functions. Nobody loads its pickles."""

    def __init__(self, file: BytesIO, modules: Collection[str]) -> None:
        super().__init__(file)
        self._modules = modules

    def reducer_override(self, value: Any) -> Any:
        match value:
            case ModuleType():
                state: object = value.__name__
            case MappingProxyType():
                state = dict(value)
            case random.Random() if value.random == random.random:
                state = "seeded for each game"
            case CellType():
                state = value.cell_contents
            case staticmethod() | classmethod():
                state = value.__func__
            case property():
                state = value.fget, value.fset
            case type() if value.__module__ in self._modules:
                state = value.__bases__, _variables(value)
            case FunctionType() if value.__module__ in self._modules:
                state = vars(value), value.__defaults__, value.__kwdefaults__, value.__closure__
            case _ if hasattr(type(value), "cache_info") and value.__module__ in self._modules:
                state = value.__wrapped__, tuple(value.cache_info())
            case _:
                return NotImplemented
        return object, (), state  # As its state, it may refer back to the value itself.
