"""Both games as PettingZoo environments, and a bot that plays a policy trained in one."""

from importlib.util import find_spec

if find_spec("pettingzoo") is None:
    raise ModuleNotFoundError(
        'marketday.rl needs the rl extra: run pip install ".[rl]" in your clone of Market Day.',
        name="pettingzoo",
    )

from marketday.rl.environment import env
from marketday.rl.policy import PolicyBot

__all__ = ["PolicyBot", "env"]
