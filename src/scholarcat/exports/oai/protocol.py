"""OAI-PMH 2.0: from the arguments of a request to the document that answers it."""

import re
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from typing import Annotated, NamedTuple
from urllib.parse import quote, unquote, urlsplit

import msgspec

from scholarcat.exports.oai.elements import Xml, element, located, start_tag
from scholarcat.exports.oai.formats import FORMATS, Format, provenance
from scholarcat.ledger.published import Dated
from scholarcat.release.reader import Release
from scholarcat.release.timeline import Timeline, Window
from scholarcat.values.identifiers import REGISTRIES

RECORDS_PER_PAGE = 100
# A hundred papers with thousands of authors each would time a harvester out.
_ENOUGH_CHARACTERS = 5_000_000

_OAI = "http://www.openarchives.org/OAI/2.0/"
_NO_CONTACT = "nobody@example.invalid"
_NAME = r"[A-Za-z0-9_.!~*'()-]+"
_TIME = r"[0-9]{4}-[0-9]{2}-[0-9]{2}(T[0-9]{2}:[0-9]{2}:[0-9]{2}Z)?"
_SYNTAX = {"metadataPrefix": _NAME, "set": f"{_NAME}(:{_NAME})*", "from": _TIME, "until": _TIME}
_IDENTIFIER = re.compile(r"oai:(?!/)([\w.!~*'();/?:@&=+$,-]|%[0-9A-F]{2})+", re.ASCII)
_Count = Annotated[int, msgspec.Meta(ge=0, lt=2**62)]


class _ProtocolError(Exception):
    """Its arguments are a code of the protocol, and the reason."""


class _Place(msgspec.Struct, frozen=True, array_like=True):
    """Where a harvester is in a list. A resumption token is this, and so never expires."""

    arguments: dict[str, str]
    after: _Count = 0
    """The number of the last work, which is the same in every release."""
    cursor: _Count = 0
    size: _Count = 0
    counted_in: str = ""

    @property
    def token(self) -> str:
        return urlsafe_b64encode(msgspec.msgpack.encode(self)).decode().rstrip("=")


def _resumed(verb: str, token: str) -> _Place:
    try:
        place = msgspec.msgpack.decode(urlsafe_b64decode(f"{token}=="), type=_Place)
        _check(verb, place.arguments)
        is_ours = place.token == token and place.arguments.get("metadataPrefix") in FORMATS
    except (ValueError, msgspec.DecodeError, _ProtocolError):
        is_ours = False
    if not is_ours:
        raise _ProtocolError("badResumptionToken", "This repository gave out no such token.")
    return place


def _check(verb: str, arguments: dict[str, str]) -> None:
    _, required, optional = _VERBS[verb]
    if "resumptionToken" in arguments and "resumptionToken" in optional:
        required, optional = ("resumptionToken",), ()
    if unknown := sorted(arguments.keys() - {*required, *optional}):
        raise _ProtocolError("badArgument", f"This request cannot take {', '.join(unknown)}.")
    if missing := [name for name in required if name not in arguments]:
        raise _ProtocolError("badArgument", f"{verb} needs {' and '.join(missing)}.")
    for name, value in arguments.items():
        if not re.fullmatch(_SYNTAX.get(name, "(?s).+"), value):
            raise _ProtocolError("badArgument", f"The value of {name} is not well formed.")
    times = [arguments[name] for name in ("from", "until") if name in arguments]
    try:
        list(map(datetime.fromisoformat, times))
    except ValueError:
        raise _ProtocolError("badArgument", "There is no such day or time.") from None
    if len(set(map(len, times))) > 1:
        raise _ProtocolError("badArgument", "from and until must both be days, or both times.")
    if times != sorted(times):
        raise _ProtocolError("badArgument", "from is later than until.")


def _window(arguments: dict[str, str]) -> Window:
    since, until = (arguments.get(name, "")[:19] for name in ("from", "until"))
    return Window(since, f"{until or '9999-12-31'}T23:59:59"[:19], arguments.get("set", ""))


