"""From the mapped records of one group to their resources."""

from scholarcat.merge.access import settle_access
from scholarcat.merge.combine import combine
from scholarcat.merge.corrections.works import Corrector
from scholarcat.merge.grouping import partition
from scholarcat.model.findings import Finding
from scholarcat.model.resource import Resource


def merge_records(
    records: list[Resource], findings: list[Finding], corrector: Corrector | None = None
) -> list[Resource]:
    """A resource that a correction hides comes back with `withheld` set."""
    if corrector:
        records = list(map(corrector.before_merging, records))
    resources = [combine(same, findings) for same in partition(records, findings)]
    if corrector:
        resources = [corrector.after_merging(one, records) for one in corrector.join(resources)]
    return [settle_access(one, records, findings) for one in resources]
