"""The process in which one Python bot file runs. It is told only what the bot's seat may know.

It reads pickles and answers each with a line of JSON, so that nothing the bot does to its own
process can run code in the parent. If the process crashes or hangs, its stack goes the same way.
"""

import faulthandler
import os
import pickle
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from json import dumps
from math import inf
from pathlib import Path
from time import perf_counter
from typing import Any, BinaryIO

from marketday_protocol.bot import Bot, remembers
from marketday_protocol.bot_runner import BotFailure
from marketday_protocol.errors import MarketDayError
from marketday_protocol.games import load_game_files
from marketday_protocol.model import Event, Prompt, View, changed
from marketday_server.arena.child_process import take_stdio
from marketday_server.arena.runners import loading
from marketday_server.arena.runners.snapshot import snapshot

NEW_GAME, SAME_GAME, IS_UNCHANGED = b"n", b"s", b"u"
"""One of these bytes starts each request. The requests of one game share a memo."""
_FILE_VARIABLE = "_MARKETDAY_BOT_FILE"
_unpickled = lru_cache(maxsize=1024)(pickle.loads)


class _Host:
    def __init__(self, cls: type[Bot], limit: float) -> None:
        awaiter = partial(loading.run_to_end, limit=None if limit == inf else limit)
        # Ctrl-C does not reach this process, so even KeyboardInterrupt is the bot's own doing.
        self._runner = loading.OnlyBotRunner(lambda game: cls, awaiter, (BaseException,))
        self._events: list[Event] = []
        self._view: Any = None

    def answer(
        self,
        new_game: tuple[str, str] | None,
        events: list[Event],
        view: View | dict[str, Any] | None,
        legal: bytes | None,
    ) -> list[object]:
        """Return [failure], or else [None, seconds] and, if a move is due, its index and note."""
        if new_game:
            self._runner.new_game(*new_game)
            self._events = []
        self._events += events
        try:
            if legal is None:
                began = perf_counter()
                self._runner.tell(self._events)
                return [None, perf_counter() - began]
            self._view = changed(self._view, **view) if isinstance(view, dict) else view
            prompt = Prompt(0, _unpickled(legal))
            move, note, seconds = self._runner.decide(self._events, self._view, prompt)
        except BotFailure as failure:
            return [failure.args]
        return [None, seconds, prompt.moves().index(move), note]


def main() -> None:
    inbox, outbox = take_stdio()
    del sys.argv[0]  # What is left is the bot's file, as in plain Python.
    path = Path(sys.argv[0])
    os.environ[_FILE_VARIABLE] = sys.argv[0] = str(path.resolve())

    def send(answer: list[object]) -> None:
        # It starts a line of its own, even if another thread's stack is being written.
        outbox.write(f"\n{dumps(answer)}\n".encode())
        outbox.flush()

    faulthandler.enable(outbox)
    if sys.platform != "win32" and hasattr(faulthandler, "register"):
        faulthandler.register(signal.SIGUSR1, outbox, chain=True)
    name, in_its_folder, limit, parents_path = pickle.load(inbox)
    sys.path += [folder for folder in parents_path if folder not in sys.path]
    load_game_files()
    send([])
    modules = set(sys.modules)
    try:
        with _stack_dumped_after(pickle.load(inbox), outbox):
            cls = loading.load_bot(path, name, in_its_folder=in_its_folder)
    except MarketDayError as error:
        send([str(error)])
        return
    as_loaded = snapshot(modules)
    send([None, remembers(cls), as_loaded is not None])
    host = _Host(cls, limit)
    requests = pickle.Unpickler(inbox)
    while True:
        kind = inbox.read(1)
        if kind == IS_UNCHANGED:
            send([snapshot(modules) == as_loaded])
            continue
        if kind == NEW_GAME:
            requests = pickle.Unpickler(inbox)
        request = requests.load()
        with _stack_dumped_after(limit, outbox):
            answer = host.answer(*request)
        send(answer)


@contextmanager
def _stack_dumped_after(seconds: float, file: BinaryIO) -> Iterator[None]:
    """Dump the stack of a late bot on Windows, which has no signal with which to ask for it."""
    if hasattr(faulthandler, "register") or seconds == inf:
        yield
        return
    faulthandler.dump_traceback_later(seconds, file=file, exit=True)
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    # The parent has closed its pipes: on Windows that is EINVAL, and elsewhere EPIPE.
    with suppress(EOFError, OSError):
        main()
elif __name__ == "__mp_main__":  # A process of the bot's own pool, which imports the file by name.
    loading.make_importable(Path(os.environ[_FILE_VARIABLE]))
