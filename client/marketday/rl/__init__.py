"""Any game as a Gymnasium or PettingZoo environment, and a bot that plays a trained policy."""

from importlib.util import find_spec

if find_spec("pettingzoo") is None:
    raise ModuleNotFoundError(
        'marketday.rl needs the rl extra: run pip install ".[rl]" in your clone of Market Day.',
        name="pettingzoo",
    )

from marketday.rl.encoding import PolicyBot, feature_names
from marketday.rl.environments import env, gym_env

__all__ = ["PolicyBot", "env", "feature_names", "gym_env"]
