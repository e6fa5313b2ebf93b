"""A recorded game as one HTML file, which a browser steps through with no server."""

import base64
import gzip
import hashlib
import json
import re

from markupsafe import Markup

from marketday.presenter.replay import beats_at, heading, messages_by_step
from marketday.presenter.services import Replay
from marketday.screens.web.assets import source, style_sheet
from marketday.screens.web.templating import render


def replay_page(replay: Replay) -> str:
    frames = _frames(replay)
    # The frames are much alike, so they shrink to a few percent.
    packed = base64.b64encode(gzip.compress(json.dumps(frames).encode(), mtime=0)).decode()
    modules = "\n".join(source(f"static/{name}.js") for name in ("morph", "replay"))
    script, style = re.sub(r"^import .*\n|^export ", "", modules, flags=re.MULTILINE), style_sheet()
    policy = f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}"
    return render("replay.html", "file", heading(replay), frames, packed, script, style, policy)


def _frames(replay: Replay) -> list[Markup]:
    """Return a frame for each beat, and one for the result."""
    record, frames = replay.record, []
    for step, told in enumerate(messages_by_step(replay)):
        notes = [message.text for message in told if message.kind == "hint"]
        for beat in beats_at(replay, step):
            frames.append(render("replay.html", "frame", record.terms.game, beat, notes))
    if beat.table.view.result:
        frames.append(render("replay.html", "ending", beat, record))
    return frames


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
