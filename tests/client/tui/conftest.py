import pytest

from tests.support.raw import PATIENCE


@pytest.fixture(autouse=True)
def _notices_stay(monkeypatch):
    """On a busy machine, a hint or a toast could be gone again before the test had looked."""
    monkeypatch.setattr("marketday.screens.tui.frame._HOLD", 10 * PATIENCE)
    monkeypatch.setattr(
        "marketday.screens.tui.widgets.base_app.BaseApp.NOTIFICATION_TIMEOUT", 10 * PATIENCE
    )
