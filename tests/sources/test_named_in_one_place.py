"""A source is named in its own folder and nowhere else."""

import re

from tests.support import ROOT

PACKAGE = ROOT / "src" / "scholarcat"
SOURCES = sorted(path.parent.name for path in PACKAGE.glob("sources/*/fields.toml"))

# Like a DOI, an OpenAlex id names a work, a person, a venue or a field of research, whichever
# source states it.
IDENTIFIER = re.compile(
    r"""(?i: openalex [ _] (?:(?:author|work)[ _])? (?:id|field)s? (?![a-z]) )
    | \b OPENALEX \b | _OPENALEX_(?:WORK|FIELDS)
    | (?<!api\.) openalex \\? \.org/ | /venue/openalex/""",
    re.VERBOSE,
)
# The DataCite Ontology of SPAR, in which identifiers are written whatever their source.
ONTOLOGY = re.compile(r"""datacite:[\w{]|spar/datacite/|"datacite": "http""")
FIELD_OF_A_RECORD = "type_crossref"
EXCEPTIONS = {
    ("values/identifiers.py", "openalex"): "the spellings of an OpenAlex id",
    ("ledger/schema.py", "ckan"): "migrating what older ledgers hold",
    ("cli/commands/init.py", "ckan"): "the option --ckan",
    ("sources/userlists/bibtex.py", "crossref"): "BibTeX's field for the entry of a whole book",
    ("web/linked_data/portal_limits.py", "ckan"): "a portal that harvests our feed is a reader",
    ("curation/report/rejections.py", "ckan"): "what such a portal demands",
    ("exports/oai/formats.py", "datacite"): "DataCite's schema, as a format that we write",
    ("exports/oai/formats.py", "crossref"): "that schema's name for a funder's DOI",
}


def mentions():
    """The file, the source and the line of each mention outside that source's folder."""
    for path in sorted(PACKAGE.rglob("*")):
        if not path.is_file() or "__pycache__" in path.parts:
            continue
        file = path.relative_to(PACKAGE).as_posix()
        foreign = [source for source in SOURCES if not file.startswith(f"sources/{source}/")]
        for line in path.read_text("utf-8", errors="replace").splitlines():
            if any(source in line.lower() for source in foreign):
                text = ONTOLOGY.sub("", IDENTIFIER.sub("", line))
                text = text.replace(FIELD_OF_A_RECORD, "").lower()
                yield from ((file, source, line.strip()) for source in foreign if source in text)


def test_no_file_outside_its_folder_names_a_source():
    found = list(mentions())
    assert [(file, line) for file, source, line in found if (file, source) not in EXCEPTIONS] == []
    assert {(file, source) for file, source, _line in found} == EXCEPTIONS.keys(), "one is needless"
