"""Saving the sheets of a match or a tournament, in the format that each file's name asks for."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from marketday_protocol.errors import MarketDayError
from marketday_protocol.text import quoted
from marketday_server.arena.competition.export import Sheet, to_csv, to_workbook


def check_sheet_files(csv: Path | None, standings: Path | None) -> None:
    """Make sure that both can be written, before games are played. Raises MarketDayError."""
    if csv and standings and csv.resolve() == standings.resolve():
        raise MarketDayError("Give --csv and --standings a file each.")
    for flag, path in (("--csv", csv), ("--standings", standings)):
        if path:
            with _writing(flag, path):
                is_new = not path.exists()
                path.open("ab").close()
                if is_new:  # An empty file is a broken workbook.
                    path.resolve().unlink()


def save_sheet(flag: str, path: Path, sheet: Sheet) -> None:
    """Write the file that `flag` named. Raises MarketDayError."""
    data = to_workbook(sheet) if path.name.lower().endswith(".xlsx") else to_csv(sheet)
    with _writing(flag, path):
        path.write_bytes(data)


@contextmanager
def _writing(flag: str, path: Path) -> Iterator[None]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise MarketDayError(
            f"Cannot write {quoted(path, 200)} ({error.strerror}): give {flag} a file that you can "
            "write to, and that no spreadsheet has open."
        ) from None
