"""Standard streams that are closed, full, short of letters, or in a Windows console."""

import errno
import io
import os
import sys
from pathlib import Path

_NAMES = ("stdin", "stdout", "stderr")
_STD_OUTPUT_HANDLE, _VIRTUAL_TERMINAL_PROCESSING = -11, 0x4


def prepare() -> None:
    for name in _NAMES:
        stream = getattr(sys, name)
        if stream is None:
            # In this order each gets its usual number, which a socket would otherwise be given.
            stream = Path(os.devnull).open("r" if name == "stdin" else "w")  # noqa: SIM115
            os.set_inheritable(stream.fileno(), True)
            setattr(sys, name, stream)
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    _allow_escape_codes()


def _allow_escape_codes() -> None:
    """Ask Windows's classic console to obey a QR code's colour codes, and not to print them."""
    if sys.platform == "win32":
        import ctypes

        kernel, mode = ctypes.windll.kernel32, ctypes.c_uint32()
        kernel.GetStdHandle.restype = ctypes.c_void_p
        console = ctypes.c_void_p(kernel.GetStdHandle(_STD_OUTPUT_HANDLE))
        if kernel.GetConsoleMode(console, ctypes.pointer(mode)):  # Not for a file or a pipe.
            kernel.SetConsoleMode(console, mode.value | _VIRTUAL_TERMINAL_PROCESSING)


def is_closed_pipe(error: OSError) -> bool:
    """Tell whether the reader has gone, as after `| head`. Windows reports that as EINVAL."""
    on_windows = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    return isinstance(error, BrokenPipeError) or on_windows


def drop_output() -> None:
    """Discard all further output, or Python would repeat a failed write as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def log_to_stderr(name: str, *, verbose: bool) -> None:
    """Show a logger's warnings, and if `verbose` also what it says as it goes."""
    import logging

    logger = logging.getLogger(name)
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO if verbose else logging.WARNING)
    logger.propagate = False
