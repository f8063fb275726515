"""One list in every format gives one graph."""

import gzip
import io
import json
import struct
import subprocess
import sys
import venv
import zipfile
from xml.sax.saxutils import escape

import pytest
from msgspec.structs import replace

from scholarcat.base.errors import InputError
from scholarcat.exports.citations import escaped
from scholarcat.model.resource import Record
from scholarcat.sources.mapping import map_record
from scholarcat.sources.reading import Piece, read_pieces, read_records
from tests.support import ROOT

BIBTEX = r"""
% Encoding: UTF-8
@String{jls = "Journal of "}
@Article{same,
  author = {van der Weel, Anouk and J{\"o}rg M\"uller and others},
  title = {{Carp} \& tench: 50% of a pond},
  journal = jls # {Lake Studies}, year = 2021, volume = "12", number = {3}, pages = {1--9},
  % doi = {10.5555/old},
  note = {Cites 10.5555/cited},
}
@phdthesis{same, author = {Okonde, Tomas}, title = {Tables of tides}, year = {2019},
  school = {University of Orvane}}
"""
RIS = """TY  - JOUR
AU  - van der Weel, Anouk
AU  - Müller, Jörg
TI  - Carp & tench:
50% of a pond
T2  - Journal of Lake Studies
PY  - 2021///
VL  - 12
IS  - 3
SP  - 1
EP  - 9
N1  - Cites
10.5555/cited
ER  -

TY  - THES
AU  - Okonde, Tomas
T1  - Tables of tides
Y1  - 2019
PB  - University of Orvane
ER  -
"""
WEB_OF_SCIENCE = """FN Clarivate Analytics Web of Science
VR 1.0
PT J
AU van der Weel, A
   Muller, J
AF van der Weel, Anouk
   Müller, Jörg
TI Carp & tench: 50%
   of a pond
SO Journal of Lake Studies
CR Marrow I, 2005, DOI 10.5555/cited
PY 2021
VL 12
IS 3
BP 1
EP 9
ER

PT D
AU Okonde, Tomas
TI Tables of tides
DT Dissertation/Thesis
PU University of Orvane
PY 2019
ER

EF"""
CSL = [
    {
        "id": 1,
        "type": "article-journal",
        "title": "Carp & tench: 50% of a pond",
        "author": [
            {"family": "Weel", "given": "Anouk", "non-dropping-particle": "van der"},
            {"family": "Müller", "given": "Jörg"},
        ],
        "container-title": "Journal of Lake Studies",
        "issued": {"date-parts": [["2021"]]},
        "volume": 12,
        "issue": "3",
        "page": "1-9",
    },
    {
        "type": "thesis",
        "title": "Tables of tides",
        "author": [{"family": "Okonde", "given": "Tomas"}],
        "issued": {"raw": "2019"},
        "publisher": "University of Orvane",
    },
]
ROWS = [
    row.split("|")
    for row in (
        "Our publications",
        "",
        "Author full names|Title|Year|Source title|Volume|Issue|Pages|Document Type|Publisher|DOI",
        "van der Weel, Anouk (571); Müller, Jörg (572)|Carp & tench: 50% of a pond|2021"
        "|Journal of Lake Studies|12|3|1-9|Article||",
        "|||",
        "Okonde, Tomas|Tables of tides|2019|||||Thesis|University of Orvane",
    )
]


def separated(separator):
    return "\r\n".join(separator.join(f'"{cell}"' for cell in row) for row in ROWS)


OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def relationships(extension):
    """The members that lead to a workbook's one sheet."""
    one = f'<Relationships><Relationship Id="a" Type="{OFFICE}/%s" Target="%s"/></Relationships>'
    return {
        "_rels/.rels": one % ("officeDocument", f"xl/workbook.{extension}"),
        f"xl/_rels/workbook.{extension}.rels": one % ("worksheet", f"worksheets/1.{extension}"),
    }


