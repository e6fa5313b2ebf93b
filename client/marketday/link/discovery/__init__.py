"""Finding servers with no address typed: those on the LAN, and this machine's own."""

from collections.abc import AsyncGenerator

from attrs import evolve

from marketday.language import _, one_of
from marketday.link.address import Address
from marketday.link.discovery.browser import Host, ServerBrowser
from marketday_protocol.errors import MarketDayError
from marketday_protocol.lan import discovery_is_off
from marketday_protocol.text import fold, quoted

__all__ = ["Host", "find_address", "find_hosts", "urls_of", "watch_hosts"]

_ANSWER_TIME = 1.5
"""Within this many seconds, every server has been asked twice and has answered."""
_SEARCH_TIMEOUT = 4.0


async def find_hosts(seconds: float = _ANSWER_TIME) -> list[Host]:
    """Return the servers that answer within `seconds`. This machine's own is first."""
    async with ServerBrowser() as search:
        await search.wait(seconds)
        return search.hosts


async def watch_hosts() -> AsyncGenerator[list[Host], None]:
    """Yield the servers and their tables, and then again whenever they change.

    The first list comes when a server is found, or is empty if none has been in a moment.
    """
    async with ServerBrowser() as search:
        await search.wait(_ANSWER_TIME, until=bool)
        while True:
            yield (shown := search.hosts)
            while search.hosts == shown:
                await search.next_change()


async def urls_of(server_id: str) -> list[str]:
    """Return the URLs at which the server with this id answers, if it is found in a moment."""
    async with ServerBrowser(only=server_id) as search:
        await search.wait(_SEARCH_TIMEOUT, until=bool)
        return [host.address.url for host in search.hosts]


async def find_address(password: str, table: str | None = None) -> Address:
    """Find the only server, or the one that has a table's or a tournament's code.

    Raises MarketDayError.
    """

    def having_table(hosts: list[Host]) -> list[Host]:
        code = fold(table or "")
        return [host for host in hosts if code in map(fold, _codes(host))]

    async with ServerBrowser() as search:
        await search.wait(_ANSWER_TIME, until=having_table)
        await search.wait(_SEARCH_TIMEOUT - _ANSWER_TIME, until=bool)
        hosts = search.hosts
    if not hosts:
        raise MarketDayError(_none_found())
    if table and len(hosts) > 1:
        # A locked server hides its tables, and the password is not for trying on all of them.
        likely = having_table(hosts) or [host for host in hosts if host.locked]
        if not likely:
            text = _(
                "No server lists the table {table}: "
                "check the code, or add the address of {servers}."
            )
            raise MarketDayError(text.format(table=quoted(table), servers=_named(hosts)))
        hosts = likely
    if len(hosts) > 1:
        text = _("Several servers answer, so add the address of one: {servers}.")
        raise MarketDayError(text.format(servers=_named(hosts)))
    return evolve(hosts[0].address, password=password)


def _codes(host: Host) -> list[str]:
    return [each.table for each in host.tables] + [each.tournament for each in host.tournaments]


def _named(hosts: list[Host]) -> str:
    return one_of(f"{host.address} ({host.name})" for host in hosts)


def _none_found() -> str:
    where = (
        _("here, and MARKETDAY_DISCOVERY is off") if discovery_is_off() else _("on this network")
    )
    return _(
        "No server was found {where}: add the address that the host's screen shows, "
        "as in `marketday join 192.168.1.20`, or start one with `marketday serve`."
    ).format(where=where)
