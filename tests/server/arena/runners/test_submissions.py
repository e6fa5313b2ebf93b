from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pytest

from marketday_server.arena.runners import specs
from marketday_server.arena.runners.specs import as_argument
from marketday_server.arena.runners.submissions import Skipped, one_bot, submissions_in

BOT = "class Mine(marketday.Bot):\n    def move(self, view, legal): ..."


def zipped(files):
    data = BytesIO()
    with ZipFile(data, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


@pytest.fixture
def hand_in(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def hand_in(files, folder="class", **settings):
        for name, content in files.items():
            path = Path("class", name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(submissions_in(Path(folder), **settings).values())

    return hand_in


@pytest.mark.parametrize(
    ("files", "plays"),
    [
        ({"ana.py": BOT}, "ana.py"),
        ({"ana/a/b/Bot.PY": "", "ana/notes.txt": ""}, "Bot.PY"),
        ({"ana/bot.py": "", "ana/old.py": BOT}, "bot.py"),
        ({"ana/mine.py": BOT.encode("utf-16"), "ana/train.py": "import mine"}, "mine.py"),
        ({"ana/base.py": "class Base(Bot): ...", "ana/x.py": "class X(Base): ..."}, "x.py"),
        ({"ana/x.py": BOT, "ana/env/pyvenv.cfg": "", "ana/env/lib/bot.py": ""}, "x.py"),
        ({"ana/x.py": BOT, "ana/data/model.zip": "not a zip"}, "x.py"),
        ({"ana.ZIP": zipped({"a/x.py": BOT, "__MACOSX/a/._x.py": ""})}, "x.py"),
        ({"ana.zip": zipped({"a\\": "", "a\\bot.py": ""})}, "bot.py"),
        ({"ana/upload.zip": zipped({"x.py": BOT}), "ana/report.pdf": ""}, "x.py"),
    ],
)
def test_the_one_bot_in_a_submission_is_found_and_can_be_named_again(hand_in, files, plays):
    [found] = hand_in(files | {"Thumbs.db": "", ".DS_Store": ""})
    assert (found.name, found.path.name) == ("ana", plays)
    assert one_bot(as_argument(found)) == found


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"ana/.DS_Store": ""}, "it is empty"),
        ({"ana.zip": zipped({})}, "it is empty"),
        ({"ana.zip": "cut off"}, "Cannot unpack"),
        ({"ana.docx": ""}, "is no bot"),
        ({"ana.js": ""}, "run.txt that holds one, such as: node ana.js"),
        ({"ana/bot.py.txt": BOT}, "only bot.py.txt"),
        ({"ana/a.py": BOT, "ana/b.py": BOT}, "holds 2 bots"),
        ({"ana/a.py": BOT, "ana/b.py": "class Variant(Mine): ..."}, "holds 2 bots"),
        ({"ana.zip": zipped({"a/bot.py": "", "b/bot.py": ""})}, str(Path("ana.zip/b/bot.py"))),
    ],
)
def test_a_submission_without_one_bot_says_why(hand_in, files, reason):
    [found] = hand_in(files)
    assert (type(found), found.name) == (Skipped, "ana")
    assert reason in found.error


def test_a_zip_that_would_fill_the_disk_is_not_unpacked(hand_in, monkeypatch):
    monkeypatch.setattr(specs, "MAX_BYTES", 10)
    [found] = hand_in({"ana.zip": zipped({"bot.py": BOT})})
    assert "it is over" in found.error


def test_a_whole_class_may_be_a_zip_of_zips(hand_in):
    files = {"7b/ana.py": BOT, "7b/ana.pdf": "", "7b/bo.zip": zipped({"bot.py": ""})}
    found = hand_in({"all.zip": zipped(files)}, "class/all.zip")
    assert [each.name for each in found] == ["ana.pdf", "ana", "bo"]


def test_one_pupils_folder_is_one_submission_and_a_class_with_a_bot_py_is_not(hand_in):
    files = {"bo/bot.py": "", "bo/w.json": "", "cy/x.py": BOT, "cy/w.json": "", "bot.py": ""}
    assert [each.name for each in hand_in(files)] == ["bo", "bot", "cy"]
    assert [each.name for each in hand_in({}, "class/bo")] == ["bo"]
    assert [each.name for each in hand_in({}, "class/cy", one_of_several=True)] == ["cy"]
