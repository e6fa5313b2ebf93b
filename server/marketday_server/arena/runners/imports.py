"""Importing a user's bot file, in a process that holds no other.

The file and the modules beside it get the names that they have in plain Python, so pickles and
process pools find them. Unlike there, a file called random.py hides nothing, and a file is read in
whatever encoding its editor saved it.
"""

import builtins
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType, SimpleNamespace
from typing import Any

from marketday_protocol.text import decode_file

IMPORTING = "_MARKETDAY_IMPORTING"
"""The environment variable that lists, a line each, the bot files that are being imported."""
_OURS = {"marketday", "marketday_protocol", "marketday_server", "attr", "attrs", "msgpack"}
_NEVER_HIDDEN = sys.stdlib_module_names | _OURS
_RELATIVE_IMPORT = re.compile(r"^\s*from\s+\.", re.MULTILINE)


def import_file(path: Path) -> ModuleType:
    """Run a file as a module. Raises whatever its code raises."""
    name = make_importable(path)

    # A model that was pickled while the file ran as a script names its class as __main__'s.
    def from_the_file(attribute: str) -> Any:
        if attribute.startswith("__") or name not in sys.modules:
            raise AttributeError(f"module '__main__' has no attribute {attribute!r}")
        return getattr(sys.modules[name], attribute)

    vars(sys.modules["__main__"]).setdefault("__getattr__", from_the_file)
    return import_module(name)


def make_importable(path: Path) -> str:
    """Let `import` find the file and the modules beside it. Returns the file's module name."""
    path = path.resolve()
    name = path.stem.replace(".", "_")
    if name in _NEVER_HIDDEN or name in sys.modules:
        name = f"_bot_{name}"
    sys.meta_path.insert(0, _Finder(name, path))
    # Last, for folders with no __init__.py, and for processes that the bot starts.
    sys.path.append(str(path.parent))
    return name


class _Finder:
    def __init__(self, name: str, file: Path) -> None:
        self._name = name
        self._file = file

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name == self._name:
            return spec_from_file_location(name, self._file, loader=_Loader(name, str(self._file)))
        top, folder = name.partition(".")[0], self._file.parent
        if top in _NEVER_HIDDEN:
            return None
        if path is not None and not any(Path(p).is_relative_to(folder / top) for p in path):
            return None
        spec = PathFinder.find_spec(name, [str(folder)] if path is None else path)
        if spec is None or spec.origin is None:
            return None
        if isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.origin)
        return spec


class _Loader(SourceFileLoader):
    def get_source(self, fullname: str) -> str:
        return decode_file(self.get_data(self.path))

    def get_code(self, fullname: str) -> CodeType:
        # Never from cached bytecode, which misses an edit made within the same second.
        return compile(self.get_source(fullname), self.path, "exec", dont_inherit=True)

    def exec_module(self, module: ModuleType) -> None:
        if not module.__package__ and _RELATIVE_IMPORT.search(self.get_source(self.name)):
            vars(module)["__builtins__"] = vars(builtins) | {"__import__": _import_from_folder}
        super().exec_module(module)


def _import_from_folder(
    name: str, globals: Any = None, locals: Any = None, fromlist: Sequence[str] = (), level: int = 0
) -> object:
    """`__import__` for a file in no package, in which `from . import x` means `import x`."""
    if level == 1 and not name:
        return SimpleNamespace(**{module: import_module(module) for module in fromlist})
    return builtins.__import__(name, globals, locals, fromlist, 0 if level == 1 else level)
