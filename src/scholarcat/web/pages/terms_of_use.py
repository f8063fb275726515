"""On what terms a work may be used: its licence, those of its files, and terms in words."""

from collections import Counter
from typing import NamedTuple

from scholarcat.workspace.blocks import Block, Blocks


class FileLicence(NamedTuple):
    licence: Block
    files: int


class TermsOfUse(NamedTuple):
    licence: Block
    file_licences: list[FileLicence]
    """Those that are not the work's own, the commonest first."""
    files: int
    statements: list[str]
    file_statements: list[str]


def terms_of_use(work: Block, blocks: Blocks) -> TermsOfUse:
    licence = blocks.first(work, "dct:license")
    files = blocks.linked(work, "dcat:distribution")
    uses = Counter(iri for one in files for iri in one.values("dct:license") if iri != licence.iri)
    statements = _statements([work], blocks)
    return TermsOfUse(
        licence=licence,
        file_licences=[FileLicence(blocks.node(iri), count) for iri, count in uses.most_common()],
        files=len(files),
        statements=statements,
        file_statements=[one for one in _statements(files, blocks) if one not in statements],
    )


def _statements(nodes: list[Block], blocks: Blocks) -> list[str]:
    """An open-access route is a rights statement too, but says nothing of reuse."""
    rights = (one for node in nodes for one in blocks.linked(node, "dct:rights"))
    worded = (one.label for one in rights if not one.value("skos:notation"))
    return list(dict.fromkeys(filter(None, worded)))
