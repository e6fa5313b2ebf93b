"""Getting committed moves onto the disk itself, without making any table wait for it."""

import sqlite3
import threading
from contextlib import closing, suppress
from pathlib import Path

_SECONDS = 1.0
"""About what a power cut can cost."""


class Flusher:
    """A commit outlasts a crash at once, but a power cut only after the next checkpoint."""

    def __init__(self, path: Path) -> None:
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, args=(path,), daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        self._thread.join()

    def _run(self, path: Path) -> None:
        with suppress(sqlite3.Error), closing(sqlite3.connect(path, timeout=0)) as db:
            while not self._stopped.wait(_SECONDS):
                with suppress(sqlite3.Error):  # A failing disk shows in the commits.
                    db.execute("PRAGMA checkpoint_fullfsync = ON")
                    db.execute("PRAGMA wal_checkpoint(PASSIVE)")
