"""What a release still holds of all that was removed, hidden or made private since it was built."""

from collections.abc import Iterator

from scholarcat.merge.corrections import Corrections
from scholarcat.model import Remark, Resource
from scholarcat.rdf.minting import resource_key
from scholarcat.sources.mapping import map_record
from scholarcat.values.references import digest
from scholarcat.workspace.blocks import Blocks
from scholarcat.workspace.contents import Contents, contents_of
from scholarcat.workspace.forbidden import broken_corrections
from scholarcat.workspace.ledger import Held, Ledger
from scholarcat.workspace.release import Release

_NAMED = 3


def withdrawn_from(release: Release, ledger: Ledger, corrections: Corrections) -> str:
    """In words, and empty if the release may be published."""
    with contents_of(release) as contents:
        records = contents.published()
        found = {
            id: f"{id} (removed or made private)"
            for source, id, _iri in records
            if ledger.is_suppressed(source, id)
        }
        for held in _closed(release, contents, ledger):
            found.setdefault(held.id, f"{held.id} (its source has withdrawn it, or a file of it)")
        for one in broken_corrections(release, contents, ledger, corrections):
            found[one.place] = f"what {one.place} of corrections.toml withholds"
    more = f" and {len(found) - _NAMED:,} more" if len(found) > _NAMED else ""
    return ", ".join([*found.values()][:_NAMED]) + more


def remaining_records(release: Release, contents: Contents, ledger: Ledger) -> list[Held]:
    """Those of a release that may stay, in the versions that it has unless these show too much."""
    closed = {held[:2]: held for held in _closed(release, contents, ledger)}
    current = {held[:2] for held in ledger.current()}
    published = {record[:2] for record in contents.published()}
    query = "SELECT source, id, digest FROM inputs ORDER BY source, id"
    return [
        closed.get(held[:2], held)
        for held in map(Held._make, contents.db.execute(query))
        # A match in ORKG adds to a work, and is not listed as one of its records.
        if (held[:2] in published or held.source == "orkg")
        and held[:2] in current
        and not ledger.is_suppressed(held.source, held.id)
    ]


def _closed(release: Release, contents: Contents, ledger: Ledger) -> Iterator[Held]:
    """The newer versions that withhold their record, or restrict a file that the release offers."""
    query = "SELECT 1 FROM inputs WHERE source = ? AND id = ? AND digest != ?"
    changed = (held for held in ledger.current() if contents.db.execute(query, held).fetchone())
    with Blocks(release.path) as blocks:
        for held in changed:
            iri = contents.resource_from(held.source, held.id)
            resource = _mapped(ledger, held) if iri else None
            if not (iri and resource):
                continue
            base_iri = release.manifest.base_iri
            folder = f"{base_iri}distribution/{resource_key(iri, base_iri)}/"
            files = (blocks.read(folder + digest(f.key)) for f in resource.files if f.restricted)
            if resource.withheld or any(one and not one.value("dct:accessRights") for one in files):
                yield held


def _mapped(ledger: Ledger, held: Held) -> Resource | None:
    record = ledger.record(held)
    try:
        mapped = map_record(record)
    except Exception:
        # The build reports a record that trips a fault. It says nothing of a withdrawal.
        return None
    return None if isinstance(mapped, Remark) else mapped.resource
