"""Saving results and standings as CSV files or Excel workbooks."""

import csv
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from io import BytesIO, StringIO
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from marketday_protocol.errors import MarketDayError
from marketday_protocol.text import quoted
from marketday_server.arena.competition.standings import GameResult

HOUSE_BOT = "(house bot)"
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
_ROWS_A_WORKSHEET = 2**20 - 1
"""Excel allows this many rows below the headings."""

Cell = str | float | None
Ranked = tuple[int, str, int, float, int]
"""A ranked entrant is its rank, name, games, wins and forfeits."""


class Sheet(NamedTuple):
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    title: str = ""
    """The name of its worksheet in a workbook."""


class SheetFiles:
    """The files that --csv and --standings name. Either may be None."""

    def __init__(self, games: Path | None, standings: Path | None) -> None:
        """Make sure that both can be written, before any game is played. Raises MarketDayError."""
        self._games, self._standings = games, standings
        if games and standings and games.resolve() == standings.resolve():
            raise MarketDayError("Give --csv and --standings a file each.")
        for flag, path in (("--csv", games), ("--standings", standings)):
            if path:
                with _writing(flag, path):
                    is_new = not path.exists()
                    path.open("ab").close()
                    if is_new:  # An empty file is a broken workbook.
                        path.resolve().unlink()

    def save(
        self,
        names: Sequence[str],
        results: Iterable[GameResult],
        ranked: Iterable[Ranked],
        skipped: Iterable[tuple[str, str]] = (),
        more: Mapping[str, Mapping[str, Cell]] = {},
    ) -> None:
        """Write the files. See `standings_sheet` for the last three. Raises MarketDayError."""
        if self._games:
            save_sheet("--csv", self._games, results_sheet(names, results))
        if self._standings:
            save_sheet("--standings", self._standings, standings_sheet(ranked, skipped, more))


def results_sheet(names: Sequence[str], results: Iterable[GameResult]) -> Sheet:
    """Return a row for each seat of each game. Games count from 1; `win` is the seat's share."""
    rows: list[Sequence[Cell]] = [
        (
            game.number + 1,
            seat,
            HOUSE_BOT if entrant is None else names[entrant],
            game.scores[seat],
            game.share(seat),
            int(seat in game.forfeited),
        )
        for game in sorted(results, key=attrgetter("number"))
        for seat, entrant in enumerate(game.lineup)
    ]
    return Sheet(("game", "seat", "bot", "total", "win", "forfeit"), rows)


def standings_sheet(
    ranked: Iterable[Ranked],
    skipped: Iterable[tuple[str, str]] = (),
    more: Mapping[str, Mapping[str, Cell]] = {},
) -> Sheet:
    """Return a row for each ranked entrant, and then for each (name, error) that was skipped.

    `more` has further columns by their headings, each with its cells by name.
    """
    rows: list[Sequence[Cell]] = [
        (rank, name, games, wins, wins / games if games else None, forfeits, None)
        for rank, name, games, wins, forfeits in sorted(ranked)
    ]
    rows += [(None, name, 0, 0, None, 0, error) for name, error in skipped]
    rows = [(*row, *(column.get(str(row[1])) for column in more.values())) for row in rows]
    return Sheet(("rank", "bot", "games", "wins", "win_rate", "forfeits", "error", *more), rows)


def to_csv(sheet: Sheet) -> bytes:
    """Return the sheet as UTF-8, in which no text is taken for a formula."""
    text = StringIO()
    csv.writer(text).writerows([sheet.columns, *(map(_csv_cell, row) for row in sheet.rows)])
    # Excel needs a byte-order mark to read other letters. Scripts trip on one, so ASCII gets none.
    return text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig")


def to_workbook(*sheets: Sheet) -> bytes:
    """Return the sheets as an .xlsx file. Rows that one worksheet cannot hold go on the next."""
    from xlsxwriter import Workbook

    file = BytesIO()
    with Workbook(file, {"in_memory": True}) as workbook:
        bold = workbook.add_format({"bold": True})
        parts = ((s, at) for s in sheets for at in range(0, len(s.rows) or 1, _ROWS_A_WORKSHEET))
        for sheet, start in parts:
            worksheet = workbook.add_worksheet(None if start else sheet.title)
            worksheet.write_row(0, 0, sheet.columns, bold)
            for row, cells in enumerate(sheet.rows[start : start + _ROWS_A_WORKSHEET], 1):
                for column, cell in enumerate(cells):
                    _write_cell(worksheet, row, column, cell)
            worksheet.freeze_panes(1, 0)
            worksheet.autofit()
    return file.getvalue()


def _write_cell(worksheet: Any, row: int, column: int, cell: Cell) -> None:
    if isinstance(cell, str) and cell.startswith("<r>"):
        # XlsxWriter takes such a string for its own markup, unless it is given in pieces.
        worksheet.write_rich_string(row, column, cell[0], cell[1], cell[2:])
    elif isinstance(cell, str):
        worksheet.write_string(row, column, cell)
    elif cell is not None:
        worksheet.write_number(row, column, _rounded(cell))


def _csv_cell(cell: Cell) -> Cell:
    if not isinstance(cell, str):
        return None if cell is None else _rounded(cell)
    # Where the separator is a semicolon, a spreadsheet starts a new cell after one.
    parts = cell.split(";")
    return ";".join(
        f"'{p}" if p.lstrip(' \t\r\n"').startswith(_FORMULA_STARTS) else p for p in parts
    )


def _rounded(number: float) -> float:
    return int(number) if number == int(number) else round(number, 6)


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
