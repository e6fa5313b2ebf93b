"""A linear policy for the Auction, trained with REINFORCE, and the bot that plays it.

python examples/policy.py 2000
marketday arena auction examples/policy.py random random random

It needs the rl extra. Until it has been trained, the bot plays at random.
"""

import sys
from pathlib import Path

import numpy as np

from marketday.rl import PolicyBot, env

WEIGHTS = Path(__file__).with_name("policy.npy")
LEARNING_RATE = 0.02


def chances(weights, observation):
    scores = np.where(observation["action_mask"], weights @ observation["observation"], -np.inf)
    odds = np.exp(scores - scores.max())
    return odds / odds.sum()


def untrained():
    table = env("auction")
    spaces = table.observation_space("player_0")
    return np.zeros(spaces["action_mask"].shape + spaces["observation"].shape)


def train(games):
    table = env("auction", opponents=["random"] * 3)
    weights, rng, usual = untrained(), np.random.default_rng(0), 150.0
    for game in range(games):
        table.reset(seed=game)
        gradient = np.zeros_like(weights)
        observation, _, over, _, info = table.last()
        while not over:
            policy = chances(weights, observation)
            action = rng.choice(len(policy), p=policy)
            gradient -= np.outer(policy, observation["observation"])
            gradient[action] += observation["observation"]
            table.step(action)
            observation, _, over, _, info = table.last()
        # The final total says more about a game than the reward for winning it does.
        weights += LEARNING_RATE * (info["total"] - usual) / usual * gradient
        usual += 0.02 * (info["total"] - usual)
    return weights


class Trained(PolicyBot):
    weights = np.load(WEIGHTS) if WEIGHTS.exists() else untrained()

    def act(self, observation):
        policy = chances(self.weights, observation)
        return self.rng.choices(range(len(policy)), policy)[0]


if __name__ == "__main__":
    np.save(WEIGHTS, train(int(sys.argv[1]) if sys.argv[1:] else 2000))
    print(f"Saved {WEIGHTS}")
