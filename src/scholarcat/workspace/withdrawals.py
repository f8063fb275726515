"""What a release still holds of all that was removed, hidden or made private since it was built."""

from collections.abc import Iterator
from itertools import chain

from scholarcat.merge.corrections import Corrections
from scholarcat.workspace.contents import Contents, contents_of
from scholarcat.workspace.forbidden import broken_corrections
from scholarcat.workspace.ledger import Ledger
from scholarcat.workspace.release import Release

_NAMED = 3


def withdrawn_from(release: Release, ledger: Ledger, corrections: Corrections) -> str:
    """In words, and empty if the release may be published."""
    with contents_of(release) as contents:
        broken = broken_corrections(release, contents, ledger, corrections)
        found = list(
            dict.fromkeys(
                chain(
                    (f"{id} (removed or made private)" for id in _suppressed(contents, ledger)),
                    (f"what {one.place} of corrections.toml withholds" for one in broken),
                )
            )
        )
    more = f" and {len(found) - _NAMED:,} more" if len(found) > _NAMED else ""
    return ", ".join(found[:_NAMED]) + more


def _suppressed(contents: Contents, ledger: Ledger) -> Iterator[str]:
    return (id for source, id, _iri in contents.published() if ledger.is_suppressed(source, id))
