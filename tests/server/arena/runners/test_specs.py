from functools import partial
from pathlib import Path

import pytest

from marketday import Bot
from marketday_protocol.errors import MarketDayError
from marketday_server.arena.runners.specs import split_command
from marketday_server.arena.runners.submissions import one_bot


def test_names_are_short(write):
    write("ana/bot.py", "")
    write("ana/model.py", "")
    bots = [
        "Steady",
        "ana/bot.py",
        "ana/bot.py:Bold",
        Path("ana"),
        "run:sh -e x/my.sh",
        partial(Bot),
    ]
    assert [one_bot(bot).name for bot in bots] == ["steady", "bot", "Bold", "ana", "my", "Bot"]


def test_a_house_bot_is_not_taken_for_a_folder_of_its_name(write):
    write("random/bot.py", "")
    assert (one_bot("random").bot, one_bot("./random").path) == ("random", Path("random/bot.py"))


def test_on_windows_a_backslash_is_part_of_a_path():
    command = r'"C:\Program Files\node.exe" bots\my.js #1'
    assert split_command(command, windows=True) == [
        r"C:\Program Files\node.exe",
        r"bots\my.js",
        "#1",
    ]


@pytest.mark.parametrize(
    ("bot", "message"),
    [
        ("mybot.js", 'write "run:node mybot.js"'),
        ("clever", 'no bot called "clever": choose random, .* or run:COMMAND'),
        (r"C:\gone.py:Bold", r'no file "C:\\gone.py"'),
        ("run:", "command is empty"),
        ('run:node "x', "No closing quotation"),
        ("run:two/a.py", "put its interpreter first"),
        ("two", "holds no bot, only a.py and b.py"),
        ("none", "holds no bot"),
        ("blank", "must hold one command"),
        (Bot(), "not an instance"),
    ],
)
def test_what_is_not_one_bot_is_refused(write, bot, message):
    for name in ("two/a.py", "two/b.py", "none/notes.txt", "blank/run.txt"):
        write(name, "")
    with pytest.raises(MarketDayError, match=message):
        one_bot(bot)
