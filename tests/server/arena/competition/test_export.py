"""The files that --csv and --standings write."""

import pytest
from openpyxl import load_workbook

from marketday_server.arena.competition import export
from marketday_server.arena.competition.export import (
    Sheet,
    SheetFiles,
    save_sheet,
    standings_sheet,
)


@pytest.mark.parametrize(
    "name", ["=1+1", "{=A1}", "http://x.example", "mailto:a", "007", "<r>x</r>", "Søren; <S>"]
)
def test_in_a_workbook_a_name_stays_text_and_a_number_a_number(tmp_path, name):
    sheet = standings_sheet([(1, name, 3, 1.5, 0)], [("bo", "=Empty.")])
    save_sheet("--standings", tmp_path / "marks.XLSX", sheet)
    worksheet = load_workbook(tmp_path / "marks.XLSX").active
    assert list(worksheet.values) == [
        ("rank", "bot", "games", "wins", "win_rate", "forfeits", "error"),
        (1, name, 3, 1.5, 0.5, 0, None),
        (None, "bo", 0, 0, None, 0, "=Empty."),
    ]
    cells = [worksheet["B2"], worksheet["G3"]]
    assert [(cell.data_type, cell.hyperlink) for cell in cells] == [("s", None)] * 2


def test_rows_that_a_worksheet_cannot_hold_go_on_the_next(tmp_path, monkeypatch):
    monkeypatch.setattr(export, "_ROWS_A_WORKSHEET", 2)
    save_sheet("--csv", tmp_path / "games.xlsx", Sheet(["game"], [[1], [2], [3]]))
    worksheets = [list(each.values) for each in load_workbook(tmp_path / "games.xlsx")]
    assert worksheets == [[("game",), (1,), (2,)], [("game",), (3,)]]


def test_checking_the_files_makes_none_and_empties_none(tmp_path):
    (tmp_path / "old.csv").write_text("kept")
    SheetFiles(tmp_path / "old.csv", tmp_path / "new.xlsx")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("old.csv", "kept")]
