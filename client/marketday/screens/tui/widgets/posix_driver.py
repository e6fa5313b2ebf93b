"""Textual's driver for Linux and macOS, made to survive odd bytes and a closed terminal."""

import os
import re
import select
from codecs import getincrementaldecoder

from textual._xterm_parser import XTermParser
from textual.drivers.linux_driver import LinuxDriver
from textual.messages import ExitApp

_OLD_MOUSE_REPORT = re.compile(rb"\x1b\[M...", re.DOTALL)
"""A mouse report of the old kind, whose button and position would be taken for three keys."""


class PosixDriver(LinuxDriver):
    def run_input_thread(self) -> None:
        parser, decode = XTermParser(), getincrementaldecoder("utf-8")("ignore").decode
        while not self.exit_event.is_set():
            if select.select([self.fileno], [], [], 0.1)[0]:
                if not (data := self._read()):
                    self.process_message(ExitApp())
                    return
                # The parser takes an empty string for the end of input.
                text = decode(_OLD_MOUSE_REPORT.sub(b"", data))
                for event in parser.feed(text) if text else ():
                    self.process_message(event)
            for event in parser.tick():
                self.process_message(event)

    def _read(self) -> bytes:
        """Return the bytes that wait, or none once the terminal has closed."""
        try:
            return os.read(self.fileno, 4096)
        except OSError:
            return b""
