"""What a release's blocks say of a work, as search and the pages both need it."""

import re

from scholarcat.values.titles import full_title
from scholarcat.workspace.blocks import Block, Blocks

_ACCESS_RIGHTS = {
    "PUBLIC": "open",
    "RESTRICTED": "restricted",
    "NON_PUBLIC": "closed",
    "SENSITIVE": "closed",
    "CONFIDENTIAL": "closed",
}
_KINDS = {
    "ComputerProgram": "Software",
    "DataFile": "Dataset",
    "Expression": "Work",
    "ReportDocument": "Report",
    "SpecificationDocument": "Standard",
}


def kind_of(node: Block) -> str:
    """The name of its most exact FaBiO class."""
    kinds = (one[6:] for one in node.classes if one.startswith("fabio:"))
    return next((kind for kind in kinds if kind != "Expression"), "Expression")


def kind_label(kind: str) -> str:
    return _KINDS.get(kind) or re.sub("(?<=[a-z])(?=[A-Z])", " ", kind).capitalize()


def title_of(work: Block) -> str:
    """With its subtitle, and with any formula as deposited."""
    return full_title(work.label, work.value("fabio:hasSubtitle"))


def date_of(work: Block) -> str:
    return work.value("dct:issued") or work.value("dct:created")


def access_of(work: Block, blocks: Blocks) -> str:
    if any(one.value("skos:notation") == "closed" for one in blocks.linked(work, "dct:rights")):
        return "closed"
    return _ACCESS_RIGHTS.get(work.value("dct:accessRights").rpartition("/")[2], "unknown")


def licence_label(licence: Block) -> str:
    return licence.label or re.sub(r"^https?://(www\.)?", "", licence.iri)


def source_records(work: Block, blocks: Blocks) -> list[Block]:
    """The leading one first."""
    # The record has the key of the work's other parts, and every work has a score.
    base, _, key = work.value("dqv:hasQualityMeasurement").rpartition("/quality/")
    return list(map(blocks.read, blocks.read(f"{base}/record/{key}").values("prov:wasDerivedFrom")))
