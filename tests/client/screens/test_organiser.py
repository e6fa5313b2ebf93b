"""The organiser's lines of text, and the commands that are typed."""

import asyncio
from io import StringIO

import pytest

from marketday.link.store import FileToken
from marketday.presenter.tasks import run_until_first_ends
from marketday.screens.organiser import OrganiserConsole, Quit, obey
from marketday_protocol.errors import MarketDayError
from tests.support.raw import eventually
from tests.support.tournaments import Event, hurry


@pytest.fixture
async def event(server, monkeypatch):
    hurry(monkeypatch)
    async with Event(server.address) as event:
        await event.open(games=1)
        yield event


class Keyboard(asyncio.Queue):
    read = asyncio.Queue.get


def follow(event):
    """Start a console, and return its task, its keyboard and a function that gives its output."""
    keyboard, out = Keyboard(), StringIO()
    console = OrganiserConsole(event.organiser, keyboard, out)
    work = run_until_first_ends(console.follow("ws://192.168.1.20:7117"), console.take_commands())
    return asyncio.create_task(work), keyboard, out.getvalue


async def test_from_the_invitation_to_the_last_standings(event):
    following, keyboard, printed = follow(event)
    event.playing(await event.enter("[b]猫"))
    await event.enter("Rude")
    await eventually(lambda: "Rude has entered." in printed())
    assert f"http://192.168.1.20:7117/t/{event.code}" in printed()
    for line in ("remove rude", "add", "start"):
        keyboard.put_nowait(line)
    await following
    assert "Rude is out." in printed()
    status, *standings = printed().splitlines()[-4:]
    assert status == "[b]猫 wins the tournament!"
    assert [row.split()[:2] for row in standings] == [
        ["#", "Name"],
        ["1", "[b]猫"],
        ["Steady", "1"],
    ]


async def test_a_refusal_is_shown_and_quit_leaves(event):
    following, keyboard, printed = follow(event)
    keyboard.put_nowait("start")
    await eventually(lambda: "Nobody has entered yet." in printed())
    keyboard.put_nowait("quit")
    with pytest.raises(Quit):
        await following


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
