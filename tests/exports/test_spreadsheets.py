import csv
import io
from itertools import count

import openpyxl
import pytest
from python_calamine import CalamineWorkbook

from scholarcat.exports import spreadsheets
from scholarcat.exports.spreadsheets import Link, Share, Sheet, csv_chunks, xlsx_chunks

FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)", "＝1", '=HYPERLINK("http://a.example")']


def workbook(*sheets):
    return io.BytesIO(b"".join(xlsx_chunks(sheets)))


def read_csv(rows, **dialect):
    text = b"".join(csv_chunks(rows)).decode("utf-8-sig")
    return list(csv.reader(io.StringIO(text, newline=""), **dialect))


def test_csv_is_marked_as_utf_8_and_keeps_its_values():
    assert b"".join(csv_chunks([["ü"]])) == b"\xef\xbb\xbf\xc3\xbc\r\n"
    row = ['a "b", c', "two\nlines", -3, None, Link("text", "https://a.example"), Share(0.5)]
    assert read_csv([row]) == [['a "b", c', "two\nlines", "-3", "", "text", "0.5"]]


@pytest.mark.parametrize("delimiter", ",;\t")
def test_no_cell_of_a_csv_file_is_a_formula_whatever_parts_the_cells(delimiter):
    rows = [["x", f"{before}{one}"] for one in FORMULAS for before in ("", "a;", "a\n", "a\t")]
    cells = [cell for row in read_csv(rows, delimiter=delimiter) for cell in row]
    assert len(cells) >= len(rows)
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@＝"))]


def test_a_workbook_keeps_text_as_text_and_numbers_as_numbers():
    texts = [*FORMULAS, " <b>&amp; ", "007", "_x0041_", "😀", *map(str, range(30))]
    file = workbook(Sheet("Works", [texts, [2024, None, Share(0.25), "a\x00b"]], widths=[40]))
    first, second = CalamineWorkbook.from_filelike(file).get_sheet_by_name("Works").to_python()
    assert first == texts
    assert second[:4] == [2024, "", 0.25, "a\ufffdb"]
    sheet = openpyxl.load_workbook(file)["Works"]
    assert {cell.data_type for cell in sheet[1]} == {"s"}
    assert (sheet["C2"].number_format, sheet.freeze_panes) == ("0%", "A2")


def test_only_web_addresses_become_links():
    row = [Link(12, "https://a.example/?q=ü b&c=1"), Link("no", "file:///secret")]
    sheet = openpyxl.load_workbook(workbook(Sheet("A", [["n", "m"], row]))).active
    assert sheet["A2"].hyperlink.target == "https://a.example/?q=%C3%BC%20b&c=1"
    assert (sheet["A2"].value, sheet["B2"].value, sheet["B2"].hyperlink) == (12, "no", None)


def test_what_excel_cannot_hold_goes_on_in_another_sheet_or_is_marked_as_cut(monkeypatch):
    monkeypatch.setattr(spreadsheets, "ROW_LIMIT", 3)
    long = [["😀" * 20_000]]
    sheets = Sheet("a/b", [["n"], [1], [2], [3], [4]]), Sheet("x" * 40, long), Sheet("Empty", [])
    book = openpyxl.load_workbook(workbook(*sheets))
    assert book.sheetnames == ["a b", "a b (2)", "x" * 31, "Empty"]
    assert [*book["a b"].values, *book["a b (2)"].values] == [(n,) for n in ("n", 1, 2, "n", 3, 4)]
    for cell in book["x" * 31]["A1"].value, read_csv(long)[0][0]:
        assert cell.endswith("😀 [cut]")
        assert len(cell.encode("utf-16-le")) // 2 <= 32_767


def test_a_workbook_is_sent_before_its_last_row_is_known():
    sent = 0
    for chunk in xlsx_chunks([Sheet("Endless", ([number] for number in count()))]):
        if (sent := sent + len(chunk)) > 20_000:
            break
    assert sent > 20_000
