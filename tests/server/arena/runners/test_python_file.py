import subprocess
import sys
from contextlib import closing

import pytest

from marketday_protocol.bot_runner import BotFailure
from marketday_protocol.errors import MarketDayError
from marketday_server.arena.runners import runner
from marketday_server.arena.runners.submissions import one_bot
from tests.support.playing import deal

HEAD = "from marketday import Bot\n"


def bot(name, note="''", base="Bot"):
    """A bot that notes the value of an expression."""
    move = f"    def move(self, view, legal):\n        self.note({note})\n        return legal[0]\n"
    return f"class {name}({base}):\n{move}"


def test_files_of_one_name_unpickle_their_own_classes(write, ask):
    for folder in ("old", "new"):
        write(f"{folder}/model.py", "import lore.deep\nclass Model:\n    name = lore.deep.NAME")
        write(f"{folder}/lore/deep.py", f"NAME = {folder!r}")
        save = "import model, shelve\nwith shelve.open('kept') as s: s['m'] = model.Model()"
        subprocess.run([sys.executable, "-S", "-c", save], cwd=folder, check=True)
        note = "shelve.open('kept')['m'].name"
        write(f"{folder}/bot.py", HEAD + "import shelve\n" + bot("B", note))
    assert [ask(f"{folder}/bot.py").note for folder in ("old", "new")] == ["old", "new"]


def test_an_object_that_the_file_pickled_as_a_script_loads(write, ask):
    model = "import pickle\nclass Model:\n    name = 'mine'\n"
    write("b.py", HEAD + model + bot("B", r"pickle.loads(b'c__main__\nModel\n)R.').name"))
    assert ask("b.py").note == "mine"


@pytest.mark.parametrize("method", ["spawn", "forkserver"][: 1 if sys.platform == "win32" else 2])
def test_a_bot_may_use_a_process_pool(write, ask, method):
    write("helper.py", "SEVEN = 7")
    pool = "import multiprocessing, helper\ndef times(n): return n * helper.SEVEN\n"
    note = f"multiprocessing.get_context({method!r}).Pool(1).apply(times, [6])"
    write("my bot v1.2.py", HEAD + pool + bot("B", note))
    assert ask("my bot v1.2.py").note == "42"


def test_a_file_hides_no_module_and_may_import_relatively(write, ask):
    write("helper.py", "from .lore import NAME")
    write("lore.py", "NAME = 'x'")
    write("fractions.py", "1 / 0")
    imports = "import fractions, random\nfrom . import helper\n"
    write("random.PY", HEAD + imports + bot("B", "random.choice(helper.NAME)"))
    assert ask("random.PY").note == "x"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_is_read_as_its_editor_saved_it(write, ask, encoding):
    write("mine.py", HEAD + bot("Mine", "'Søren'"), encoding)
    assert ask("mine.py").note == "Søren"


def test_imported_bots_bases_and_aliases_do_not_count(write, ask):
    write("other.py", HEAD + bot("Other", "'other'"))
    base = "from other import Other\nclass Base(Bot): pass\n"
    write("mine.py", HEAD + base + bot("Mine", "'mine'", "Base") + "Alias = Mine")
    assert (ask("mine.py").note, ask("mine.py:Other").note) == ("mine", "other")


@pytest.mark.parametrize(
    ("spec", "text", "message"),
    [
        ("b.py", HEAD, "b.py holds no bot"),
        ("b.py", HEAD + bot("A") + bot("B"), "several bots, A and B: name one, as in b.py:A"),
        ("b.py:C", HEAD + bot("A"), 'no class "C": choose A'),
        ("b.py:C", "class C: pass", "not a subclass of marketday.Bot"),
        ("b.py", HEAD + "class A(Bot): pass", "Give A in b.py a method move"),
        ("b.py", "\n\ndef (", "line 3 of b.py: SyntaxError"),
        ("b.py", "\nimport nowhere", "line 2 of b.py: ModuleNotFoundError: .*'nowhere'"),
        ("b.py", "import broken", "line 2 of broken.py: ZeroDivisionError"),
        ("b.py", "raise SystemExit(3)", "line 1 of b.py: SystemExit: 3"),
    ],
)
def test_a_bot_that_cannot_be_loaded_names_the_cause(write, ask, spec, text, message):
    write("b.py", text)
    write("broken.py", "\n1 / 0")
    with pytest.raises(MarketDayError, match=message):
        ask(spec)


