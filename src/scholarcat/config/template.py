"""The `scholarcat.toml` that a new workspace starts with."""

from collections.abc import Sequence
from pathlib import Path

from scholarcat.base.errors import InputError
from scholarcat.base.files import display_name, replacing
from scholarcat.config.settings import CONFIG_FILE, CatalogSettings
from scholarcat.sources.selections import portal_root
from scholarcat.values.identifiers import clean_ror
from scholarcat.values.settings import clean_option
from scholarcat.values.urls import clean_base_iri

_DEFAULTS = CatalogSettings()
_HEAD = f"""\
# Run `scholarcat update` to harvest and build, and `scholarcat serve` to publish.

[catalog]
title = "{_DEFAULTS.title}"
description = "{_DEFAULTS.description}"
publisher = "{_DEFAULTS.publisher}"
# An e-mail address. It is published, and sent with each request: Crossref then allows more.
contact = ""
# The catalogue's public address, from which its IRIs are made. A local preview needs none.
{{address}}

[harvest]
# Fetch Crossref's and OpenAlex's records of each DOI, and the paper behind each dataset.
follow_links = true

[orkg]
# Also look our papers up in the Open Research Knowledge Graph, and link to them.
link_on_update = false
"""
_WORKS = """
# Select works by ror, orcid, issn, filter or dois, from "openalex" or "crossref".
# OpenAlex's free key, in the environment variable OPENALEX_API_KEY, lifts its tightest limits.
"""
_DATASETS = """
# A whole portal, or with organization = "name" or query = "words" a part of it.
# Packages of other types than "dataset" need, for example, types = ["dataset", "vdataset"].
"""


def create_workspace(
    folder: Path, rors: Sequence[str], portals: Sequence[str], base_iri: str | None = None
) -> Path:
    """Write the configuration, and give its path. An existing one is never replaced."""
    address = '# base_iri = "https://library.example.org/catalogue/"'
    if base_iri is not None:
        address = f'base_iri = "{clean_option("--base-iri", base_iri, clean_base_iri)}"'
    works = [_table("openalex", "ror", clean_option("--ror", each, clean_ror)) for each in rors]
    datasets = [_table("ckan", "url", clean_option("--ckan", url, portal_root)) for url in portals]
    path = folder / CONFIG_FILE
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{display_name(folder)} is a file, not a folder")
    if path.exists():
        raise InputError(f"{display_name(path)} exists already; edit it, or choose another folder")
    text = (
        _HEAD.format(address=address)
        + _section(_WORKS, works, _table("openalex", "ror", "https://ror.org/04aj4c181"))
        + _section(_DATASETS, datasets, _table("ckan", "url", "https://data.example.org"))
    )
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(text.encode())
    return path


def _table(kind: str, key: str, address: str) -> str:
    # A cleaned address holds no quotation mark, backslash or control character.
    return f'[[sources]]\nkind = "{kind}"\n{key} = "{address}"\n'


def _section(comment: str, tables: list[str], example: str) -> str:
    disabled = "".join(f"# {line}\n" for line in example.splitlines())
    return comment + ("\n".join(dict.fromkeys(tables)) or disabled)