class _Repository:
    """One release, as it was when a request came in."""

    def __init__(self, release: Release, timeline: Timeline) -> None:
        self._release = release
        self._views = release.views
        self._timeline = timeline
        base_iri = release.manifest.base_iri
        self._scheme = f"oai:{quote(urlsplit(base_iri).hostname or '')}:"
        self._folders = {f"{name}/": iri for name, iri in REGISTRIES.items()} | {"": base_iri}

    def identify(self, _arguments: dict[str, str]) -> Iterator[str]:
        catalogue = self._views.node(self._release.catalogue)
        contact = self._views.first(catalogue, "dcat:contactPoint").value("vcard:hasEmail")
        yield element("repositoryName", self._release.manifest.title)
        yield element("baseURL", base_url(self._release))
        yield element("protocolVersion", "2.0")
        yield element("adminEmail", unquote(contact.removeprefix("mailto:")) or _NO_CONTACT)
        yield element("earliestDatestamp", f"{self._timeline.earliest()}Z")
        yield element("deletedRecord", "persistent")
        yield element("granularity", "YYYY-MM-DDThh:mm:ssZ")
        description = element("dc:description", catalogue.value("dct:description"))
        yield element("description", FORMATS["oai_dc"].holding(description))

    def list_formats(self, arguments: dict[str, str]) -> Iterator[str]:
        if "identifier" in arguments and self._find(arguments["identifier"]).is_withdrawn:
            raise _ProtocolError("noMetadataFormats", "The work was withdrawn.")
        for prefix, format in FORMATS.items():
            yield element(
                "metadataFormat",
                element("metadataPrefix", prefix),
                element("schema", format.schema),
                element("metadataNamespace", format.namespace),
            )

    def list_sets(self, arguments: dict[str, str]) -> Iterator[str]:
        if arguments:
            raise _ProtocolError("badResumptionToken", "All the sets come in one answer.")
        for spec, name in self._sets().items():
            yield element("set", element("setSpec", spec), element("setName", name))

    def _sets(self) -> dict[str, str]:
        if sets := self._timeline.sets():
            return sets
        raise _ProtocolError("noSetHierarchy", "The catalogue has no works, and so no sets.")

    def get_record(self, arguments: dict[str, str]) -> Iterator[str]:
        yield self._record(self._find(arguments["identifier"]), _format(arguments))

    def list_identifiers(self, arguments: dict[str, str]) -> Iterator[str]:
        return self._list("ListIdentifiers", arguments, lambda work, _: self._header(work))

    def list_records(self, arguments: dict[str, str]) -> Iterator[str]:
        return self._list("ListRecords", arguments, self._record)

    def _list(
        self, verb: str, arguments: dict[str, str], write: Callable[[Dated, Format], Xml]
    ) -> Iterator[str]:
        token, timeline = arguments.get("resumptionToken"), self._timeline
        place = _resumed(verb, token) if token else _Place(arguments)
        format, window = _format(place.arguments), _window(place.arguments)
        works = timeline.page(window, place.after, RECORDS_PER_PAGE + 1)
        if not works:
            if window.set:
                self._sets()
            raise _ProtocolError("noRecordsMatch", "No work is in this set and these dates.")
        taken = written = 0
        while taken < min(len(works), RECORDS_PER_PAGE) and written < _ENOUGH_CHARACTERS:
            yield (item := write(works[taken], format))
            taken, written = taken + 1, written + len(item)
        if token or taken < len(works):
            size = place.size
            if place.counted_in != timeline.mark:
                size = place.cursor + timeline.count(window, place.after)
            last, cursor = works[taken - 1].number, place.cursor + taken
            following = _Place(place.arguments, last, cursor, size, timeline.mark)
            counts = {"completeListSize": str(max(size, cursor)), "cursor": str(place.cursor)}
            content = following.token if taken < len(works) else ""
            yield Xml(f"{start_tag('resumptionToken', **counts)}{content}</resumptionToken>")

    def _identifier(self, iri: str) -> str:
        for folder, namespace in self._folders.items():
            if iri.startswith(namespace):
                iri = folder + iri.removeprefix(namespace)
                break
        return self._scheme + quote(iri, safe="!*'();/?:@&=+$,")

    def _find(self, identifier: str) -> Dated:
        name = unquote(identifier.removeprefix(self._scheme))
        iris = (start + name.removeprefix(folder) for folder, start in self._folders.items())
        for iri in *iris, name:
            if self._identifier(iri) == identifier and (work := self._timeline.find(iri)):
                return work
        raise _ProtocolError("idDoesNotExist", "The catalogue has never had this identifier.")

    def _header(self, work: Dated) -> Xml:
        return element(
            "header",
            element("identifier", self._identifier(work.iri)),
            element("datestamp", f"{work.changed}Z"),
            (element("setSpec", spec) for spec in work.sets.split()),
            status="deleted" if work.is_withdrawn else "",
        )

    def _record(self, dated: Dated, format: Format) -> Xml:
        if dated.is_withdrawn:
            return element("record", self._header(dated))
        described = self._views.work(dated.iri), self._views, f"{dated.changed}Z"
        metadata = element("metadata", format.write(*described))
        about = element("about", provenance(*described))
        return element("record", self._header(dated), metadata, about)


