import re

import pytest

from scholarcat.base.errors import InputError
from scholarcat.config.corrections import parse_corrections
from scholarcat.config.settings import identity_from, parse_config
from scholarcat.config.staff import read_staff
from scholarcat.exports.spreadsheets import Sheet, xlsx_chunks
from scholarcat.identity.settings import Institution, StaffMember

LAKE, HILL = "https://ror.org/04aj4c181", "https://ror.org/04bs5yc70"
ID = "0000-0002-1825-0097"
STAFF = {
    StaffMember(
        name="Lund, Åda",
        orcid=f"https://orcid.org/{ID}",
        unit="Tides",
        start="2015-03-01",
        end="2021-12-31",
    ),
    StaffMember(name="Berg, Bo", start="2020"),
}


@pytest.mark.parametrize(
    "content",
    [
        f'name,ORCID iD,unit,from,to\n"Lund, Åda",{ID},Tides,2015-03-01,2021-12-31\n'
        '"Berg, Bo",,,2020,',
        f"Staff in 2024\r\n\r\nName;Vorname;ORCID;Abteilung;von;bis\r\nBerg;Bo;n/a;;2020;heute\r\n"
        f";;;;;\r\nLund;Åda;https://orcid.org/{ID};Tides;1.3.2015;31.12.2021\r\n".encode("cp1252"),
        f"End date\tStart date (d/m/y)\tFirst name\tLAST NAME\tOrcid\tDepartment\tRoom\n"
        f"31/12/2021\t01/03/2015\tÅda\tLund\t{ID}\tTides\t4\npresent\t2020\tBo\tBerg".encode(
            "utf-16"
        ),
        f'name,orcid,unit,from,to\n"Lund, Åda",{ID},Tides,3/1/2015,12/31/2021\n"Berg, Bo",,,2020,-',
        b"".join(
            xlsx_chunks(
                [
                    Sheet("Notes", [["Kept by the library"]]),
                    Sheet("Now", [["Name", "From"], ["Berg, Bo", 2020]]),
                    Sheet(
                        "Alumni",
                        [
                            ["Name", "ORCID iD", "Unit", "From", "To"],
                            ["Lund, Åda", ID, "Tides", "1 March 2015", "2021-12-31T00:00:00"],
                        ],
                    ),
                ]
            )
        ),
    ],
    ids=["clean", "german", "tabs", "american", "workbook"],
)
def test_a_staff_list_reads_alike_however_it_was_saved(tmp_path, content):
    path = tmp_path / "staff"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    assert set(read_staff(path)) == STAFF


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("name,from\nBo Berg,01/02/2020", "line 2: `from`: '01/02/2020' could be day/month"),
        ("name,orcid\nBo Berg,0000-0002-1825-0098", "its check digit is wrong"),
        ("name,from,to\nBo Berg,2021,2020-12", "`to` (2020-12) is before `from` (2021)"),
        ("name,unit\nBerg, Bo,Tides", "line 2: it has more cells than the header"),
        ("name,unit\n,Tides", "it needs a name or an ORCID iD"),
        ("Bo Berg,Tides", "no row is a header with the columns name or ORCID iD"),
    ],
)
def test_a_bad_staff_list_is_refused_with_the_cause(tmp_path, content, message):
    (path := tmp_path / "staff.csv").write_text(content)
    with pytest.raises(InputError, match=f"staff.csv: .*{re.escape(message)}"):
        read_staff(path)


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("Name;Vorname\nJansen;Jan", "Jansen, Jan"),
        ("Name;Vorname\nJan Jansen;Jan", "Jan Jansen"),
        ("Name;Vorname\nJan Jansen;Jan Peter", "Jan Jansen"),
        ("Name;Surname\nJan;Jansen", "Jansen, Jan"),
        ("Full name;Surname\nJan de Vries;de Vries", "Jan de Vries"),
        ("Name;Vorname;Nachname\nDr. J.;Jan;Jansen", "Jansen, Jan"),
        ("Name;Given name\n王伟;伟", "王伟"),
        ("Surname;Unit\nJansen;Tides", "Jansen"),
    ],
)
def test_no_part_of_a_staff_members_name_is_lost(tmp_path, content, name):
    (path := tmp_path / "staff.csv").write_text(content)
    assert [one.name for one in read_staff(path)] == [name]


def test_the_institution_comes_from_ids_a_table_or_a_file(tmp_path):
    assert identity_from(None, ["04AJ4C181", HILL]).institution == Institution(ids=(LAKE, HILL))
    by_id = {"ror": LAKE, "spellings": {"04bs5yc70": "Hill Lab"}}
    assert identity_from(None, by_id).institution.spellings == ((HILL, "Hill Lab"),)
    (tmp_path / "staff.csv").write_text("name\nBo Berg")
    file = tmp_path / "scholarcat.toml"
    file.write_text(f'[institution]\nror = "{LAKE}"\nspellings = ["LI"]\nstaff = "staff.csv"')
    assert identity_from(None, [str(file)]).institution == Institution(
        ids=(LAKE,), spellings=((LAKE, "LI"),), staff=(StaffMember(name="Bo Berg"),)
    )
    with pytest.raises(InputError, match="'TIB' is neither a ROR id nor a file"):
        identity_from(None, ["TIB"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[identity]\nregistry = "false"', "without quotes"),
        ('[identity]\nregistry = "https://a.example/ror.zip"', "`registry_url` in [harvest]"),
        ('[institution]\nror = "TIB"', "'TIB' is not a ROR id"),
        ('[institution]\nstaff = "staff.csv"', "there must be `ror`"),
        (f'[institution]\nror = "{LAKE}"\nspellings = [" "]', "`spellings` needs a value"),
    ],
)
def test_bad_settings(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        parse_config(text)


def test_an_affiliation_means_ids_or_none():
    text = '[[affiliation]]\ntext = ["A", "B"]\nror = "04aj4c181"\n[[affiliation]]\ntext = "C"\n'
    listed = parse_corrections(f"{text}ror = []", "https://a.example/").listed
    assert [(*one.values, *one.references) for one in listed] == [("A", LAKE), ("B", LAKE), ("C",)]
    with pytest.raises(InputError, match="number 2, there must be `ror`"):
        parse_corrections(text, "https://a.example/")
