"""Reading what faulthandler writes when a bot's process crashes or is stopped."""

import codecs
import re
from pathlib import Path
from traceback import FrameSummary, StackSummary

_CALLERS = ("bot_runner.py", "file_host.py")
_FRAME = re.compile(r'File "(.*)", line (\d+) in (.*)')


def own_frames(dump: str) -> str:
    """The main thread's frames below our call to the bot, as in a traceback."""
    # The main thread comes last, with its innermost frame first.
    frames: list[FrameSummary] = []
    for file, line, name in _FRAME.findall(re.split(r"(?i)thread 0x", dump)[-1]):
        if Path(file).name in _CALLERS:
            break
        frames.insert(0, FrameSummary(_unescaped(file), int(line), _unescaped(name.strip())))
    lines = StackSummary.from_list(frames).format()
    return "".join(["It had got this far:\n", *lines]) if lines else ""


def _unescaped(text: str) -> str:
    """Undo faulthandler's escapes, unless the backslashes are those of a Windows path."""
    return text if re.match(r"\w:\\|\\\\", text) else codecs.decode(text, "unicode_escape")
