"""The organiser's full-screen display, by real key presses."""

import pytest
from textual.events import Key

from marketday.link.store import FileToken
from marketday.screens.organiser.control import Quit, follow, obey
from marketday.screens.organiser.screen import OrganiserApp
from marketday_protocol.errors import MarketDayError
from tests.support.raw import eventually
from tests.support.tournaments import Event, hurry


@pytest.fixture
async def event(server, monkeypatch):
    hurry(monkeypatch)
    async with Event(server.address) as event:
        await event.open(games=1)
        yield event


def app_for(event):
    session = event.organiser
    return OrganiserApp(session, "ws://192.168.1.20:7117", lambda shown: follow(session, shown))


def shown(app, part):
    return str(app.query_one(f"#{part}").render())


async def test_from_the_invitation_to_the_last_standings(event):
    app = app_for(event)
    async with app.run_test(size=(80, 24)):
        event.playing(await event.enter("[b]猫"))
        await event.enter("Rude")
        await eventually(lambda: "Rude" in shown(app, "standings"))
        assert f"http://192.168.1.20:7117/t/{event.code}" in shown(app, "invitation")
        qr = app.query_one("#qr")
        assert qr.region.size == qr.virtual_size
        assert qr.region.bottom <= app.query_one("#status").region.y
        for typed in "remove rude\radd\rstart\r":  # With no pause between the keys.
            app.post_message(Key("enter" if typed == "\r" else typed, typed))
        await eventually(lambda: app.outcome is None)
        assert shown(app, "status") == "[b]猫 wins the tournament!"
        assert [line.split()[:2] for line in shown(app, "standings").splitlines()] == [
            ["#", "Name"],
            ["1", "[b]猫"],
            ["Steady", "1"],
        ]


async def test_a_refusal_is_shown_and_ctrl_c_keeps_the_tournament(event):
    app = app_for(event)
    async with app.run_test() as pilot:
        await pilot.press(*"start", "enter")
        await eventually(lambda: shown(app, "message") == "Nobody has entered yet.")
        await pilot.press("ctrl+c")
    assert isinstance(app.outcome, Quit)


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        ("add 2 clever", "Type add, a number"),
        ("add 500", "at most 50"),
        ("remove Nobody", 'No entrant is called "Nobody".'),
        ("xyzzy", "The commands are"),
    ],
)
async def test_a_wrong_command_is_explained(event, line, answer):
    assert answer in obey(event.organiser, line)


def test_a_damaged_token_file_is_named_and_kept(tmp_path):
    FileToken(tmp_path, "purpose").release()
    [path] = tmp_path.glob("*.json")
    path.write_text("{")
    with pytest.raises(MarketDayError, match=path.name):
        FileToken(tmp_path, "purpose")
    assert path.read_text() == "{"
