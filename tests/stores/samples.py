"""What the tests load."""

import gzip
import hashlib

import msgspec

from scholarcat.orkg.record import FoundContribution, FoundPaper, Thing, match_record
from scholarcat.pipeline.manifest import MANIFEST, Manifest, Part
from scholarcat.sources.reading import read_records
from tests.curation.workspaces import VELTEN, ckan, crossref, tide_records
from tests.support import EXAMPLES, shared

BASE = "http://localhost:8000/"
ODD_DOI = "10.5555/a<b#c'(d);é"
_LUXEMBOURG = {"id": "https://ror.org/036x5ad56", "id-type": "ROR"}


def sample_records(folder):
    """The examples, the tide records, a match in ORKG, and every hundredth record of the corpus."""
    for path in sorted(shared("corpus/records").rglob("*.jsonl.gz")):
        lines = gzip.decompress(path.read_bytes()).splitlines(keepends=True)[::100]
        (folder / path.stem).write_bytes(b"".join(line for line in lines if len(line) < 40_000))
    contribution = FoundContribution("R2", "Contribution 1", [Thing("R3", "Tide prediction")])
    match = match_record("10.5555/tides", [FoundPaper("R1", "Tide tables", [], [contribution])])
    odd = crossref("odd", DOI=ODD_DOI, title=['Ébb "and" flow \\u0041 😀'])
    timed = ckan(2, temporal_resolution="P1M2DT10S")
    link = {"is-preprint-of": [{"id-type": "doi", "id": "10.5555/waves"}]}
    author = {"family": "Velten", "ORCID": VELTEN, "affiliation": [{"id": [_LUXEMBOURG]}]}
    draft = crossref("draft", type="posted-content", relation=link, author=[author])
    return [*read_records([EXAMPLES, folder]), *tide_records(), match, odd, timed, draft]


def numbered(count, word="Work"):
    """Lines of N-Triples, one for each subject."""
    title = "<http://purl.org/dc/terms/title>"
    return [f'<{BASE}work/{number}> {title} "{word} {number}" .\n' for number in range(count)]


def write_parts(folder, lines, **stated):
    """A folder as `convert --scheduler` writes it, with two parts."""
    folder.mkdir(exist_ok=True)
    half, parts = len(lines) // 2, []
    for number, own in enumerate((lines[:half], lines[half:])):
        name, content = f"part-{number}.nt.gz", gzip.compress("".join(own).encode(), mtime=0)
        (folder / name).write_bytes(content)
        parts.append(Part(name, len(own), len(content), hashlib.sha256(content).hexdigest()))
    fields = {"run": "test", "base_iri": BASE, "triples": len(lines), "parts": parts} | stated
    manifest = Manifest(format="scholarcat-parts", version=1, **fields)
    (folder / MANIFEST).write_bytes(msgspec.json.encode(manifest))
    return folder
