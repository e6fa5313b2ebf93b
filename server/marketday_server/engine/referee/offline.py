"""Dealing a game away from any table, for the arena, the simulator and pack checks."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from marketday_protocol.deal import Proof, Terms, commit
from marketday_protocol.model import Pack, Scalar
from marketday_protocol.options import house_rules, settle_options
from marketday_server.engine.packs import check_house_rules, check_pack, default_pack, load_pack
from marketday_server.engine.referee import Referee
from marketday_server.engine.rules import rules_of

TABLE = "ARENA"


def checked_pack(
    game: str, seats: int, options: Mapping[str, Scalar], pack: Pack | Path | None
) -> Pack:
    """Return the pack, or the default, if it suits this table. Raises MarketDayError."""
    rules = rules_of(game)
    settled = house_rules(settle_options(rules.spec, seats, options))
    pack = load_pack(pack) if isinstance(pack, Path) else pack or default_pack(rules.spec.name)
    pack = rules.spec.fitted(pack)
    check_pack(rules, pack)
    check_house_rules(rules, pack, settled)
    return pack


def deal_offline(
    game: str,
    names: Sequence[str],
    secret: str,
    options: Mapping[str, Scalar] | None = None,
    pack: Pack | None = None,
    *,
    game_id: str = "offline",
    started: str = "1970-01-01T00:00:00Z",
) -> Referee:
    """Start a game among bots. The same `secret` gives the same deal. Raises Refusal."""
    rules = rules_of(game)
    nobody = (None,) * len(names)
    terms = Terms(
        game=rules.spec.name,
        rules=rules.version,
        id=game_id,
        table=TABLE,
        started=started,
        seats=tuple(names),
        people=(),
        options=house_rules(settle_options(rules.spec, len(names), options or {})),
        commitment=commit(secret),
        commitments=nobody,
        pack=pack or default_pack(rules.spec.name),
    )
    return Referee(terms, Proof(secret, nobody))
