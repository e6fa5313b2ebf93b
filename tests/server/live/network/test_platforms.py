"""The server, with what only some systems have taken away."""

import os
import socket

import pytest

from marketday_protocol.errors import MarketDayError
from marketday_server.live.journal.journal import Journal
from marketday_server.live.network import listening


def test_without_ipv6_all_interfaces_means_those_of_ipv4(monkeypatch):
    asked, create_server = [], socket.create_server

    def on_loopback(address, **options):
        asked.append((address, options))
        return create_server(("127.0.0.1", 0))

    monkeypatch.setattr(socket, "has_dualstack_ipv6", lambda: False)
    monkeypatch.setattr(socket, "create_server", on_loopback)
    listening.listen("", (7117,)).close()
    assert asked == [(("", 7117), {"family": socket.AF_INET, "dualstack_ipv6": False})]


def test_a_read_only_journal_is_named_at_the_start(tmp_path, monkeypatch):
    Journal(tmp_path / "server.db").close()
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # The tests may run as root.
    with pytest.raises(MarketDayError, match=r"Cannot use .* \(it is read-only\)"):
        Journal(tmp_path / "server.db")
