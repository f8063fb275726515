"""Why a record is held. It is published for as long as anything claims it."""

from typing import NamedTuple

from scholarcat.ledger.ledger import Ledger

FILE = "file"
"""The holder of records that were added from files."""
REQUEST = "request"
"""The holder of records that were added by their identifiers."""
LINK = "link"
"""The holder of records that were fetched because another record leads to them."""


class Claim(NamedTuple):
    holder: str
    """The name of a configured source, or one of the three above."""
    confirmed: str
    """When the holder last saw the record."""
    via: str = ""
    """For `LINK`, the DOI that was looked up. For `REQUEST` of a dataset, the portal named."""


def stake(ledger: Ledger, key: int, claim: Claim) -> None:
    ledger.connection.execute(
        "REPLACE INTO claims (record, holder, confirmed, via) VALUES (?, ?, ?, ?)", (key, *claim)
    )


def claimed_ids(ledger: Ledger, holder: str, source: str) -> dict[str, str]:
    """The ids of a holder's records, each with the time when it was last confirmed."""
    query = (
        "SELECT id, confirmed FROM live_claims JOIN records ON key = record"
        " WHERE holder = ? AND source = ? ORDER BY id"
    )
    return dict(ledger.connection.execute(query, (holder, source)))


def release(ledger: Ledger, holder: str, source: str, id: str) -> None:
    ledger.connection.execute(
        "DELETE FROM claims WHERE holder = ?"
        " AND record = (SELECT key FROM records WHERE source = ? AND id = ?)",
        (holder, source, id),
    )


def counts_by_holder(ledger: Ledger) -> dict[str, int]:
    query = "SELECT holder, count(DISTINCT record) FROM live_claims GROUP BY holder"
    return dict(ledger.connection.execute(query))
