"""Which languages the operating system says that its user reads."""

import os
import sys
from contextlib import suppress
from pathlib import Path


def system_locales() -> list[str]:
    """Return the user's locales, such as "da_DK.UTF-8" or "es-419", the most wanted first."""
    for variable in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        if value := os.environ.get(variable):
            return value.split(":")
    return _from_macos() if sys.platform == "darwin" else _from_windows()


def _from_windows() -> list[str]:
    if sys.platform != "win32":
        return []
    import ctypes
    import locale

    return [locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")]


def _from_macos() -> list[str]:
    import plistlib

    with suppress(OSError, ValueError, KeyError, RuntimeError):
        settings = (Path.home() / "Library/Preferences/.GlobalPreferences.plist").read_bytes()
        return [str(name) for name in plistlib.loads(settings)["AppleLanguages"]]
    return []
