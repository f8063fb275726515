"""Listing the input files. Only their names and stamps come to the client."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from uuid import uuid4

from scholarcat.base.errors import InputError, ScholarcatError
from scholarcat.model.findings import Finding
from scholarcat.pipeline.cluster.storage import Location
from scholarcat.sources.reading import InputFile, survey, survey_folder

# What the kinds of storage call the marks that change with a file's content.
_MARKS = "mtime modify updated LastModified last_modified Last-Modified ETag etag CRC".split()


@dataclass(frozen=True)
class Listed:
    location: Location
    file: InputFile
    stamp: str


def list_inputs(addresses: list[str], output: Location) -> tuple[list[Listed], list[Finding]]:
    try:
        found = [one for address in addresses for one in _list(address, output)]
    except ScholarcatError as error:
        raise InputError(str(error)) from None
    files = [one for one in found if isinstance(one, Listed)]
    return files, [one for one in found if isinstance(one, Finding)]


def _list(address: str, output: Location) -> Iterator[Listed | Finding]:
    if address == "-":
        raise InputError("workers cannot read standard input; give them files")
    location = Location.parse(address)
    if location.is_within(output) and output.is_within(location):
        raise InputError(f"{location} is read, so the parts cannot be written there")
    if not location.is_folder():
        yield _listed(location, location.details(), is_named=True)
        return
    files, findings = _survey_local(location) if location.is_local else _survey_remote(location)
    yield from findings
    is_inside = location.is_within(output)
    for file, details in files:
        if not file.is_within(output) or is_inside:
            yield _listed(file, details, is_named=False)


_Survey = tuple[list[tuple[Location, dict[str, Any]]], list[Finding]]


def _survey_local(folder: Location) -> _Survey:
    paths, findings = survey_folder(Path(folder.path))
    return [(Location(folder.system, str(path)), {}) for path in paths], findings


def _survey_remote(folder: Location) -> _Survey:
    # A web server's index spells the = of a partition as %3D.
    found = {
        unquote(name): (folder / name, details)
        for name, details in folder.files().items()
        if "/." not in f"/{name}"
    }
    names, remarks = survey(list(found), lambda name: found[name][0].read())
    findings = [remark.about("", str(folder / name)) for name, remark in remarks]
    return [found[name] for name in names], findings


def _listed(location: Location, details: dict[str, Any], *, is_named: bool) -> Listed:
    # A file that cannot be seen to be unchanged is read on every run.
    stamp = _stamp(details) or _stamp(location.details()) or uuid4().hex
    file = InputFile(str(location), is_named, str(location))
    return Listed(location, file, f"{location.path!a} {stamp}")


def _stamp(details: dict[str, Any]) -> str | None:
    marks = [details[key] for key in _MARKS if details.get(key) is not None]
    return str([details.get("size"), *marks]) if marks else None
