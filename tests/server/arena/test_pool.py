import sys
from contextlib import closing

import pytest

from marketday_protocol.errors import MarketDayError
from marketday_protocol.model import HandedOver
from marketday_protocol.record import Turn, read_record
from marketday_server.arena.match import scheduled_games
from marketday_server.arena.play import MatchRunners
from marketday_server.engine.referee import Referee
from marketday_server.engine.verify import recorded_result
from tests.support.arena import forfeits, is_running, plan, play, write_bot

no_workers = pytest.mark.usefixtures("no_workers")


def replayed(report):
    record = read_record(report.record)
    referee = Referee(record.terms, record.proof)
    for item in record.log:
        if isinstance(item, Turn):
            referee.play(item)
    assert referee.record() == record
    assert record.result.totals == report.result.scores
    return record


def test_a_seed_gives_the_same_games_on_any_number_of_workers(tmp_path):
    careless = "return random.choice(list({repr(move): move for move in set(legal)}.values()))"
    bots = (write_bot(tmp_path / "careless.py", careless), "steady", "random")

    def totals(**settings):
        return [game.result.scores for game in play(*bots, game="petshop", games=3, **settings)]

    assert totals(workers=1) == totals(workers=2)


@no_workers
def test_a_deal_is_played_from_every_seat_and_the_next_deal_differs():
    games = [replayed(game) for game in play("steady", "random", records=True)]
    assert games[0].proof == games[1].proof != games[2].proof == games[3].proof
    assert games[0].terms.seats == games[1].terms.seats[::-1]
    assert (
        replayed(*play("steady", "random", games=1, seed=2, records=True)).proof != games[0].proof
    )


@pytest.mark.parametrize("define", ["def", "async def"])
@no_workers
def test_each_game_gets_a_new_bot_that_hears_each_event_once(tmp_path, define):
    diary = tmp_path / "diary"
    saw = f"""
        def __init__(self):
            self.events = []
        {define} saw(self, event):
            self.events.append(event)
            if event.tag.name == "game_over":
                with open({str(diary)!r}, "a") as file:
                    print(self.events, file=file)
    """
    move = "await asyncio.sleep(0)" if define == "async def" else "legal[:] = legal[-1:]"
    games = play(write_bot(tmp_path / "b.py", move, saw, define), "random", records=True)
    logs = [[item for item in replayed(game).log if not isinstance(item, Turn)] for game in games]
    assert diary.read_text().splitlines() == list(map(repr, logs))
    assert not forfeits(games)


@no_workers
def test_a_bot_that_misbehaves_forfeits_and_the_match_goes_on(tmp_path):
    faults = [
        ("1 / 0", "raised ZeroDivisionError", "1 / 0"),
        ("sys.exit(0)", "raised SystemExit", "sys.exit(0)"),
        ("raise KeyboardInterrupt", "raised KeyboardInterrupt", "in move"),
        ("input()", "raised EOFError", "input()"),
        ("return None", "returned None, but its legal moves were", ""),
        ("return type(legal[0])(999)", "returned Bid(amount=999)", ""),
        ("return sys.modules['marketday_protocol.model'].HandOver()", "returned HandOver", ""),
        ("pass", "raised IndexError", "in __init__"),
        ("pass", "raised Assertion", "in saw"),
    ]
    move = "\n".join(f"if Mine.game == {n}: {fault[0]}" for n, fault in enumerate(faults))
    more = """
        game = -1
        def __init__(self):
            Mine.game += 1
            if Mine.game == 7: [][0]
        def saw(self, event): assert (Mine.game, event.tag.name) != (8, 'game_over')
    """
    games = play(write_bot(tmp_path / "b.py", move, more), "random", games=len(faults))
    for game, (_, reason, place) in zip(games, faults, strict=True):
        [forfeit] = game.forfeits
        assert forfeit.reason.startswith(reason)
        assert place in forfeit.traceback
        assert "marketday_server" not in forfeit.traceback
        result = recorded_result(replayed(game))
        assert (result.winners, result.forfeited) == (game.result.winners, game.result.forfeited)
        assert [game.result.lineup[seat] for seat in game.result.winners] == [1]


