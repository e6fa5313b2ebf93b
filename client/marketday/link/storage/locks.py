"""Holding a ticket's or a token's file, so that no other client on this computer uses it."""

from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from marketday.link.storage.files import once_free


def take_lock(path: Path) -> FileLock | None:
    """None if another client holds it."""
    lock = FileLock(path.with_suffix(".lock"), mode=0o600, thread_local=False)
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except Timeout:
        return None
    except OSError:
        pass  # Some disks take no locks.
    return lock


def remove_with_lock(path: Path, lock: FileLock | None) -> None:
    with suppress(OSError):
        once_free(path.unlink)
    if lock:
        lock.release()
    with suppress(OSError):
        path.with_suffix(".lock").unlink()
