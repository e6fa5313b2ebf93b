import json
import sys
from pathlib import Path

import pytest

from marketday.link.store import FolderStore, Preferences


@pytest.mark.parametrize("name", ["preferences.json", "seats/0123456789abcdef.json"])
@pytest.mark.parametrize(
    "damage",
    ['{"format": 1, "na', "[" * 100_000, "", '{"format": 9}', '{"format": 1, "name": 7}'],
    ids=["cut short", "nested", "empty", "newer", "wrong type"],
)
def test_a_damaged_file_is_named_and_left_alone(home, name, damage):
    (home / "seats").mkdir(parents=True)
    (home / name).write_text(damage)
    store = FolderStore()
    assert (store.preferences, store.free_tickets()) == (Preferences(), [])
    [message] = store.damaged_files()
    assert str(home / name) in message
    assert (home / name).read_text() == damage


def test_damaged_preferences_are_set_aside_before_new_ones_are_saved(home):
    home.mkdir()
    (home / "preferences.json").write_text("{")
    FolderStore().remember(name="Ana")
    assert json.loads((home / "preferences.json").read_text())["name"] == "Ana"
    assert (home / "preferences.damaged").read_text() == "{"
    assert FolderStore().damaged_files() == []


def test_two_clients_keep_each_others_preferences():
    one, other = FolderStore(), FolderStore()
    one.remember(name="Ana")
    other.remember(bell=False)
    assert FolderStore().preferences == Preferences("Ana", bell=False)


@pytest.mark.parametrize(("platform", "name"), [("win32", "Ana"), ("linux", None)])
def test_on_windows_a_file_that_is_open_for_a_moment_is_still_replaced(monkeypatch, platform, name):
    replace, refusals = Path.replace, [PermissionError(), PermissionError()]

    def replace_when_free(path, target):
        if refusals:
            raise refusals.pop()
        return replace(path, target)

    store = FolderStore()
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", replace_when_free)
        patch.setattr(sys, "platform", platform)
        store.remember(name="Ana")
    assert FolderStore().preferences.name == name