def test_the_time_limit_covers_the_import(write, ask, monkeypatch):
    monkeypatch.setattr(runner, "LEAST_TIME_TO_START", 0)
    write("b.py", "import time; time.sleep(999)")
    with pytest.raises(MarketDayError, match=r"b\.py failed to import: .* time limit of 0\.2 s"):
        ask("b.py", time_limit=0.2)


def test_without_signals_a_bot_that_hangs_is_still_located(write, ask, monkeypatch):
    monkeypatch.delattr("signal.SIGUSR1", raising=False)
    windows = "import faulthandler, time\nvars(faulthandler).pop('register', None)\n"
    write("b.py", HEAD + windows + bot("B", "time.sleep(999)"))
    with pytest.raises(BotFailure, match=r"(?s)time limit.*time\.sleep\(999\)"):
        ask("b.py", time_limit=0.2)


def test_an_exception_that_faulthandler_logs_and_a_library_handles_is_no_crash(write, ask):
    """Windows logs such an exception to the file that faulthandler was given."""
    windows = """
import faulthandler, gc, io
[pipe] = [o for o in gc.get_objects() if isinstance(o, io.BufferedWriter) and o.fileno() > 2]
def handled():
    pipe.write(b"Windows fatal exception: code 0x8001010d\\n\\n")
    faulthandler.dump_traceback(pipe)
    pipe.write(b"  File ")  # Another thread's stack, cut off in mid-line.
    return "fine"
handled()
"""
    write("b.py", HEAD + windows + bot("B", "handled()"))
    assert ask("b.py").note == "fine"


def test_only_a_submission_runs_in_its_own_folder(write, ask):
    for file in ("class/ana.py", "class/bo/bot.py"):
        write(file, HEAD + bot("B", "open('here').read()"))
    for folder in (".", "class", "class/bo"):
        write(f"{folder}/here", folder)
    bots = ("class/ana.py", "class/ana", "class/bo", "class/bo/bot.py")
    assert [ask(bot).note for bot in bots] == [".", "class", "class/bo", "class/bo"]


PLAIN = """
import dataclasses, math, helper
from random import choice
from marketday.auction import *
@dataclasses.dataclass
class Plan:
    reach: int = 2
    @property
    def far(self): return self.reach > 2
    @staticmethod
    def pick(items): return choice(items)
PLAN = Plan()
"""


@pytest.mark.parametrize(
    ("top", "move", "stateless"),
    [
        pytest.param(PLAIN, "vars(self).update(a=PLAN.pick([1, *helper.SEEN]))", True, id="plain"),
        ("import helper", "helper.SEEN.append(1)", False),
        ("", "setattr(Bot, 'games', 1)", False),
        ("def see(seen=[]): seen.append(1)", "see()", False),
        ("see = (lambda seen: lambda: seen.append(1))([])", "see()", False),
        ("import functools\n@functools.cache\ndef seen(): return []", "seen().append(1)", False),
        ("import random\nmine = random.Random(1)", "mine.random()", False),
        ("log = open('log', 'w')", "''", False),
        ("import threading\nthreading.Timer(999, print).start()", "''", False),
        ("import platformdirs", "''", False),
        ("TABLE = list(range(10**6))", "''", False),
    ],
)
def test_a_process_is_ended_early_only_if_its_bot_forgets_nothing(write, top, move, stateless):
    write("helper.py", "SEEN = []")
    write("b.py", f"{HEAD}{top}\n{bot('B', move)}")
    referee = deal("auction", first=0)
    with closing(runner.open_runner(one_bot("b.py"))) as file:
        file.new_game("auction", "seed")
        file.decide(list(referee.events()), referee.view(0), referee.prompt(0))
        assert file.close_if_stateless() == stateless