def workbook(rows, more="", shared=""):
    def cell(column, row, value):
        inner = f"><v>{value}</v>" if value.isdigit() else f' t="str"><v>{escape(value)}</v>'
        return f'<c r="{chr(65 + column)}{row}"{inner}</c>'

    sheet = "".join(
        f'<row r="{n}">{"".join(cell(i, n, value) for i, value in enumerate(row) if value)}</row>'
        for n, row in enumerate(rows, 1)
    )
    members = {
        **relationships("xml"),
        "xl/workbook.xml": f'<workbook xmlns:r="{OFFICE}"><sheets>'
        '<sheet name="List" r:id="a"/></sheets></workbook>',
        "xl/worksheets/1.xml": f"<worksheet><sheetData>{sheet}{more}</sheetData></worksheet>",
        "xl/sharedStrings.xml": f"<sst><si><t>{shared}</t></si></sst>",
    }
    return archive_of(members)


def open_document(rows, repeats=1):
    cell = '<table:table-cell office:value-type="string"><text:p>%s</text:p></table:table-cell>'
    row = f'<table:table-row table:number-rows-repeated="{repeats}">%s</table:table-row>'
    table = "".join(row % "".join(cell % escape(value) for value in one) for one in rows)
    members = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": f'<table:table table:name="List">{table}</table:table>',
    }
    return archive_of(members, zipfile.ZIP_STORED)


def old_workbook(places, texts):
    """An .xls file. Each cell, by its row and column, has the next of the shared texts in turn."""

    def record(kind, body=b""):
        return struct.pack("<HH", kind, len(body)) + body

    def start(kind):
        return record(0x809, struct.pack("<HH12x", 0x600, kind))

    def head(offset):
        shared = b"".join(
            struct.pack("<HB", len(one), 1) + one.encode("utf-16-le") for one in texts
        )
        sheet = record(0x85, struct.pack("<I2xBx4s", offset, 4, b"List"))
        return start(5) + sheet + record(0xFC, struct.pack("<II", 0, len(texts)) + shared) + end

    def entry(name, kind, child, first, size):
        name = f"{name}\0".encode("utf-16-le")
        return struct.pack("<64sHBx3i36xiQ", name, len(name), kind, -1, -1, child, first, size)

    end = record(0x0A)
    cells = (struct.pack("<HH2xI", *at, n % len(texts)) for n, at in enumerate(places))
    book = head(len(head(0))) + start(16) + b"".join(record(0xFD, one) for one in cells) + end
    # A compound file with sectors of 4 kB: the header, the chains, the directory, the stream.
    sectors = len(book) // 4096 + 1
    header = struct.pack("<8s16x5H6x9i", OLD_OFFICE, 62, 4, -2 % 2**16, 12, 6, *COMPOUND_LAYOUT)
    chains = struct.pack(f"<{sectors + 2}i", -3, -2, *range(3, sectors + 2), -2)
    directory = entry("Root Entry", 5, 1, -2, 0) + entry("Workbook", 2, -1, 2, sectors * 4096)
    padded = [(header + bytes(4)).ljust(512, b"\xff"), chains.ljust(4096, b"\xff"), directory]
    return b"".join(one.ljust(4096, b"\0") for one in padded) + book.ljust(sectors * 4096, b"\0")


OLD_OFFICE = bytes.fromhex("d0cf11e0a1b11ae1")
COMPOUND_LAYOUT = (1, 1, 1, 0, 4096, -2, 0, -2, 0)


def binary_workbook(places, texts):
    """The same as an .xlsb file."""

    def number(value):
        return bytes([value & 127 | 128]) + number(value >> 7) if value > 127 else bytes([value])

    def record(kind, body=b""):
        return number(kind) + number(len(body)) + body

    def text(value):
        return struct.pack("<I", len(value)) + value.encode("utf-16-le")

    cells = b"".join(
        record(0, struct.pack("<I13x", row)) + record(7, struct.pack("<I4xI", col, n % len(texts)))
        for n, (row, col) in enumerate(places)
    )
    shared = b"".join(record(19, b"\0" + text(one)) for one in texts)
    sheet = record(156, bytes(8) + text("a") + text("List"))
    members = {
        **relationships("bin"),
        "xl/workbook.bin": sheet + record(144) + record(157) + record(132),
        "xl/worksheets/1.bin": record(148, bytes(16)) + record(145) + cells + record(146),
        "xl/sharedStrings.bin": record(159, struct.pack("<II", 0, len(texts))) + shared,
    }
    return archive_of(members)


