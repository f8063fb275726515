import asyncio

from scholarcat.base.errors import RefusalError
from scholarcat.sparql import admission
from scholarcat.sparql.admission import Admission, visitor_at


def outcomes(gate, visitors):
    """Let the visitors arrive in order, and list who got in or was refused, as it happened."""
    events = []

    async def visit(visitor):
        try:
            async with gate.place(visitor):
                events.append(visitor)
                await asyncio.sleep(0.01)
        except RefusalError as refusal:
            events.append(f"{visitor} {refusal.status}")

    async def visit_all():
        await asyncio.gather(*map(visit, visitors))

    asyncio.run(visit_all())
    assert gate.running == gate.waiting == []
    return events


def test_a_full_queue_refuses_before_any_work_ends():
    assert outcomes(Admission(1, 1), "aaa") == ["a", "a 503", "a"]


def test_without_a_queue_a_free_place_is_still_given():
    assert outcomes(Admission(2, 0), "abc") == ["a", "b", "c 503"]


def test_a_free_place_goes_to_the_visitor_with_the_fewest():
    assert outcomes(Admission(2, 5), "aaaab")[:3] == ["a", "a", "b"]


def test_one_visitor_cannot_keep_others_out_of_the_queue():
    assert outcomes(Admission(1, 2), "aaab") == ["a", "a 503", "a", "b"]


def test_waiting_is_bounded(monkeypatch):
    monkeypatch.setattr(admission, "MAX_WAIT_SECONDS", 0)
    assert outcomes(Admission(1, 5), "ab") == ["a", "b 503"]


def test_the_addresses_of_one_ipv6_subscriber_are_one_visitor():
    assert visitor_at("2001:db8:0:1::1") == visitor_at("2001:db8:0:1:ffff::2")
    assert visitor_at("2001:db8:0:1::1") != visitor_at("2001:db8:0:2::1")
    assert visitor_at("::ffff:192.0.2.1") == visitor_at("192.0.2.1") != visitor_at("192.0.2.2")
