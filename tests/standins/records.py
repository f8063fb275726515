"""Small records for the stand-ins to hold. Record `n` of either works source has DOI `n`."""

ISSN = "0028-0836"
ROR = "https://ror.org/04aj4c181"
INSTITUTION = "https://openalex.org/I1"
ORCID = "0000-0002-1825-0097"

# The sources that select them.
CROSSREF = {"kind": "crossref", "issn": ISSN}
OPENALEX = {"kind": "openalex", "ror": ROR}


def doi(number):
    return f"10.5555/w{number}"


def uuid(number):
    return f"00000000-0000-4000-8000-{number:012}"


def crossref_work(number, day="2024-03-01", **fields):
    return {
        "DOI": doi(number),
        "type": "journal-article",
        "title": [f"Paper {number}"],
        "ISSN": [ISSN],
        "created": {"date-time": "2020-01-01T00:00:00Z"},
        "indexed": {"date-time": f"{day}T12:00:00Z"},
        **fields,
    }


def authorship(number, name=None, orcid=None):
    author = {"id": f"https://openalex.org/A{number}", "display_name": name or f"Author {number}"}
    institute = {"id": INSTITUTION, "ror": ROR, "display_name": "The Institute"}
    return {"author": {**author, "orcid": orcid}, "institutions": [institute]}


def openalex_work(number, day="2024-03-01", **fields):
    return {
        "id": f"https://openalex.org/W{number}",
        "doi": f"https://doi.org/{doi(number)}",
        "type": "article",
        "title": f"Paper {number}",
        "publication_date": "2020-05-04",
        "updated_date": f"{day}T12:00:00.000000",
        "authorships": [authorship(number)],
        **fields,
    }


def package(number, day="2024-03-01", **fields):
    return {
        "id": uuid(number),
        "name": f"dataset-{number}",
        "type": "dataset",
        "title": f"Dataset {number}",
        "state": "active",
        "private": False,
        "metadata_modified": f"{day}T12:00:00.000001",
        "organization": {"id": uuid(900), "name": "lake-survey", "title": "Lake Survey"},
        "resources": [{"id": uuid(500 + number), "url": f"https://files.example/{number}.csv"}],
        **fields,
    }
