from unittest.mock import patch

import pytest
from textual.css.stylesheet import Stylesheet

from tests.support.raw import PATIENCE


@pytest.fixture(autouse=True, scope="session")
def _styles_are_parsed_once():
    """Each app would parse the same style sheets again."""
    parse, parsed = Stylesheet._parse_rules, {}

    def parse_once(sheet, css, **details):
        key = css, *details.items(), *sheet._variables.items()
        if key not in parsed:
            parsed[key] = parse(sheet, css, **details)
        return parsed[key]

    with patch.object(Stylesheet, "_parse_rules", parse_once):
        yield


@pytest.fixture(autouse=True)
def _patient_link(monkeypatch):
    """The server shares its event loop with the screen, and cannot answer while that is drawn."""
    monkeypatch.setattr("marketday.link.connection.OPEN_TIMEOUT", PATIENCE)
    monkeypatch.setattr("marketday.link.connection._PING_TIMEOUT", PATIENCE)


@pytest.fixture(autouse=True)
def _notices_stay(monkeypatch):
    """On a busy machine, a hint or a toast could be gone again before the test had looked."""
    monkeypatch.setattr("marketday.screens.tui.frame._HOLD", 10 * PATIENCE)
    monkeypatch.setattr(
        "marketday.screens.tui.widgets.base_app.BaseApp.NOTIFICATION_TIMEOUT", 10 * PATIENCE
    )
