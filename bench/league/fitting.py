"""Fits the networks by which `expert` bids at the Auction, in rounds as PSRO does.

In each round the policy is improved by proximal policy optimisation (PPO) against itself and the
league. Then CMA-ES finds the bidding rule that best replies to it, and that rule joins the league.
"""

import json
from itertools import pairwise

import numpy as np
from families import BIDDING, bid_by_rule, settings
from play import heading, row
from simulation import FLOAT, Tables, best_rule, choose, leads, odd_pack, softmax

from marketday_server.engine.packs import default_pack
from marketday_server.games.auction.analysis.bidding import NETWORKS, horizon
from marketday_server.games.auction.analysis.position import features, options

WIDTHS = {2: 48, 3: 32, 4: 40, 5: 24, 6: 24}
"""By seats, the width of both hidden layers."""
SCHEDULES = {2: (8, 200), 3: (2, 140), 4: (8, 150), 5: (2, 90), 6: (2, 80)}
"""By seats, the number of rounds, and of updates in each."""
TABLES, TURNS, BATCH = 2048, 32, 1024
"""An update learns from so many turns at each table, in batches."""
ODD_PACKS, MUST_LEAD, WITH_RULES = 0.2, 0.15, 0.35
"""The shares of tables with an odd pack, with `raise_over=highest`, and with the league's rules."""
TIMID = 0.4
"""The share of random rules that hardly raise, as many beginners do."""
BLUNDERS = 0.004
"""The share of bids that are made at random, so that the critic knows what a blunder costs."""
TRACE, CLIP = 0.9, 0.2
"""The lambda of generalised advantage estimation, and the epsilon of PPO."""
LEARNING_RATE, ENTROPY = (2e-3, 1e-4), (0.08, 0.01)
"""Each falls geometrically, from the first update to the last."""


class Network:
    """A perceptron with two hidden layers of rectified units, which learns by Adam."""

    def __init__(self, sizes, rng):
        self.layers = [
            (rng.normal(0, fan_in**-0.5, (fan_in, size)).astype(FLOAT), np.zeros(size, FLOAT))
            for fan_in, size in pairwise(sizes)
        ]
        self.layers[-1][0][:] *= 0.1
        self._moments = [[np.zeros((2, *p.shape), FLOAT) for p in each] for each in self.layers]

    def __call__(self, inputs):
        self._inputs = [inputs]
        for weights, biases in self.layers[:-1]:
            sums = self._inputs[-1] @ weights
            sums += biases
            self._inputs.append(np.maximum(sums, 0, out=sums))
        return self._inputs[-1] @ self.layers[-1][0] + self.layers[-1][1]

    def descend(self, gradient, rate):
        """Take one step, given the loss's gradient by the outputs of the last call."""
        for layer, moments, inputs in zip(
            self.layers[::-1], self._moments[::-1], self._inputs[::-1], strict=True
        ):
            slopes = inputs.T @ gradient, np.ones(len(gradient), FLOAT) @ gradient
            if layer is not self.layers[0]:
                gradient = gradient @ layer[0].T
                gradient *= inputs > 0
            for values, (mean, square), slope in zip(layer, moments, slopes, strict=True):
                mean += 0.1 * (slope - mean)
                square += 0.01 * (slope**2 - square)
                values -= rate * mean / (np.sqrt(square) + 1e-6)

    def stored(self, inputs):
        """Return each layer's units as a bias and then weights, in thousandths."""
        (first, biases), *rest = self.layers
        return [
            np.rint(1000 * np.vstack([bias, weights]).T).astype(int).tolist()
            for weights, bias in [(first[:inputs], biases), *rest]
        ]


