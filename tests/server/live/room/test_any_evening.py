"""Whatever happens in an evening, it has no dead end, and loses no seat, win or secret.

MARKETDAY_SEEDS=N plays N long evenings, in place of a few short ones. It also makes the two slow
checks, of dead ends and of every offer, after each step and not only after each sixth.
"""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from tests.support.evening import Evening
from tests.support.room import DAY, HOUR

LONG = int(os.environ.get("MARKETDAY_SEEDS", "0"))
NAMES = ["Anna", "Bo", "Cy", "Dea", "Eli", "ánna"]
any_of = st.sampled_from(range(24))
names, devices = st.sampled_from(NAMES), st.sampled_from(range(6))


class Evenings(RuleBasedStateMachine):
    def __init__(self, taken):
        super().__init__()
        self.taken = taken
        self.folder, self.steps = TemporaryDirectory(), []
        self.evening = Evening(Path(self.folder.name))

    def do(self, step, *arguments):
        self.steps.append((step, arguments))
        step(self.evening, *arguments)
        self.evening.check()
        if not LONG and len(self.steps) % 6:
            return
        # These checks change the evening, so each is made in a twin that has taken the same steps.
        for check in (Evening.check_every_offer, Evening.check_no_dead_end):
            with TemporaryDirectory() as folder, Evening(Path(folder)) as twin:
                for earlier, its_arguments in self.steps:
                    earlier(twin, *its_arguments)
                    twin.check()
                check(twin)

    def teardown(self):
        self.taken.update(self.evening.tried)
        with self.folder:
            self.evening.close()

    @initialize(people=st.integers(0, 4), moves=st.sampled_from([None, 0, 7, 8, 10, 99]))
    def begin(self, people, moves):
        """Most evenings begin with a family that is about to play, is playing or has played."""
        for device, name in enumerate(NAMES[:people]):
            self.do(Evening.arrive, name, device, "same", None)
        if moves is not None:
            self.do(Evening.press_on, 0)
            self.do(Evening.play, 0, moves)

    @rule(
        name=names,
        device=devices,
        claim=st.sampled_from(["same", "other"]),
        then=st.none() | any_of,
    )
    def arrive(self, name, device, claim, then):
        self.do(Evening.arrive, name, device, claim, then)

    @rule(taps=st.lists(st.tuples(any_of, any_of, any_of), min_size=1, max_size=4))
    def tap(self, taps):
        for tap in taps:
            self.do(Evening.tap, *tap)

    @rule(who=any_of)
    def press_on(self, who):
        self.do(Evening.press_on, who)

    @rule(who=any_of, moves=st.sampled_from([1, 2, 7, 99]))
    def play(self, who, moves):
        self.do(Evening.play, who, moves)

    @rule(
        step=st.sampled_from([Evening.lock_phone, Evening.leave, Evening.become_host]), who=any_of
    )
    def change(self, step, who):
        self.do(step, who)

    @rule(device=devices, comes_back=st.booleans())
    def lose_device(self, device, comes_back):
        self.do(Evening.lose_device, device)
        if comes_back:
            self.do(Evening.arrive, NAMES[device], device, "same", None)

    @rule(
        change=st.sampled_from([None, "address", "password"]), stay_away=st.sampled_from([0, 1, 9])
    )
    def restart(self, change, stay_away):
        self.do(Evening.restart_server, change, stay_away)

    @rule(seconds=st.sampled_from([60, HOUR, DAY, 40 * DAY]))
    def pass_time(self, seconds):
        self.do(Evening.pass_time, seconds)


@pytest.mark.timeout(0 if LONG else 120)
def test_any_evening_keeps_its_promises():
    size = {"max_examples": LONG or 12, "stateful_step_count": 25 if LONG else 10}
    taken, chosen = set(), settings(**size, suppress_health_check=[*HealthCheck])
    run_state_machine_as_test(lambda: Evenings(taken), settings=chosen)
    assert LONG or taken >= {"gather", "start", "play", "vouch", "rematch"}