def test_a_file_in_the_current_folder_hides_nothing_from_a_worker(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_bot(tmp_path / "random.py", "return random.choice(legal)")
    assert not forfeits(play("random.py", "random"))


@no_workers
def test_a_move_that_equals_a_legal_one_is_recorded_as_that_one(tmp_path):
    floats = "return type(legal[0])(float(legal[0].product)) if view.cheques else legal[0]"
    [game] = play(write_bot(tmp_path / "b.py", floats), "steady", games=1, records=True)
    replayed(game)
    assert not game.forfeits


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("while True: pass", "ran over the time limit of 0.5 s"),
        ("sum(range(10**15))", "ran over the time limit of 0.5 s"),
        ("os._exit(7)", "ended its process (exit code 7)"),
        pytest.param(
            "ctypes.string_at(0)",
            "ended its process (Segmentation fault",
            marks=pytest.mark.skipif(sys.platform == "win32", reason="Windows raises instead"),
        ),
    ],
)
@no_workers
def test_a_bot_that_hangs_or_ends_its_process_forfeits_that_game_only(tmp_path, fault, reason):
    move = f"if view.round == 3 and view.seat == 0:\n    {fault}"
    bot = write_bot(tmp_path / "Søren" / "b.py", move)
    games = play(bot, "steady", games=2, time_limit=0.5 if "limit" in reason else 60)
    [game] = [game for game in games if game.result.lineup[0] == 0]
    [forfeit] = game.forfeits
    assert forfeit.reason.startswith(reason)
    assert fault in forfeit.traceback or fault == "os._exit(7)"
    log = replayed(game).log
    before = log[: log.index(HandedOver(0))]
    assert (
        sum(isinstance(item, Turn) and item.move.prompted for item in before) == forfeit.moves > 0
    )
    after = [turn for turn in log[len(before) :] if isinstance(turn, Turn) and turn.seat == 0]
    assert {turn.by for turn in after} == {"stand_in"}
    assert log[forfeit.line - 2] is after[0]
    assert sum(len(game.forfeits) for game in games) == 1
    assert (len(games), game.result.winners) == (2, (1,))


def test_two_bots_can_forfeit_one_game(tmp_path):
    first = write_bot(tmp_path / "a.py", "1 / 0")
    second = write_bot(tmp_path / "b.py", "if view.round == 2: os._exit(1)")
    [game] = play(first, second, "random", games=1)
    replayed(game)
    assert [game.result.lineup[forfeit.seat] for forfeit in game.forfeits] == [0, 1]
    assert game.result.winners == (game.result.lineup.index(2),)


@no_workers
def test_a_late_answer_and_an_endless_await_both_forfeit(tmp_path):
    late = write_bot(tmp_path / "a.py", "time.sleep(0.11)")
    waiting = write_bot(tmp_path / "b.py", "await asyncio.Event().wait()", define="async def")
    found = forfeits(play(late, waiting, games=1, time_limit=0.1))
    assert found[0].reason == found[1].reason == "ran over the time limit of 0.1 s for a move"


@pytest.mark.parametrize(
    ("text", "message"),
    [("1 / 0", "line 1 of b.py: ZeroDivision"), ("import os; os._exit(3)", "b.py .*exit code 3")],
)
def test_a_bot_that_cannot_be_loaded_stops_the_match(tmp_path, text, message):
    (tmp_path / "b.py").write_text(text)
    with pytest.raises(MarketDayError, match=message):
        play("random", tmp_path / "b.py")


@no_workers
def test_a_bot_that_keeps_running_out_of_time_is_asked_no_more(tmp_path):
    bot = write_bot(
        tmp_path / "b.py", f"open({str(tmp_path / 'asked')!r}, 'a').write('x'); time.sleep(0.06)"
    )
    games = play(bot, "random", games=8, time_limit=0.05)
    assert [game.forfeits[0].dropped for game in games] == [False] * 3 + [True] * 5
    assert (tmp_path / "asked").read_text() == "xxx"


@no_workers
def test_one_bots_patches_change_nothing_for_another(tmp_path):
    careless = write_bot(tmp_path / "a.py", "return random.choice(legal)")
    patch = "random.choice = random.Random.choice = None; random.seed(1); Bot.saw = None"
    rivals = [write_bot(tmp_path / "b.py"), write_bot(tmp_path / "c.py", patch)]
    calm, patched = ([game.result for game in play(careless, b, "random")] for b in rivals)
    assert calm == patched


@no_workers
def test_a_note_goes_into_the_record_with_its_move(tmp_path):
    move = "if view.round == 2: self.note('of'); self.note(len(legal) * 'æ\\n')"
    [game] = play(write_bot(tmp_path / "b.py", move), "random", games=1, records=True)
    noted = [turn for turn in replayed(game).turns() if turn.note]
    assert {(game.bot_in(turn.seat), turn.note[:6]) for turn in noted} == {(0, "of æ æ")}
    assert len(noted) < game.asked[noted[0].seat]


def test_a_large_class_plays_the_same_games_in_fewer_processes(tmp_path, monkeypatch):
    plain = "self.note(os.getpid()); return random.choice(legal)"
    learner = "Mine.moves += 1; return legal[Mine.moves % len(legal)]"
    files = [write_bot(tmp_path / f"{name}.py", plain) for name in "abc"]
    files.append(write_bot(tmp_path / "learner.py", learner, "moves = 0"))

    def results_and_most_processes():
        match = plan(*files, seats=2, games=12, records=True)
        results, processes, most = [], set(), 0
        with closing(MatchRunners(match)) as runners:
            runners.load()
            for game in map(runners.play, scheduled_games(match)):
                results.append(game.result)
                processes |= {int(turn.note) for turn in replayed(game).turns() if turn.note}
                most = max(most, sum(map(is_running, processes)))
        return results, most

    results, most = results_and_most_processes()
    monkeypatch.setattr("marketday_server.arena.play.MOST_KEPT_PROCESSES", 2)
    assert (most, results_and_most_processes()) == (3, (results, 2))