class Learner:
    """An actor, which gives each option's chance, and a critic, which gives each seat's gains.

    The critic is also told which seats follow which rule. Those inputs are zero in self-play, and
    are not stored, so the stored critic values a position between experts.
    """

    def __init__(self, seats, rng):
        usual = default_pack("auction")
        packs = [odd_pack(rng) if rng.random() < ODD_PACKS else usual for _ in range(TABLES)]
        self.tables, self.rng = Tables(seats, packs, rng.random(TABLES) < MUST_LEAD, rng), rng
        at, hidden = self.tables.position(), [WIDTHS[seats]] * 2
        self.inputs, self.league = len(features(at)), []
        self.actor = Network([self.inputs, *hidden, len(options(at))], rng)
        self.critic = Network([self.inputs + seats + len(BIDDING), *hidden, seats], rng)
        self.rules, self.by_rule = np.zeros((len(BIDDING), TABLES)), np.zeros((seats, TABLES), bool)

    def update(self, progress):
        rate, entropy = (a * (b / a) ** progress for a, b in (LEARNING_RATE, ENTROPY))
        inputs, legal, choice, chance, own, sound, horizons, values, gains = self._experience()
        advantages = gains[:, 0] / np.sqrt(np.mean(gains[own, 0] ** 2))
        targets = (values + gains) / horizons[:, None]
        for rows in self.rng.permutation(len(own)).reshape(-1, BATCH):
            errors = self.critic(inputs[rows]) - targets[rows]
            self.critic.descend(np.clip(errors, -1, 1) * sound[rows, None], rate)
            rows = rows[own[rows]]
            chances = softmax(self.actor(inputs[rows, : self.inputs]), legal[rows])
            chosen = choice[rows, None] == np.arange(chances.shape[1])
            ratio, advantage = chances[chosen] / chance[rows], advantages[rows].clip(-4, 4)
            pull = advantage * ratio * ((ratio - 1) * np.sign(advantage) < CLIP)
            logs = np.log(chances + 1e-12)
            spread = chances * ((chances * logs).sum(axis=1, keepdims=True) - logs)
            self.actor.descend((chances - chosen) * pull[:, None] - entropy * spread, rate)

    def _experience(self):
        """Play on, and return each turn with its generalised advantage for every seat."""
        tables, turns, steps = self.tables, [], []
        for _ in range(TURNS + 1):
            at, order = tables.position(), tables.clockwise()
            inputs, legal, choice, chance, amounts = choose(self.actor, at, self.rng)
            ruled = self.by_rule[order]
            told = np.vstack([ruled, (4 * self.rules - 2) * ruled.any(axis=0)], dtype=FLOAT)
            inputs, values = np.hstack([inputs, told.T]), np.zeros_like(tables.bids)
            values[order] = self.critic(inputs).T * horizon(at)
            if len(steps) == TURNS:
                break
            amounts = np.where(ruled[0], bid_by_rule(settings(BIDDING, self.rules), at), amounts)
            room = at.money[0] - at.ranked[0]
            sound = (self.rng.random(TABLES) > BLUNDERS) | (room < 1)
            wild = np.minimum(room, np.ceil(1.3 * room * (1 - self.rng.random(TABLES)) ** 3))
            own = sound & ~ruled[0] & (legal.sum(axis=1) > 1)
            turns.append([inputs, legal, choice, chance, own, sound, horizon(at), values[order].T])
            gains, ended = tables.play(np.where(sound, amounts, at.ranked[0] + wild))
            steps.append((order, values, gains, ended, sound))
            self._seat_rules(np.flatnonzero(ended))
        later, advantage = values, 0
        for turn, (order, values, gains, ended, sound) in zip(
            turns[::-1], steps[::-1], strict=True
        ):
            advantage = sound * (gains + ~ended * (later + TRACE * advantage) - values)
            later = values
            turn.append(advantage[order].T)
        return [np.concatenate(each) for each in zip(*turns, strict=True)]

    def _seat_rules(self, tables):
        """At some tables, give one seat or all but one to a past best reply or a random rule."""
        rng, count, seats = self.rng, len(tables), self.tables.seats
        rules = rng.random((count, len(BIDDING)))
        rules[:, list(BIDDING).index("share")] *= rng.random(count) > TIMID
        if self.league:
            replies = rng.choice(self.league, count) + rng.normal(0, 0.05, rules.shape)
            rules = np.where(rng.random((count, 1)) < 0.4, replies.clip(0, 1), rules)
        one = np.arange(seats)[:, None] == rng.integers(seats, size=count)
        self.rules[:, tables] = rules.T
        self.by_rule[:, tables] = (one ^ (rng.random(count) < 0.7)) & (
            rng.random(count) < WITH_RULES
        )


def fit(seats, rng):
    learner, (rounds, each) = Learner(seats, rng), SCHEDULES[seats]
    for number in range(rounds):
        for update in range(number * each, (number + 1) * each):
            learner.update(update / (rounds * each))
        learner.league.append(best_rule(learner.actor, seats, rng))
        [lead] = leads(learner.actor, seats, learner.league[-1:], 1600, rng)
        row(seats, number + 1, f"{lead:+.1f}")
    return learner


def report(seed, seats=tuple(SCHEDULES)):
    """Fit the networks for each size of table, and store them in the product."""
    heading("Seats", "Round", "The best reply's lead")
    for size in seats:
        learner = fit(size, np.random.default_rng([size, *seed.encode()]))
        stored = json.loads(NETWORKS.read_text("utf-8"))
        stored[str(size)] = [n.stored(learner.inputs) for n in (learner.actor, learner.critic)]
        NETWORKS.write_text(json.dumps(stored, separators=(",", ":")) + "\n", "utf-8")
