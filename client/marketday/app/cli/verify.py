"""`marketday verify`."""

from pathlib import Path

import click

from marketday.app.cli import flags


@click.command()
@flags.record_file
def verify(file: Path) -> None:
    """Check a record: its deal, its moves and every event."""
    from marketday.app.replay import read_record_file
    from marketday.presenter.table.result import scores_line
    from marketday_protocol.record import Turn
    from marketday_protocol.text import listed
    from marketday_server.engine.referee import verify as checks

    record = read_record_file(file)
    checks.verify(record)
    terms, names, result = record.terms, record.names, checks.recorded_result(record)
    moves = sum(isinstance(item, Turn) for item in record.log)
    print(
        f"Verified: the deal matches its commitments, and all {moves} moves "
        f"and {len(record.log) - moves} events follow the rules of {terms.game}."
    )
    winners = [names[seat] for seat in result.winners]
    print(f"Won by {listed(winners or ['nobody'], 'and')}.", scores_line(terms.game, names, result))
    added = [name for name, value in zip(terms.seats, record.proof.values, strict=True) if value]
    print(f"The deal's randomness came from {listed(['the server', *added], 'and')}.")