FILLED = {(r, c): cell for r, row in enumerate(ROWS) for c, cell in enumerate(row) if cell}


def archive_of(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "list"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        found = read_records([path])
        return [map_record(one).resource if isinstance(one, Record) else one for one in found]

    return read


FORMATS = {
    "BibTeX": BIBTEX,
    "RIS": RIS,
    "RIS with one space": RIS.replace("  -", " -"),
    "RIS from a word processor": RIS.replace("  -", "  –"),
    "RIS from Windows": RIS.replace("\n", "\r\n").encode("cp1252"),
    "RIS, gzipped": gzip.compress(RIS.encode()),
    "Web of Science": WEB_OF_SCIENCE.encode("utf-8-sig"),
    "CSV": separated(","),
    "CSV from a German Excel": separated(";").encode("cp1252"),
    "Unicode text": separated("\t").encode("utf-16"),
    "Excel": workbook(ROWS),
    "Excel 97": old_workbook(FILLED, list(FILLED.values())),
    "Excel, binary": binary_workbook(FILLED, list(FILLED.values())),
    "OpenDocument": open_document(ROWS),
}


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_resources(read, name):
    # Only BibTeX's type of entry tells a degree.
    found = [replace(one, degree=None) for one in read(FORMATS[name])]
    assert found == read(json.dumps(CSL))


def test_what_an_entry_says(read):
    article, thesis = read(BIBTEX)
    assert article.titles[0].value == "Carp & tench: 50% of a pond"
    assert [one.agent.name for one in article.contributions] == [
        "Anouk van der Weel",
        "Jörg Müller",
    ]
    assert (article.venue.name, article.last_page) == ("Journal of Lake Studies", "9")
    assert article.doi is None
    assert (thesis.kind, thesis.institution.name) == ("Thesis", "University of Orvane")
    assert thesis.degree == "Doctoral dissertation"


def test_a_title_survives_our_own_escaping(read):
    title = r"April--June: 5% of {a} & b_c, #1 ~ 2^3"
    [entry] = read(f"@book{{a, year=2001, title={{{escaped(title)}}}}}")
    assert entry.titles[0].value == title


def test_the_iri_of_an_entry_is_fixed_by_its_citation(read):
    [entry] = read("Title,Authors,Year\nTABLES OF TIDES.,Okonde T.,2019")
    assert entry.ids == read(BIBTEX)[1].ids == ("/work/f33b4c425b2f8b45cf1a",)


def test_a_part_inherits_from_its_volume_but_not_the_doi(read):
    part, _ = read(
        "@inproceedings{a, title={Buoys}, author={{Lakes and Tarns}}, crossref={B}}\n"
        "@proceedings{b, title={Sensing Lakes}, year=2021, month=mar, doi={10.5555/volume}}"
    )
    assert (part.venue.name, part.issued, part.doi) == ("Sensing Lakes", "2021-03", None)
    assert not part.contributions[0].agent.is_person


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ("@book{a, title={Open, year=2001}\n@book{b, title={Good}, year=2002}", "“@book{a, title"),
        ("TY  - BOOK\nTI  - Good\nPY  - 2002\nER  -\nTY  - BOOK\nTI  - Cu", "line 5 is cut short"),
        ("Title,Year\nRain, wind,2001\nGood,2002", "line 2 has more cells"),
    ],
)
def test_a_broken_entry_is_named_and_the_others_go_in(read, content, named):
    [problem] = [one for one in read(content) if hasattr(one, "message")]
    assert named in problem.message
    assert [one.titles[0].value for one in read(content) if one != problem] == ["Good"]


