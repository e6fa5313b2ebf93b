"""A recorded game as one HTML file, which a browser steps through with no server.

The frames are written a batch at a time, and the browser reads only the batch that it shows. So
neither holds all the frames of a long game.
"""

import base64
import gzip
import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from marketday.presenter.replay import beats_by_step, heading, note_on
from marketday.presenter.services import Step
from marketday.screens.web.assets import source, style_sheet
from marketday.screens.web.pictures import sprite_of, used_in
from marketday.screens.web.templating import render
from marketday_protocol.record import Record

BATCH = 500
"""The number of frames that share one table of parts."""
_BLOCK = re.compile(r"(?=<(?:div|section|ul|li)\b)")


def replay_page(record: Record, steps: Iterable[Step]) -> Iterator[str]:
    """Yield the file, part by part."""
    modules = "\n".join(source(f"static/{name}.js") for name in ("morph", "replay"))
    script, style = re.sub(r"^import .*\n|^export ", "", modules, flags=re.MULTILINE), style_sheet()
    policy = (
        f"default-src 'none'; img-src data:; script-src {_hash(script)}; style-src {_hash(style)}"
    )
    frames, count = _frames(record, steps), 0
    first = next(frames)
    yield render("replay.html", "opening", heading(record.terms), first, style, policy)
    frames, pictures = chain([first], frames), set[str]()
    while True:
        # Frames are much alike, so each is stored as the numbers of its parts.
        parts: dict[str, int] = {}
        batch = [
            [parts.setdefault(part, len(parts)) for part in _BLOCK.split(str(frame))]
            for frame in islice(frames, BATCH)
        ]
        if not batch:
            break
        count += len(batch)
        pictures.update(*map(used_in, parts))
        packed = gzip.compress(json.dumps([list(parts), batch]).encode(), mtime=0)
        yield render("replay.html", "batch", base64.b64encode(packed).decode())
    yield sprite_of(sorted(pictures))
    yield render("replay.html", "closing", count, BATCH, script)


def _frames(record: Record, steps: Iterable[Step]) -> Iterator[str]:
    """Yield a frame for each beat, and one for the result."""
    for beats, turn in beats_by_step(record, steps):
        for beat in beats:
            notes = note_on(turn, beat.table.names)
            yield render("replay.html", "frame", record.terms.game, beat, notes)
    if beat.table.view.result:
        yield render("replay.html", "ending", beat, record)


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
