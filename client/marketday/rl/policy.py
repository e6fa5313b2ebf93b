"""A trained policy as a bot."""

from marketday.rl.encoding import Observation, encoding
from marketday_protocol.bot import Bot
from marketday_protocol.model import Event, Move, View


class PolicyBot(Bot):
    """Write `act`, and it is shown at any table just what it was shown in training."""

    __events: tuple[Event, ...] = ()  # Set here, so that a subclass need not call our __init__.

    def act(self, observation: Observation) -> object:
        """Return an action at which `observation["action_mask"]` is 1."""
        raise NotImplementedError(f"{type(self).__name__} needs a method act(self, observation).")

    def saw(self, event: Event) -> None:
        self.__events += (event,)

    def move(self, view: View, legal: list[Move]) -> Move:
        code = encoding(view.pack)
        return code.move(self.act(code.observe(view, self.__events, legal)), legal)
