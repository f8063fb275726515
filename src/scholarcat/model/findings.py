"""What a curator should know about a record: its cause, what it concerns, and what to do."""

import re
from enum import StrEnum
from typing import Any, Literal, Self, TypeAlias

import msgspec
from msgspec import Struct

Severity: TypeAlias = Literal["error", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")

_ADD_BY_ADDRESS = "Add the dataset by its address, which fetches the whole record."
_LONGEST_VALUE = 300
_POSITION = re.compile(r"\[[0-9]+\]")


class Code(StrEnum):
    """The cause of a finding, as reports spell it, with what to do about it."""

    advice: str

    AMBIGUOUS_ID = "ambiguous-id", "Name the portal with --portal, or harvest the packages from it."
    AUTHORS_TRUNCATED = (
        "authors-truncated",
        "Add the work by its OpenAlex id, which fetches all of its authors.",
    )
    BAD_VALUE = (
        "bad-value",
        "Mend it at the source. For most fields of a work or a file, [[set]] in corrections.toml"
        " can give the right value.",
    )
    CONTESTED_ID = (
        "contested-id",
        "Have the source correct the id. Until then, [[same]] in corrections.toml gives it to the"
        " right person or organisation.",
    )
    CORRECTED = "corrected", "Nothing. Delete the correction once the source has been mended."
    CUT_TEXT = "cut-text", _ADD_BY_ADDRESS
    CUT_VALUE = "cut-value", _ADD_BY_ADDRESS
    DANGLING_LINK = (
        "dangling-link",
        "Add the record that the link leads to, or remove the link with [[drop]].",
    )
    DISAGREEMENT = (
        "disagreement",
        "If the value that lost is the right one, publish it with [[set]] in corrections.toml, "
        "and tell the source that is wrong.",
    )
    DOI_OF_TEXT = (
        "doi-of-text",
        "Move the paper's DOI to the package's field for the paper that describes it. If package "
        "and DOI are one work, say so with [[same]].",
    )
    DOUBTFUL_ORCID = (
        "doubtful-orcid",
        "Have the publisher correct the iD. Until then, list it with the work that is not this "
        "person's under [[different]] in corrections.toml.",
    )
    DOUBTFUL_PROFILE = (
        "doubtful-profile",
        "Check the author on the work, and ask the source to correct the profile.",
    )
    FULL_WIDTH_VALUE = "full-width-value", _ADD_BY_ADDRESS
    FURTHER_LICENCE = (
        "further-licence",
        "If this licence is the one that applies, publish it with [[set]].",
    )
    FUTURE_LICENCE = (
        "future-licence",
        "Nothing, until the embargo ends. Then harvest again, or use [[set]].",
    )
    HIDDEN = (
        "hidden",
        "Nothing. To publish the record again, delete its [[hide]] from corrections.toml.",
    )
    INCOMPLETE_SNAPSHOT = (
        "incomplete-snapshot",
        "Download the missing files, unless you want only a part of it.",
    )
    INTERNAL_ERROR = (
        "internal-error",
        "Report it to scholarcat's maintainers, together with the record.",
    )
    KIND_FROM_NAME = (
        "kind-from-name",
        "Nothing, if that is right. An ORCID iD at the source marks a person.",
    )
    NAMELESS = "nameless", "Have the source add the name, or give the list of authors with [[set]]."
    NO_ADDRESS = (
        "no-address",
        "Give the file a URL at the portal, or name the portal with --portal.",
    )
    NO_IDENTIFIER = "no-identifier", "Export the record again with its DOI or id."
    NO_LICENCE = (
        "no-licence",
        "State a licence at the source, map its spelling to an IRI under [mapping], or give one "
        "with [[set]].",
    )
    NO_RESULTS = "no-results", "Check the query that made the file."
    NO_TITLE = (
        "no-title",
        "Have the source add a title, or give one with [[set]] in corrections.toml.",
    )
    NODE_LEFT_OUT = (
        "node-left-out",
        "Mend the value at the source or with a correction, or relax the shape.",
    )
    NOT_PUBLIC = (
        "not-public",
        "Nothing, unless it is meant to be public: then publish it at the portal.",
    )
    OPEN_BY_LICENCE = (
        "open-by-licence",
        "Nothing. If the work is closed after all, set `access` with [[set]].",
    )
    ORIGINAL_TITLE = (
        "original-title",
        "Nothing, unless you prefer a translated title: give that with [[set]].",
    )
    PLACEHOLDER = (
        "placeholder",
        "Nothing, unless there is a real value: then have the source state it.",
    )
    REBUILT_URL = "rebuilt-url", f"Check that the address works. {_ADD_BY_ADDRESS}"
    REPEATED = "repeated", "Nothing, unless the files were meant to hold different records."
    RESTRICTED = (
        "restricted",
        "Nothing, unless the file is meant to be open: then say so at the portal.",
    )
    RETIRED = (
        "retired",
        "Nothing. For a merged work, check that its successor is among the records.",
    )
    SELF_LINK = "self-link", "Nothing. The source may want to remove the link."
    SERIES_TITLE = (
        "series-title",
        "Nothing, if that is the series. Otherwise name the venue with [[set]].",
    )
    SHAPE_ADVICE = (
        "shape-advice",
        "Add or mend the value at the source, or with [[set]] in corrections.toml.",
    )
    SECRET_IN_ADDRESS = (
        "secret-in-address",
        "Take it out of the record at the source, and change it: others may have read it there.",
    )
    SHARED_DOI = (
        "shared-doi",
        "Nothing, if the DOI names a collection. Otherwise give each package its own.",
    )
    SKIPPED_FILE = "skipped-file", "Move the file away, or export the records again as JSON."
    TRIMMED_PASTE = "trimmed-paste", _ADD_BY_ADDRESS
    UNDATED = "undated", "Give the record a date at the source, or set `issued` with [[set]]."
    UNKNOWN_FORMAT = (
        "unknown-format",
        "Use a usual name for the format at the portal, map this spelling to an IRI under "
        "[mapping], or give the file's `format` with [[set]].",
    )
    UNMATCHED_CORRECTION = (
        "unmatched-correction",
        "Check the ids and values in corrections.toml with `scholarcat explain`. If the source "
        "has been mended, delete the correction.",
    )
    UNMATCHED_MAPPING = (
        "unmatched-mapping",
        "Check the rule under [mapping] in scholarcat.toml against the fields and spellings that "
        "the report lists, or delete it.",
    )
    UNREAD_COLUMN = (
        "unread-column",
        "Nothing, unless it is needed: then give it a usual heading, such as Authors or Journal.",
    )
    UNREADABLE = "unreadable", "Export or download the record again."
    UNREGISTERED_DOI = "unregistered-doi", "Register the DOI at the portal, and harvest again."
    VIOLATION = (
        "violation",
        "Mend the value at the source or with [[set]] or [[drop]] in corrections.toml, or relax "
        "the shape.",
    )

    def __new__(cls, spelling: str, advice: str = "") -> Self:
        code = str.__new__(cls, spelling)
        code._value_, code.advice = spelling, advice
        return code

    @classmethod
    def _missing_(cls, value: object) -> Self:
        """A plug-in may have codes of its own."""
        code = str.__new__(cls, value)
        code._name_ = code._value_ = str(value)
        code.advice = cls.BAD_VALUE.advice
        return code


class Finding(Struct, frozen=True, order=True, kw_only=True, omit_defaults=True, gc=False):
    """Something that a curator should know about a record.

    The message is for people. Whatever a program needs has a field, empty where it does not apply.
    """

    severity: Severity
    """`error`: a record was set aside. `warning`: something was left out. `info`: a remark."""
    source: str
    """The name of the record's source; empty where that is not known."""
    record: str
    """The record's id at its source or, without one, its file and position."""
    field: str
    """The source field, or the property for a SHACL result; empty for the whole record."""
    message: str
    code: Code
    value: str
    """The value in question."""

    work: str = ""
    """The reference of the resource that the record is part of."""
    attribute: str = ""
    """The attribute of `Resource` that a disagreement or a correction concerns."""
    winner: str = ""
    """The label of the source that won a disagreement."""
    winning_value: str = ""
    path: tuple[str, ...] = ()
    """The properties that lead to the value, for a finding that arose in the graph."""
    node: str = ""
    """The IRI of the node that a SHACL result is about, unless that is the resource itself."""
    literal: str = ""
    """What the value of a SHACL result says, without quotes, language or datatype."""
    file: str = ""
    """The key of the file whose field it is."""
    references: tuple[str, ...] = ()
    """What a correction concerns, for a finding whose source is the corrections."""
    reason: str = ""
    """Why the record was set aside, as a clause."""
    place: str = ""
    """Where the record that was set aside was read."""

    def cause(self) -> tuple[Severity, Code, str, str]:
        """One code in one field of one source, whatever the positions in the field's lists."""
        return self.severity, self.code, self.source, _POSITION.sub("[]", self.field)

    def reported(self) -> dict[str, str]:
        """The documented attributes, which are those that `convert` writes."""
        return {name: getattr(self, name) for name in REPORTED}


REPORTED = ("severity", "source", "record", "field", "message", "code", "value")


class Remark(Struct, frozen=True, omit_defaults=True, gc=False):
    """A finding that does not yet know its record."""

    severity: Severity
    code: Code
    field: str
    message: str
    value: str = ""
    path: tuple[str, ...] = ()
    node: str = ""
    literal: str = ""
    file: str = ""

    def about(self, source: str, record: str, **details: Any) -> Finding:
        stated = msgspec.structs.asdict(self)
        stated["code"] = Code(self.code)
        return Finding(source=source, record=record, **stated, **details)

    def sets_aside(self, source: str, record: str, place: str = "", work: str = "") -> Finding:
        """The error of a record, from a remark whose message is the reason."""
        message = f"Set aside: {self.message}{place and f' ({place})'}."
        error = msgspec.structs.replace(self, message=message)
        return error.about(source, record, reason=self.message, place=place, work=work)


def excerpt(raw: object) -> str:
    """Quote a value in a finding."""
    text = raw if isinstance(raw, str) else msgspec.json.encode(raw).decode()
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"
