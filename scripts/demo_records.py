"""Write the demo's invented records and registry from `demo_works.csv`, as the services would.

An author is a key of `PEOPLE`; with a full stop, only an initial and the family name are printed.
No identifier can be a real one: 10.5555 and 10.5072 are test prefixes, a ROR id's check digits are
never 00, and the ORCID iDs and OpenAlex ids lie far beyond those that are issued.
"""

import csv
import json
import uuid
from pathlib import Path
from typing import NamedTuple

from stdnum.iso7064 import mod_11_2

DEMO = Path(__file__).parents[1] / "demo"
NOTE = "This work and its authors are invented for the scholarcat demo."
CC_BY = "https://creativecommons.org/licenses/by/4.0/"
UPDATED = "2026-01-15T08:00:00Z"

BODIES = {
    "tli": ("Tarnwick Lake Institute", "Tarnwick", "GB"),
    "station": ("Tarnwick Field Station", "Tarnwick", "GB"),
    "eastmere": ("University of Eastmere", "Eastmere", "GB"),
    "falkenmoos": ("Technische Hochschule Falkenmoos", "Falkenmoos", "DE"),
    "valbrume": ("Institut des Eaux de Valbrume", "Valbrume", "FR"),
    "isvik": ("Isvikdal University", "Isvikdal", "NO"),
    "kirisawa": ("Kirinosawa Institute of Technology", "Kirinosawa", "JP"),
    "nrc": ("Northmere Research Council", "Eastmere", "GB"),
    "fff": ("Fennimore Freshwater Fund", "Eastmere", "GB"),
    "wet": ("Fondation Valbrume pour l'Eau", "Valbrume", "FR"),
}
PEOPLE = {
    "ih": ("Ingrid", "Halvorsrud", "tli"),
    "mo": ("Maren", "Okonwale", "tli"),
    "pr": ("Pavel", "Rybnicek", "tli"),
    "tv": ("Teresa", "Valdemoro", "tli"),
    "sa": ("Samir", "Aldrassi", "tli"),
    "kb": ("Kirsty", "Braithmoor", "station"),
    "lc": ("Lucía", "Cañaveras", "tli"),
    "dp": ("Dorian", "Pellwörth", "tli"),
    "zb": ("Zofia", "Brzezwicka", "tli"),
    "ow": ("Owen", "Wrenfield", "tli"),
    "yn": ("Yuna", "Narusawa", "tli"),
    "jw": ("Jonas", "Wetterlund", "tli"),
    "rb": ("Ruth", "Birkenshall", "eastmere"),
    "gk": ("Gesa", "Kranichfeld", "falkenmoos"),
    "ef": ("Émile", "Fontarel", "valbrume"),
    "an": ("Aksel", "Nordvatne", "isvik"),
    "hs": ("Haruto", "Shirakumo", "kirisawa"),
}
WITHOUT_ORCID = {"pr", "kb", "ow", "ef"}
# Each with its topic.
VENUES = {
    "jlp": ("Annals of Lake Physics", "Lake Mixing and Climate"),
    "fel": ("Pond and Lake Ecology Letters", "Freshwater Food Webs"),
    "sr": ("Lake Sediment Records", "Sediments and Pollution"),
    "oiw": ("Open Lake Science", "Lake Monitoring"),
    "rw": ("The Reservoir Keeper", "Lake Monitoring"),
    "sen": ("Proceedings of the Workshop on Sensors Afloat", "Lake Monitoring"),
}
TYPES = {"article": "journal-article", "paper": "proceedings-article", "preprint": "posted-content"}


def ror(body):
    return f"https://ror.org/0fake{number(body, BODIES):02}00"


def number(key, table):
    return list(table).index(key) + 1


def openalex_id(letter, count):
    return f"https://openalex.org/{letter}{999_999_999_999_000 + count}"


def doi(key):
    return f"10.{5072 if key[0] in 'ds' else 5555}/tarnwick.{key}"


def stated(**fields):
    return {key.replace("_", "-"): value for key, value in fields.items() if value}


class Author(NamedTuple):
    key: str
    given: str
    family: str
    body: str
    orcid: str | None
    affiliation: str


def authors(work):
    for spelling in work["authors"].split():
        key = spelling.rstrip(".")
        given, family, body = PEOPLE[key]
        digits = f"9999999999990{number(key, PEOPLE):02}"
        digits += mod_11_2.calc_check_digit(digits)
        orcid = "https://orcid.org/" + "-".join(digits[at : at + 4] for at in range(0, 16, 4))
        if spelling != key:
            given = f"{given[0]}."
        if spelling != key or key in WITHOUT_ORCID:
            orcid = None
        is_cryptic = work["oddity"] == "acronym" and body == "tli"
        affiliation = "Core Lab, TLI" if is_cryptic else ", ".join(BODIES[body][:2])
        yield Author(key, given, family, body, orcid, affiliation)


def crossref(work):
    is_preprint = work["kind"] == "preprint"
    date = [int(part) for part in work["date"].split("-")]
    if work["oddity"] == "no-year":
        date[0] += 180
    relation = [{"id-type": "doi", "id": doi(work["related"])}] if work["related"] else None
    licence = {"URL": CC_BY, "content-version": "vor", "delay-in-days": 0}
    return stated(
        DOI=doi(work["id"]),
        type=TYPES[work["kind"]],
        subtype=is_preprint and "preprint",
        title=[work["title"]],
        abstract=NOTE,
        issued={"date-parts": [date]},
        author=[
            stated(
                given=one.given,
                family=one.family,
                ORCID=one.orcid,
                affiliation=[{"name": one.affiliation}],
            )
            for one in authors(work)
        ],
        container_title=work["venue"] and [VENUES[work["venue"]][0]],
        institution=is_preprint and [{"name": "Lake Preprints"}],
        publisher="Example Press",
        volume=work["kind"] == "article" and str(int(work["date"][:4]) - 2009),
        page=not is_preprint and f"{date[1] * 30 + date[2]}-{date[1] * 30 + date[2] + 11}",
        funder=work["funder"] and [{"name": BODIES[work["funder"]][0]}],
        license=(is_preprint or work["route"] in ("gold", "hybrid")) and [licence],
        relation=relation and {"has-preprint": relation},
        indexed={"date-time": UPDATED},
    )