@pytest.mark.parametrize(
    ("days", "expected"),
    [
        (("04/03/2021", "25/11/2021"), ["2021-03-04", "2021-11-25"]),
        (("3/4/2021", "11/25/2021"), ["2021-03-04", "2021-11-25"]),
        (("04/03/2021", "44259"), ["2021", "2021-03-04"]),
    ],
)
def test_a_column_of_dates_shows_whether_the_day_comes_first(read, days, expected):
    for year in ("", "2021"):
        rows = "".join(f"\nRain,{year},{day}" for day in days)
        assert [one.issued for one in read(f"Title,Year,Date{rows}")] == expected


def test_a_bare_line_of_text_is_no_work(read):
    assert read("Title,Year\nTotal: 12,")[0].withheld


def test_a_workbook_may_be_a_plain_list(read):
    found = read(workbook([["10.5555/a"], ["https://doi.org/10.5555/B"]]))
    assert [one.doi for one in found] == ["10.5555/a", "10.5555/b"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"%PDF-1.7\n10.5555/cited", "a PDF document"),
        (b"PK\x03\x04\0\0records.json", "a ZIP archive; unpack"),
        (b"{\\rtf1 10.5555/a}", "RTF"),
        (b"\nPMID- 1\nTI  - Rain", "MEDLINE"),
        (b"<?xml version='1.0'?>\n<xml><records><record/>", "EndNote XML"),
        (b"@prefix a: <urn:a> .", r"Turtle.*\[build\] triples"),
        (b"<?xml version='1.0'?><!DOCTYPE a [<!ENTITY b 'c'>]><a>&b;</a>", "entities"),
        (workbook(ROWS)[:-40], "damaged"),
        (workbook([], '<row><c r="XFD1048576"><v>1</v></c></row>'), "column 16,384"),
        (workbook(ROWS, '<row><c r="XFD1048576"><v>1</v></c></row>'), "20,000,000 cells; delete"),
        (binary_workbook([(0, 0), (1048575, 16383)], ["a"]), "20,000,000 cells; delete"),
        (old_workbook([(0, 0)], ["Title"])[:1700], "damaged"),
        (archive_of({"xl/workbook.xml": "<!DOCTYPE a [<!ENTITY b 'c'>]><a/>"}), "entities"),
        (workbook([["Name", "Room"], ["Velten", "12"]]), "no sheet has"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_not_read_says_why(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


@pytest.mark.parametrize(
    "content",
    [
        workbook(ROWS, " " * 2**20),
        workbook(ROWS, '<row><c t="s"><v>0</v></c></row>' * 2000, shared="a" * 1000),
        open_document([["a" * 1000]], repeats=2000),
        old_workbook([(row, 0) for row in range(2000)], ["a" * 1000]),
        binary_workbook([(row, 0) for row in range(2000)], ["a" * 1000]),
    ],
    ids=["packed", "shared", "repeated", "xls", "xlsb"],
)
def test_a_workbook_may_not_unpack_past_the_limit(read, monkeypatch, content):
    monkeypatch.setattr("scholarcat.inputs.workbooks.MAX_LIST_BYTES", 2**20)
    with pytest.raises(InputError, match="unpacked, it is larger than the limit"):
        read(content)


@pytest.mark.parametrize(
    "content",
    [
        workbook(ROWS, f'<row r="1048576">{"<c><v>1</v></c>" * 10}</row>'),
        old_workbook([(0, 0), (65535, 255)], ["a"]),
        old_workbook([(row, 0) for row in range(40_000)], ["a" * 8000]),
        binary_workbook([(0, 0), (1048575, 15)], ["a"]),
    ],
    ids=["cells without addresses", "xls, far cell", "xls, shared", "xlsb, far cell"],
)
def test_a_workbook_may_not_swell_in_memory(read, monkeypatch, content):
    monkeypatch.setattr("scholarcat.inputs.workbooks.MAX_MEMORY", 100 * 2**20)
    with pytest.raises(InputError, match="100 MiB of memory; delete what lies outside"):
        read(content)


def test_a_table_that_starts_further_down_and_right_keeps_its_row_numbers(read):
    rows = [[], [], ["", "Title", "Year"], [], ["", "", "2020"], ["", "Gout", "2021"]]
    assert read(workbook(rows))[1].issued == "2021"
    assert (
        "row 5"
        in read(
            workbook([*rows[:2], ["", "Who", "DOI"], [], ["", "a", "b"], ["", "c", "10.5555/a"]])
        )[1].message
    )


def test_columns_that_are_not_read_are_named(read):
    header = "Title,Room,Jounral,Author,Author,Empty,,Year"
    warning, work = read(f"{header}\nGout,12,Fen Notes,A. Lund,T. Berg,,x,2021")
    assert (warning.severity, warning.code, work.issued) == ("warning", "unread-column", "2021")
    assert warning.message == (
        "These columns are not read: “Jounral” (is it “Journal”?), “Room”, a further “Author”, "
        "column 7."
    )


def test_no_heading_is_suggested_for_a_field_that_has_its_column(read):
    warning, _work = read("Title,Authors,Author ID,Year\nGout,A. Lund,7,2021")
    assert warning.message == "These columns are not read: “Author ID”."


@pytest.mark.parametrize(
    "header",
    [
        "Authors,Author(s) ID,Title,Source title,Cited by,Publication Stage,EID",
        "Key,Author,Title,Date Added,Access Date,Library Catalog",
        "Authors,Article Title,Keywords Plus,Conference Date,UT (Unique WOS ID)",
        "PMID,Title,Authors,First Author,Create Date,NIHMS ID",
        "Rank,Title,PubYear,Authors,Times cited",
        "display_name,publication_year,cited_by_count",
    ],
    ids=["Scopus", "Zotero", "Web of Science", "PubMed", "Dimensions", "OpenAlex"],
)
def test_the_further_columns_of_an_export_get_no_warning(tmp_path, header):
    (path := tmp_path / "list").write_text(f"{header}\n{'Gout,' * header.count(',')}Gout")
    assert [type(one) for one in read_pieces([path], None)] == [Piece]


@pytest.mark.parametrize(
    ("content", "kind", "reported"),
    [
        ("Title,Year,Type\nGout,2021,Vortag", "Expression", ["Vortag"]),
        ("Title,Year,Type,Journal\nGout,2021,Aufsatz,Fen Notes", "JournalArticle", ["Aufsatz"]),
        ('{"title": "Gout", "type": "talk", "issued": {"raw": "2021"}}', "Expression", ["talk"]),
        ("Title,Year,Type\nGout,2021,Article; Early Access", "JournalArticle", []),
        ("Title,Year,Type\nGout,2021,paper-conference", "ConferencePaper", []),
        ("Title,Year,Type\nGout,2021,Other", "Expression", []),
        ("Title,Year,Type\nGout,2021,n/a", "Expression", []),
    ],
)
def test_a_type_that_is_not_known_is_a_finding(tmp_path, read, content, kind, reported):
    (path := tmp_path / "typed").write_text(content)
    remarks = map_record(*read_records([path])).remarks
    assert [(one.field, one.value) for one in remarks] == [("type", one) for one in reported]
    assert read(content)[0].kind == kind


def test_a_workbook_is_read_by_a_program_that_found_us_by_its_own_path(tmp_path):
    venv.create(tmp_path / "bare", symlinks=True)
    (path := tmp_path / "list.xlsx").write_bytes(workbook([["Title"]]))
    program = (
        f"import sys; sys.path += {[str(ROOT / 'src'), *sys.path]!r}\n"
        "from scholarcat.inputs.workbooks import read_sheets\n"
        f"print(read_sheets(open({str(path)!r}, 'rb').read()))"
    )
    assert b"['Title']" in subprocess.check_output([tmp_path / "bare/bin/python", "-c", program])


@pytest.mark.parametrize(
    "content",
    [
        "Title,Year,URL\nGout,2021,www.fen.example",
        "@misc{a, title={Gout}, year=2021, url={www.fen.example}}",
    ],
)
def test_an_address_without_its_scheme_is_not_lost_in_silence(tmp_path, content):
    (path := tmp_path / "list").write_text(content)
    [remark] = map_record(*read_records([path])).remarks
    assert (remark.code, remark.value) == ("bad-value", "www.fen.example")


def people(work):
    return [(one.agent.given, one.agent.family or one.agent.name) for one in work.contributions]


def test_pubmeds_authors_and_citation(read):
    [work] = read(
        "PMID,Title,Authors,Citation,Journal/Book\n"
        '1,Gout,"Lund AB, van den Berg C, Oduya J Jr; Fen Study Group.",F. 2019 Apr;78(3):2-9.,Fen'
    )
    assert people(work) == [
        ("AB", "Lund"),
        ("C", "van den Berg"),
        ("J", "Oduya"),
        (None, "Fen Study Group"),
    ]
    assert (work.kind, work.volume, work.issue, work.last_page) == (
        "JournalArticle",
        "78",
        "3",
        "9",
    )


def workplaces(work):
    return [[place.name for place in one.affiliations] for one in work.contributions]


def test_what_else_the_web_of_science_says(read):
    more = """CA Fen Watch
DT Article; Proceedings Paper
C1 [van der Weel, Anouk; Müller, Jörg] Univ Orvane, Dept Lakes,
   Orvane.
   [Müller, Jörg] Fen Inst, Kiel.
OI Müller, Jörg/0000-0002-1825-0097; Lund, Ada/0000-0001-5109-3700
EA DEC 2021"""
    work = read(WEB_OF_SCIENCE.replace("PY 2021", more))[0]
    assert (work.kind, work.issued, people(work)[2]) == (
        "JournalArticle",
        "2021-12",
        (None, "Fen Watch"),
    )
    orvane = "Univ Orvane, Dept Lakes, Orvane"
    assert workplaces(work) == [[orvane], [orvane, "Fen Inst, Kiel"], []]
    assert [one.agent.ids for one in work.contributions[:2]] == [
        (),
        ("https://orcid.org/0000-0002-1825-0097",),
    ]


def test_what_else_scopus_says(read):
    [work] = read(
        "Authors\tTitle\tAffiliations\tAuthors with affiliations\tAbstract\tLanguage\n"
        "Lund A.B.; Oduya Jr. J.\tGout\tFen Inst, Kiel; Lab 2, Fen Inst, Kiel\t"
        "Lund A.B., Fen Inst, Kiel; Oduya Jr. J., Lab 2, Fen Inst, Kiel\t"
        "[No abstract available]\tEnglish; French"
    )
    assert people(work) == [("A.B.", "Lund"), ("J.", "Oduya")]
    assert workplaces(work) == [["Fen Inst, Kiel"], ["Lab 2, Fen Inst, Kiel"]]
    assert (work.abstract, work.languages) == (None, ("eng", "fra"))


def test_zotero_keeps_the_doi_of_a_chapter_among_its_notes(read):
    note = "Cites 10.5555/cited\nDOI: 10.5555/own"
    for export in (f'Title,Author,Extra\nGout,Lund,"{note}"', json.dumps(CSL[1] | {"note": note})):
        assert read(export)[0].doi == "10.5555/own"


def test_no_row_of_a_home_made_list_is_lost_in_silence(read):
    rows = [["Gout", "A. Lund", "10.5555/a"], ["Tides", "A. Lund", "n/a"]]
    found = read(workbook([["Title of the paper", "Name of authors", "DOI / Link"], *rows]))
    assert [(one.titles[0].value, len(one.contributions)) for one in found] == [
        ("Gout", 1),
        ("Tides", 1),
    ]
    assert "row 3" in read(workbook([["What", "Who", "DOI"], *rows]))[1].message


@pytest.mark.parametrize(
    ("heading", "cell", "count"),
    [
        ("Author full names", "García López, María José (571)", 1),
        ("Authors", "De Souza, Maria A.", 1),
        ("Authors", "Ada Lund, Tom Berg", 2),
        ("Authors", "Lund AB, Berg T.", 2),
    ],
)
def test_a_comma_between_two_names_or_inside_one(read, heading, cell, count):
    [work] = read(f"Title\t{heading}\tYear\nGout\t{cell}\t2023 (in press)")
    assert (len(work.contributions), work.issued) == (count, "2023")
