"""`init`: a new workspace, and the `scholarcat.toml` that it starts with."""

import json
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from textwrap import indent

from scholarcat.base.errors import InputError
from scholarcat.base.files import bundled, display_name, replacing
from scholarcat.cli.options import flag, option, path_argument, path_option
from scholarcat.cli.output.terminal import say
from scholarcat.config.settings import CONFIG_FILE, CatalogSettings
from scholarcat.sources.harvester import Starter
from scholarcat.sources.source import harvested_sources, one_of
from scholarcat.values.identifiers import clean_typed_ror
from scholarcat.values.settings import clean_option
from scholarcat.values.urls import clean_base_iri

_DEFAULTS = CatalogSettings()
_HEAD = f"""\
# Run `scholarcat update` to harvest and build, and `scholarcat serve` to publish.

[catalog]
title = "{_DEFAULTS.title}"
description = "{_DEFAULTS.description}"
publisher = "{_DEFAULTS.publisher}"
# An e-mail address. It is published, and sent with each request: some services then allow more.
contact = ""
# The catalogue's public address, from which its IRIs are made. A local preview needs none.
{{address}}

[institution]
# Whose works and authors count as ours.
{{institution}}
# spellings = ["Lake Inst."]
# A spreadsheet with the columns name, ORCID iD, unit, from and to.
# staff = "staff.xlsx"

[harvest]
# Fetch the other sources' records of each DOI, and the paper behind each dataset.
follow_links = true

[orkg]
# Also look our papers up in the Open Research Knowledge Graph, and link to them.
link_on_update = false

# Each [[sources]] table has a `kind`: {{kinds}}.
"""


def init(
    folder: Path | None = path_argument("DIR", "By default, the current folder."),
    ror: list[str] | None = option(
        "--ror ID", "Your institution, whose works are harvested. Repeatable."
    ),
    ckan: list[str] | None = option("--ckan URL", "Harvest a CKAN portal. Repeatable."),
    base_iri: str | None = option(
        "--base-iri IRI", "The catalogue's public address. A local preview needs none."
    ),
    demo: bool = flag("--demo", "Start with an invented institute and its records, offline."),
    workspace: Path | None = path_option("--workspace -w DIR", "The same as DIR."),
) -> None:
    """Start a workspace by writing its scholarcat.toml."""
    if folder and workspace:
        raise InputError("name the folder once: as an argument, or with --workspace")
    folder = folder or workspace or Path()
    if demo:
        if ror or ckan or base_iri is not None:
            raise InputError("--demo brings its own settings; leave the other options out")
        _copy_demo(folder)
        return
    settings = _settings({"--ror": ror or [], "--ckan": ckan or []}, base_iri)
    path = folder / CONFIG_FILE
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{display_name(folder)} is a file, not a folder")
    if path.exists():
        raise InputError(f"{display_name(path)} exists already; edit it, or choose another folder")
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(settings.encode())
    say(f"Wrote {display_name(path)}.")
    if ror or ckan:
        say("Next, in that folder: `scholarcat update`, then `scholarcat serve`.")
    else:
        say("Next: give it a source and run `scholarcat update`, or use `scholarcat add`.")


def _copy_demo(folder: Path) -> None:
    name = display_name(folder)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{name} is no empty folder; name a new one for the demo")
    shutil.copytree(bundled("demo"), folder, dirs_exist_ok=True)
    shutil.copytree(bundled("examples"), folder / "records" / "real")
    say(f"Wrote the settings, staff list and records of an invented institute to {name}.")
    say("Next, in that folder: `scholarcat add records`, then `scholarcat build`.")


def _settings(options: Mapping[str, Sequence[str]], base_iri: str | None) -> str:
    """`options` has the values of each option that selects records, such as `--ror`."""
    address = '# base_iri = "https://library.example.org/catalogue/"'
    if base_iri is not None:
        address = f'base_iri = "{clean_option("--base-iri", base_iri, clean_base_iri)}"'
    kinds = one_of([f'"{source.name}"' for source in harvested_sources()])
    ids = list(
        dict.fromkeys(clean_option("--ror", one, clean_typed_ror) for one in options["--ror"])
    )
    institution = f"ror = {json.dumps(ids)}" if ids else '# ror = ["https://ror.org/04aj4c181"]'
    text = _HEAD.format(address=address, kinds=kinds, institution=institution)
    for source in sorted(harvested_sources(), key=lambda source: bool(source.portals)):
        if starter := source.load_harvester().starter:
            text += _section(source.name, starter, options.get(starter.option, ()))
    return text


def _section(kind: str, starter: Starter, values: Sequence[str]) -> str:
    def table(value: str) -> str:
        # A cleaned address holds no quotation mark, backslash or control character.
        return f'[[sources]]\nkind = "{kind}"\n{starter.key} = "{value}"\n'

    cleaned = dict.fromkeys(clean_option(starter.option, one, starter.clean) for one in values)
    tables = "\n".join(map(table, cleaned)) or indent(table(starter.example), "# ")
    return f"\n{starter.comment}{tables}"
