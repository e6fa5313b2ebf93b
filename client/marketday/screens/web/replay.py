"""A recorded game as one HTML file, which a browser steps through with no server."""

import base64
import gzip
import hashlib
import json
import re

from markupsafe import Markup

from marketday.presenter.replay import heading, messages_by_step
from marketday.presenter.services import Replay
from marketday.screens.web.artwork import sprite
from marketday.screens.web.assets import source, style_sheet
from marketday.screens.web.boards import BOARDS
from marketday.screens.web.boards.board import Scene
from marketday.screens.web.templating import environment, render
from marketday_protocol.model import Event


def replay_page(replay: Replay) -> str:
    frames = _frames(replay)
    # The frames are much alike, so they shrink to a few percent.
    packed = base64.b64encode(gzip.compress(json.dumps(frames).encode(), mtime=0)).decode()
    modules = "\n".join(source(f"static/{name}.js") for name in ("morph", "replay"))
    script, style = re.sub(r"^import .*\n|^export ", "", modules, flags=re.MULTILINE), style_sheet()
    return (
        environment()
        .get_template("replay_file.html")
        .render(
            heading=heading(replay),
            first=Markup(frames[0]),
            last=len(frames) - 1,
            frames=packed,
            sprite=Markup(sprite()),
            script=Markup(script),
            style=Markup(style),
            policy=f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}",
        )
    )


def _frames(replay: Replay) -> list[str]:
    """One for each move, and before it one more where the move would clear something away."""
    record = replay.record
    board, names, frames = BOARDS[record.terms.game], record.names, []
    history: list[Event] = []
    before = None
    for (events, view), told in zip(replay.steps, messages_by_step(replay), strict=True):
        history += events
        if before and (moment := board.moment(before, events)):
            scene = Scene(moment.view, names, history, moment.events)
            frames.append(render("replay.html", "frame", board, scene, told))
        frames.append(render("replay.html", "frame", board, Scene(view, names, history), told))
        before = view
    if before and before.result:
        frames[-1] = render(
            "replay.html", "ending", board, Scene(before, names, history), record, told
        )
    return [*map(str, frames)]


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
