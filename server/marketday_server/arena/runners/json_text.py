"""The JSON of `as_dict`, written directly, since `run:` bots need it for every move.

It is ASCII, which a program reads rightly whatever its locale.
"""

import json
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import attrs

from marketday_protocol.codec import as_dict
from marketday_protocol.model import Tagged


def json_text(value: Any) -> str:
    kind = type(value)
    return (_WRITERS.get(kind) or _WRITERS.setdefault(kind, _writer(kind)))(value)


def _writer(kind: type) -> Callable[[Any], str]:
    if not attrs.has(kind):
        return lambda value: json.dumps(as_dict(value), separators=(",", ":"))
    names = [field.name for field in attrs.fields(kind)]
    head = [f'"{kind.family}":"{kind.tag.name}"'] if issubclass(kind, Tagged) else []
    template = "{" + ",".join([*head, *(f'"{name}":%s' for name in names)]) + "}"

    @lru_cache(maxsize=2048)
    def write(value: object) -> str:
        return template % tuple([json_text(getattr(value, name)) for name in names])

    return write


def _array(items: tuple[object, ...]) -> str:
    return f"[{','.join(map(json_text, items))}]"


_WRITERS: dict[type, Callable[[Any], str]] = {
    int: str,
    str: lru_cache(maxsize=2048)(json.dumps),
    bool: {True: "true", False: "false"}.__getitem__,
    type(None): lambda _: "null",
    tuple: _array,
    list: _array,
}
