"""The limit on this process's open files."""

import sys
from contextlib import suppress


def allow_open_files(wanted: int) -> None:
    """Each connection and pipe is an open file, and macOS allows only 256 unless asked."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        for limit in (wanted, hard, 10_240):
            if 0 <= soft < limit:
                with suppress(ValueError, OSError):
                    resource.setrlimit(resource.RLIMIT_NOFILE, (limit, hard))
                    return
