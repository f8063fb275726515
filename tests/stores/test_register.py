from datetime import UTC, datetime

from scholarcat.release.reader import Manifest
from scholarcat.stores.live_graph import Load, live_load, needless_loads, next_load

NOON = datetime(2026, 1, 1, 12, tzinfo=UTC)


def finished(number, at, token="a"):
    built = f"2026-01-01T{at}Z"
    manifest = Manifest(digest="", built=built, base_iri="", title="", resources=0, triples=0)
    return Load(number, token, manifest)


def test_the_start_decides_what_is_live_and_not_the_clock():
    loads = [finished(1, "11:59:00"), finished(2, "03:00:00"), Load(3, "a")]
    assert live_load(loads) == loads[1]
    assert next_load(loads).number == 4
    assert live_load([Load(1, "a")]) is None


def test_a_graph_is_needless_once_nobody_can_be_reading_or_filling_it():
    long_replaced, just_replaced = finished(1, "09:00:00"), finished(2, "10:00:00")
    overtaken, live, running = Load(3, "a"), finished(3, "11:59:58", "b"), Load(4, "a")
    loads = [long_replaced, just_replaced, overtaken, live, running]
    assert needless_loads(loads, NOON) == [long_replaced, overtaken]
    assert needless_loads([running], NOON) == []
