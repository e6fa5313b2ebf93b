import socket
import subprocess
import sys

import pytest

from marketday_protocol.lan import Announcement, discovery_is_off, local_name

TXT = {b"v": b"1", b"id": b"abc", b"name": "Søren".encode(), b"tls": b"0", b"locked": b"1"}


def test_an_announcement_keeps_its_keys():
    announcement = Announcement("abc", "Søren", tls=False, locked=True)
    assert {key.encode(): value.encode() for key, value in announcement.to_txt().items()} == TXT
    assert Announcement.from_txt(TXT | {b"a later key": None}) == announcement


@pytest.mark.parametrize(
    "change", [{b"v": b"2"}, {b"v": None}, {b"id": b""}, {b"id": b"\x1b"}, {b"id": b"x" * 65}]
)
def test_a_record_of_another_version_or_without_an_id_is_passed_over(change):
    assert Announcement.from_txt(TXT | change) is None


@pytest.mark.parametrize(
    ("sent", "shown"),
    [
        ("\x1b[2JDen\r\n\x9b\u202eStore".encode(), "[2JDen Store"),
        (b"x" * 250, "x" * 40),
        (b"caf\xe9", "caf\ufffd"),
        (None, "Market Day"),
    ],
)
def test_a_neighbours_name_is_cleaned_and_cut(sent, shown):
    assert Announcement.from_txt(TXT | {b"name": sent}).name == shown


@pytest.mark.parametrize(
    ("value", "off"), [("off", True), ("OFF ", True), ("on", False), ("", False)]
)
def test_discovery_is_on_unless_switched_off(monkeypatch, value, off):
    monkeypatch.setenv("MARKETDAY_DISCOVERY", value)
    assert discovery_is_off() is off


@pytest.mark.parametrize(
    ("platform", "bonjour", "name"),
    [
        ("linux", "", "dhcp-17.local"),
        ("darwin", "Annas-MacBook-2\n", "annas-macbook-2.local"),
        ("darwin", "", ""),
    ],
)
def test_the_local_name_is_the_one_that_the_computer_answers_to(
    monkeypatch, platform, bonjour, name
):
    def scutil(command, **_):
        assert command[1:] == ["--get", "LocalHostName"]
        return subprocess.CompletedProcess(command, 0 if bonjour else 1, bonjour)

    monkeypatch.setattr(sys, "platform", platform)
    monkeypatch.setattr(socket, "gethostname", lambda: "DHCP-17.school.example")
    monkeypatch.setattr(subprocess, "run", scutil)
    assert local_name() == name
