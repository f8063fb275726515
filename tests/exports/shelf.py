"""A small catalogue with a work of each type, and with what lists must survive."""

from tests.web.pages.records import BASE, MARKUP, ORCID, work
from tests.web.workspaces import add_and_build, new_workspace

ROR = "https://ror.org/04aj4c181"
FORMULA = "=1+1; a title"
CROWD = [{"given": f"Anna{number}", "family": f"Collaborator{number}"} for number in range(45)]

_OURS = {
    "given": "Josiah",
    "family": "Carberry",
    "ORCID": f"https://orcid.org/{ORCID}",
    "affiliation": [{"name": "Harbour Institute", "id": [{"id": ROR, "id-type": "ROR"}]}],
}
_OTHER = {"given": "Zoë-Marie", "family": "Müller"}
_JOURNAL = {"container-title": ["Sea & Shore"], "ISSN": ["0378-5955"], "publisher": "Quay Press"}


def _deposit(general, **fields):
    attributes = {
        "doi": f"10.5555/{general.lower()}",
        "titles": [{"title": f"A {general.lower()} on waves"}],
        "creators": [{"givenName": "Ilse", "familyName": "Marrow", "nameType": "Personal"}],
        "publisher": "Deposit",
        "publicationYear": 2018,
        "types": {"resourceTypeGeneral": general},
        **fields,
    }
    return {"id": attributes["doi"], "type": "dois", "attributes": attributes}


def _records():
    authors = [_OTHER, _OURS, {"name": "Wind and Water, Incorporated"}]
    numbers = {"volume": "7", "issue": "2", "page": "3-12"}
    yield work("10.5555/tides", "Tides", 2021, author=authors, **numbers, **_JOURNAL)
    yield work("10.5555/ebb", "Is it ebb?", 2020, author=[_OURS, _OTHER], **_JOURNAL)
    yield work("10.5555/crowd", "Many hands", 2019, author=CROWD, **_JOURNAL)
    yield work("10.5555/formula", FORMULA, 2017, **_JOURNAL)
    yield work("10.5555/marked", "To be corrected", 2016, author=[_OTHER], **_JOURNAL)
    notice = {"updated-by": [{"DOI": "10.5555/notice", "type": "retraction"}]}
    yield work("10.5555/whales", "Whales", 2015, author=[_OTHER], **notice, **_JOURNAL)
    book = {"publisher": "Quay Press", "editor": [_OTHER]}
    yield work("10.5555/book", "Shores", 2013, type="edited-book", **book)
    book |= {"container-title": ["Shores"], "page": "5-9", "author": [_OURS]}
    yield work("10.5555/chapter", "Sand", 2012, type="book-chapter", **book)
    thesis = {"degree": ["Master of Science"], "institution": [{"name": "Quay University"}]}
    yield work("10.5555/thesis", "Silt", 2011, type="dissertation", author=[_OTHER], **thesis)
    yield _deposit("Software", version="1.2")
    yield from map(_deposit, ("Dataset", "Presentation", "Poster", "Image", "Audiovisual"))


WORKS = len(list(_records()))


def make_shelf(folder):
    settings = f'[catalog]\nbase_iri = "{BASE}"\ntitle = "Harbour library"\n'
    new_workspace(folder, f'{settings}[institution]\nror = "{ROR}"\nstaff = "staff.csv"\n')
    (folder / "staff.csv").write_text(f"name,ORCID iD,unit\nJosiah Carberry,{ORCID},Hydrology\n")
    correction = f"[[set]]\nid = '10.5555/marked'\ntitle = '''<b>Marked</b> {MARKUP}'''\n"
    (folder / "corrections.toml").write_text(correction)
    add_and_build(folder, *_records())
    return folder