def openalex(work, count):
    def body(key):
        return {"ror": ror(key), "display_name": BODIES[key][0], "country_code": BODIES[key][2]}

    venue, topic = VENUES[work["venue"]]
    topics = list(dict.fromkeys(topic for _, topic in VENUES.values()))
    source = {"id": openalex_id("S", number(work["venue"], VENUES)), "display_name": venue}
    source["type"] = "journal" if work["kind"] == "article" else "conference"
    return {
        "id": openalex_id("W", count),
        "doi": f"https://doi.org/{doi(work['id'])}",
        "title": work["title"],
        "type": "article",
        "type_crossref": TYPES[work["kind"]],
        "publication_date": work["date"],
        "language": "en",
        "authorships": [
            {
                "author": {
                    "id": openalex_id("A", number(one.key, PEOPLE)),
                    "display_name": f"{one.given} {one.family}",
                    "orcid": one.orcid,
                },
                "institutions": [body(one.body)],
            }
            for one in authors(work)
        ],
        "primary_location": {"source": source},
        "open_access": {"is_oa": work["route"] != "closed", "oa_status": work["route"]},
        "topics": [{"id": openalex_id("T", number(topic, topics)), "display_name": topic}],
        "cited_by_count": (2026 - int(work["date"][:4])) * (count * 7 % 11),
        "is_retracted": work["oddity"] == "retracted",
        "updated_date": UPDATED,
    }


def datacite(work):
    paper = {"relatedIdentifier": doi(work["related"]), "relatedIdentifierType": "DOI"}
    return stated(
        doi=doi(work["id"]),
        state="findable",
        types={"resourceTypeGeneral": work["kind"].title()},
        titles=[{"title": work["title"]}],
        descriptions=[{"description": NOTE, "descriptionType": "Abstract"}],
        publicationYear=int(work["date"][:4]),
        dates=[{"date": work["date"], "dateType": "Issued"}],
        creators=[
            stated(
                name=f"{one.family}, {one.given}",
                nameType="Personal",
                nameIdentifiers=one.orcid and [{"nameIdentifier": one.orcid}],
                affiliation=[{"name": one.affiliation}],
            )
            for one in authors(work)
        ],
        publisher="Example Data Archive",
        fundingReferences=work["funder"] and [{"funderName": BODIES[work["funder"]][0]}],
        rightsList=[{"rightsUri": CC_BY} if work["kind"] == "dataset" else {"rights": "MIT"}],
        relatedIdentifiers=[paper | {"relationType": "IsSupplementTo"}],
        url=f"https://archive.example.org/{work['id']}",
        updated=UPDATED,
    )


def ckan(work):
    page = f"https://data.example.org/dataset/{work['id']}"
    people = [
        {"name": f"{one.given} {one.family}", "affiliation": one.affiliation}
        | stated(identifier=one.orcid)
        for one in authors(work)
    ]
    paper = work["related"] and f"https://doi.org/{doi(work['related'])}"
    return {
        "id": str(uuid.uuid5(uuid.NAMESPACE_URL, page)),
        "name": f"tarnwick-{work['id']}",
        "title": work["title"],
        "notes": NOTE,
        "url": page,
        "creator": people,
        "organization": {"name": "tli", "title": BODIES["tli"][0]},
        "license_id": "ask the lab" if work["oddity"] == "no-licence" else "CC-BY-4.0",
        "tags": [{"name": "long-term monitoring"}],
        "issued": work["date"],
        "metadata_modified": UPDATED,
        "resources": [{"name": "Table", "url": f"{page}/table.csv", "format": "CSV"}],
        "defined_in": paper,
    }


def organisation(key):
    name, city, country = BODIES[key]
    names = [{"value": name, "types": ["ror_display", "label"]}]
    relatives = {"tli": [("child", "station")], "station": [("parent", "tli")]}.get(key, [])
    return {
        "id": ror(key),
        "names": names + [{"value": "TLI", "types": ["acronym"]}] * (key == "tli"),
        "locations": [{"geonames_details": {"name": city, "country_code": country}}],
        "relationships": [{"type": kind, "id": ror(other)} for kind, other in relatives],
    }


def files():
    """The text of each file, by its path below `demo/`."""
    with Path(__file__).with_name("demo_works.csv").open(encoding="utf-8") as table:
        works = list(csv.DictReader(table))
    records = {
        "crossref": [crossref(work) for work in works if work["kind"] in TYPES],
        "openalex": [openalex(work, count) for count, work in enumerate(works, 1) if work["route"]],
        "datacite": [datacite(work) for work in works if work["kind"] in ("dataset", "software")],
        "ckan": [ckan(work) for work in works if work["kind"] == "package"],
    }

    def lines(values):
        return [json.dumps(value, ensure_ascii=False) for value in values]

    texts = {
        f"records/invented-{name}.jsonl": "\n".join(lines(one)) + "\n"
        for name, one in records.items()
    }
    registry = ",\n".join(lines(map(organisation, BODIES)))
    return texts | {"invented-registry.json": f"[\n{registry}\n]\n"}


if __name__ == "__main__":
    for name, text in files().items():
        (DEMO / name).write_text(text, encoding="utf-8")