def _format(arguments: dict[str, str]) -> Format:
    if format := FORMATS.get(arguments["metadataPrefix"]):
        return format
    raise _ProtocolError("cannotDisseminateFormat", f"The formats are {', '.join(FORMATS)}.")


class _Verb(NamedTuple):
    answer: Callable[[_Repository, dict[str, str]], Iterator[str]]
    required: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()


_OF_LISTS = ("metadataPrefix",), ("from", "until", "set", "resumptionToken")
_VERBS = {
    "Identify": _Verb(_Repository.identify),
    "ListMetadataFormats": _Verb(_Repository.list_formats, (), ("identifier",)),
    "ListSets": _Verb(_Repository.list_sets, (), ("resumptionToken",)),
    "GetRecord": _Verb(_Repository.get_record, ("identifier", "metadataPrefix")),
    "ListIdentifiers": _Verb(_Repository.list_identifiers, *_OF_LISTS),
    "ListRecords": _Verb(_Repository.list_records, *_OF_LISTS),
}
VERBS = tuple(_VERBS)


def base_url(release: Release) -> str:
    return f"{release.address}oai"


def respond(release: Release, pairs: Sequence[tuple[str, str]], asked: datetime) -> bytes:
    """`asked` is a time at which the release was not yet superseded: harvesters go on from it."""
    timeline = Timeline(release, asked)
    echo: dict[str, str] = {}
    try:
        verb, arguments = _parse(pairs)
        echo = {"verb": verb, **arguments}
        body = element(verb, _VERBS[verb].answer(_Repository(release, timeline), arguments))
    except _ProtocolError as error:
        code, reason = error.args
        body = element("error", reason, code=code)
    if not _IDENTIFIER.fullmatch(identifier := echo.get("identifier", "")):
        # The schema takes nothing but a URI here.
        echo["identifier"] = quote(identifier, safe="")
    document = element(
        "OAI-PMH",
        element("responseDate", f"{timeline.now}Z"),
        element("request", base_url(release), **echo),
        body,
        xmlns=_OAI,
        **located(_OAI, f"{_OAI}OAI-PMH.xsd"),
    )
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{document}\n'.encode()


def _parse(pairs: Sequence[tuple[str, str]]) -> tuple[str, dict[str, str]]:
    verbs = [value for name, value in pairs if name == "verb"]
    if len(verbs) != 1 or verbs[0] not in _VERBS:
        raise _ProtocolError("badVerb", f"Give one verb of {', '.join(_VERBS)}.")
    arguments = {name: value for name, value in pairs if name != "verb"}
    if len(arguments) + 1 < len(pairs):
        raise _ProtocolError("badArgument", "An argument is repeated.")
    _check(verbs[0], arguments)
    return verbs[0], arguments
