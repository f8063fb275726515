"""A bounded queue before a few places to work in, shared fairly between visitors."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from ipaddress import IPv6Address, IPv6Network

from scholarcat.base.errors import busy

MAX_WAIT_SECONDS = 5.0
# Work that is shorter than this is never stopped for the sake of another visitor.
PROTECTED_SECONDS = 1.0


def visitor_at(host: str) -> str:
    """One IPv6 subscriber has a whole /64 network of addresses to choose from."""
    if ":" not in host:
        return host
    try:
        address = IPv6Address(host)
    except ValueError:
        return host
    return str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False))


@dataclass(eq=False)
class Ticket:
    visitor: str
    started: float = 0.0
    decided: asyncio.Event = field(default_factory=asyncio.Event)


class Admission:
    """One visitor may use every place, but only while nobody else wants one."""

    def __init__(self, places: int, queue: int) -> None:
        self._places = places
        self._queue = queue
        self.running: list[Ticket] = []
        self.waiting: list[Ticket] = []

    @asynccontextmanager
    async def place(self, visitor: str) -> AsyncIterator[Ticket]:
        ticket = Ticket(visitor)
        self.waiting.append(ticket)
        try:
            self._fill_places()
            if ticket not in self.running:
                await self._wait(ticket)
            yield ticket
        finally:
            for tickets in (self.running, self.waiting):
                if ticket in tickets:
                    tickets.remove(ticket)
            self._fill_places()

    def should_give_way(self, ticket: Ticket) -> bool:
        """Tell whether long work holds a place that is rightly another visitor's."""
        own = [other for other in self.running if other.visitor == ticket.visitor]
        if ticket is not own[-1] or time.monotonic() - ticket.started < PROTECTED_SECONDS:
            return False
        shares = _shares(self.running)
        return any(shares[other.visitor] < len(own) - 1 for other in self.waiting)

    async def _wait(self, ticket: Ticket) -> None:
        if len(self.waiting) > self._queue:
            self._turn_away_greediest()
        timer = asyncio.get_running_loop().call_later(MAX_WAIT_SECONDS, ticket.decided.set)
        try:
            await ticket.decided.wait()
        finally:
            timer.cancel()
        if ticket not in self.running:
            raise busy("The server is busy")

    def _turn_away_greediest(self) -> None:
        shares = _shares(self.running + self.waiting)
        ticket = max(reversed(self.waiting), key=lambda one: shares[one.visitor])
        self.waiting.remove(ticket)
        ticket.decided.set()

    def _fill_places(self) -> None:
        while self.waiting and len(self.running) < self._places:
            ticket = self._neediest()
            self.waiting.remove(ticket)
            self.running.append(ticket)
            ticket.started = time.monotonic()
            ticket.decided.set()

    def _neediest(self) -> Ticket:
        if len(self.waiting) == 1:
            return self.waiting[0]
        shares = _shares(self.running)
        return min(self.waiting, key=lambda one: shares[one.visitor])


def _shares(tickets: list[Ticket]) -> Counter[str]:
    return Counter(ticket.visitor for ticket in tickets)
