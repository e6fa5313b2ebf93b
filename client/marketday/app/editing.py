"""The page's `presenter.editor.Editing`: a form made from a pack's format, and its checks."""

import asyncio
from collections.abc import Callable
from random import getrandbits
from statistics import median_low
from typing import TYPE_CHECKING, Any, TypeVar
from weakref import WeakKeyDictionary

from attrs import evolve

from marketday.app.packs import free_pictures as free_pictures
from marketday.app.packs import keep_picture as keep_picture
from marketday.app.packs import own_editions as own_editions
from marketday.language import _, label
from marketday.link import pictures
from marketday.presenter.editor import Field, FieldPath, Note
from marketday_protocol.editions import Draft
from marketday_protocol.errors import MarketDayError
from marketday_protocol.model import Pack
from marketday_server.arena.worker import WorkerPool
from marketday_server.engine import packs
from marketday_server.engine.packs import drafts, format_of, schema, writing
from marketday_server.engine.packs import our_pictures as our_pictures
from marketday_server.engine.packs.pictures import MAX_BYTES
from marketday_server.engine.packs.writing import cover as cover

if TYPE_CHECKING:
    from marketday_server.arena.pack_trial import Trial

T = TypeVar("T")
PICTURE_BYTES = MAX_BYTES
_KEPT = 16
_trials: dict[Pack, "Trial"] = {}
"""The latest trials, since all makers of an edition ask for the same."""
_working: WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Lock] = WeakKeyDictionary()


def our_packs(game: str) -> dict[str, Pack]:
    return {name: packs.our_pack(game, name) for name in format_of(game).editions}


def to_file(pack: Pack) -> bytes:
    return writing.to_zip(pack, pictures.read)


def form_of(draft: Draft) -> Field:
    pack_format = format_of(draft.game)
    form = _field(pack_format.table, draft.values, (), "")
    buttons = {key: _(each.button) for key, each in pack_format.suggesters.items()}
    parts = (evolve(part, suggest=buttons.get(part.path[0], "")) for part in form.parts)
    return evolve(form, parts=tuple(parts))


def _field(kind: schema.Kind, value: Any, path: FieldPath, heading: str, usual: str = "") -> Field:
    match kind:
        case schema.Table(keys=keys, defaults=defaults):
            parts = (
                _field(keys[key], value[key], (*path, key), _(text), _shown(defaults.get(key, "")))
                for key, text in kind.headings.items()
            )
            return Field(path, "table", heading, parts=tuple(parts))
        case schema.List(inner):
            items = tuple(_field(inner, item, (*path, key), heading) for key, item in value.items())
            to = inner.to if isinstance(inner, schema.Reference) else ""
            add = kind.add and _(kind.add)
            return Field(path, "list", heading, parts=items, most=kind.most, to=to, add=add)
        case schema.Number(low, unit=unit):
            return Field(
                path, "number", heading, value, is_money=unit == "money", is_signed=low < 0
            )
        case schema.Reference(to):
            return Field(path, "reference", heading, value, to=to)
        case schema.Text(longest):
            return Field(path, "text", heading, _shown(value), usual=usual, most=longest)
    return Field(path, "picture", heading, value)


def _shown(text: object) -> str:
    return label(text if isinstance(text, dict) else {"en": str(text)})


def new_item(draft: Draft, key: str, name: str) -> Any:
    items = format_of(draft.game).table.keys[key]
    assert isinstance(items, schema.List)
    return _typical(items.item, list(draft.values[key].values()), name)


def _typical(kind: schema.Kind, others: list[Any], name: str) -> Any:
    """Return an empty value, but with numbers that are like the `others`."""
    match kind:
        case schema.Table(keys=keys):
            return {k: _typical(keys[k], [each[k] for each in others], name) for k in keys}
        case schema.Number(low, usual=usual) if low >= 0:
            typed = [int(text) for text in others if text.isdecimal()]
            return str(usual or median_low(typed or [low]))
        case schema.Id():
            return name
    return drafts.drafted(kind)


def read(draft: Draft) -> Pack | list[Note]:
    found = packs.read_document(drafts.to_document(draft.game, draft.values))
    if isinstance(found, Pack):
        return found
    return [Note(_sentence(m.text), (drafts.path_in(draft.values, m.path),)) for m in found]


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


async def try_out(draft: Draft, pack: Pack) -> list[Note]:
    from marketday_server.arena import pack_trial

    async with _one_at_a_time():
        if pack not in _trials:
            _trials[pack] = await _in_worker(pack_trial.try_out, pack, None, pack_trial.QUICK_MOVES)
        trial = _trials[pack]
        for old in list(_trials)[:-_KEPT]:
            del _trials[old]
    return [
        Note(
            each.text,
            tuple(drafts.path_in(draft.values, path) for path in each.paths),
            "fault" if each.fault else "fact",
        )
        for each in await asyncio.to_thread(pack_trial.verdict, trial)
    ]


async def suggest(draft: Draft, key: str) -> Any:
    from marketday_server.arena import pack_trial

    document = drafts.to_document(draft.game, draft.values)
    pack = await asyncio.to_thread(packs.read_unfinished, document, key)
    if not isinstance(pack, Pack):
        raise MarketDayError(_("Mend the other mistakes first."))
    async with _one_at_a_time():
        items = await _in_worker(pack_trial.suggest, pack, key, getrandbits(32))
    return drafts.drafted(format_of(draft.game).table.keys[key], items)


def _one_at_a_time() -> asyncio.Lock:
    return _working.setdefault(asyncio.get_running_loop(), asyncio.Lock())


async def _in_worker(function: Callable[..., T], *arguments: object) -> T:
    """Call a function in a process of its own, which ends if nobody waits for it any more."""
    worker = WorkerPool(1)
    try:
        return await worker.call(function, *arguments)
    finally:
        await asyncio.to_thread(worker.close)
