"""Reading the form of a table's settings."""

from marketday.presenter.lobby.settings import changed, settings
from marketday.presenter.lobby.setup import LobbySetup
from marketday.screens.web.page import Fields
from marketday_protocol.codec import to_json


def with_choice(setup: LobbySetup, key: str, fields: Fields) -> LobbySetup:
    """The set-up with what the setting's list now shows, if that is on offer."""
    offered = {each.key: each.values for each in settings(setup, [""] * setup.seats)}
    for value in offered.get(key, ()):
        if to_json(value) == fields.get(key):
            return changed(setup, key, value)
    return setup
