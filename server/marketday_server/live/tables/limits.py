"""A server's limits. Each limit is far above real use."""

from collections import Counter
from collections.abc import Hashable, Iterable

from attrs import fields_dict, frozen

from marketday_protocol.errors import Code, MarketDayError, Refusal
from marketday_protocol.text import listed, quoted


@frozen
class Limits:
    connections: int = 20_000
    connections_per_address: int = 5_000
    tables: int = 5_000
    tables_per_address: int = 2_000
    people: int = 10_000
    editions: int = 200
    tournaments: int = 100
    tournaments_per_address: int = 20
    spectators: int = 500
    """The spectators at one table."""
    messages: int = 100
    """The messages a second on one connection. Moves that answer a prompt do not count."""
    frame: int = 512 * 2**10
    """The bytes in a message from a client."""
    backlog: int = 2**20
    """The bytes that may wait for a slow reader before it is dropped."""
    hello: float = 10
    """The seconds from connecting to saying hello."""
    reveal: float = 5
    """The seconds to reveal one's random value before the deal goes on without it."""
    abandoned: float = 15 * 60
    """The seconds for which a table with nobody connected stays in memory."""


class AddressQuota:
    """Limits how many connections, tables or tournaments one IP address has at a time."""

    def __init__(self, what: str, limit: int) -> None:
        self._what, self._limit = what, limit
        self._used: Counter[str] = Counter()
        self._addresses: dict[Hashable, str] = {}

    def __len__(self) -> int:
        return len(self._addresses)

    def take(self, thing: Hashable, address: str) -> None:
        """Count a thing against an address. Raises Refusal."""
        if self._used[address] >= self._limit:
            raise past_limit(self._limit, f"{self._what} from one address")
        self._used[address] += 1
        self._addresses[thing] = address

    def release(self, thing: Hashable) -> None:
        """Stop counting a thing, if it was counted."""
        if (address := self._addresses.pop(thing, None)) is not None:
            self._used[address] -= 1
            if not self._used[address]:
                del self._used[address]


def parse_limits(pairs: Iterable[str]) -> Limits:
    """Read NAME=NUMBER pairs. Raises MarketDayError."""
    values = {}
    for pair in pairs:
        name, _, number = (part.strip().lower() for part in pair.partition("="))
        if name not in fields_dict(Limits):
            choices = listed(fields_dict(Limits))
            raise MarketDayError(f"There is no limit {quoted(name)}: choose {choices}.")
        if not (number.isdecimal() and len(number) < 10 and int(number)):
            raise MarketDayError(f"Give the limit a whole number from 1 up, as in {name}=100.")
        values[name] = int(number)
    return Limits(**values)


def past_limit(limit: float, what: str) -> Refusal:
    return Refusal(Code.LIMIT, f"That is past the limit of {limit:,g} {what}.")
