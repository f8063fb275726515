"""Withdrawing records, with a guard against a source that has lost its data."""

from collections.abc import Sequence

from scholarcat.base.errors import ScholarcatError
from scholarcat.harvest.session import Session, Tally
from scholarcat.ledger.claims import FILE, LINK, REQUEST, counts_by_holder, release
from scholarcat.ledger.harvests import save_history
from scholarcat.sources.harvesting import Answer


class TooManyWithdrawalsError(ScholarcatError):
    pass


def check_share(session: Session, lost: int, held: int, cause: str) -> None:
    # One record may always go, or a source of three could never lose any unattended.
    if lost > 1 and lost * 4 > held and not session.allow_withdrawals:
        raise TooManyWithdrawalsError(
            f"{cause}, which is over a quarter. None of these was withdrawn; "
            "if this is right, run `harvest` or `update` with --allow-withdrawals"
        )


class Withdrawal:
    """Collects the records that leave one holder, and lets them go together or not at all."""

    def __init__(self, session: Session, holder: str, source: str, held: Sequence[str]) -> None:
        self._session = session
        self._holder = holder
        self._source = source
        self._held = set(held)
        self._leaving: list[Answer] = []
        self._lost = 0

    def add(self, answer: Answer, *, replaced: bool = False) -> None:
        """`replaced`: the holder has taken the record that this one was merged into."""
        self._leaving.append(answer._replace(records=()))
        self._lost += not (replaced or answer.merged_into in self._held)
        cause = f"at least {self._lost:,} of {len(self._held):,} records would be withdrawn"
        check_share(self._session, self._lost, len(self._held), cause)

    def carry_out(self, tally: Tally) -> None:
        ledger = self._session.ledger
        with ledger.transaction():
            for answer in self._leaving:
                self._session.note_merge(self._source, answer, tally)
                release(ledger, self._holder, self._source, answer.asked)
        tally.withdrawn += self._lost


def retire_dropped_sources(session: Session, tally: Tally) -> None:
    """Let go of the records of sources that the configuration no longer has in that form."""
    ledger = session.ledger
    known = {*session.config.named_sources(), FILE, REQUEST, LINK}
    for holder, held in counts_by_holder(ledger).items():
        if holder in known:
            continue
        (lost,) = ledger.column(
            "SELECT count(*) FROM claims AS dropped WHERE holder = ?1 AND NOT EXISTS"
            " (SELECT 1 FROM claims WHERE record = dropped.record AND holder NOT IN (?1, ?2))",
            holder,
            LINK,
        )
        cause = f"`{holder}` is no longer configured, and {lost:,} of its {held:,} records would go"
        check_share(session, lost, held, cause)
        with ledger.transaction():
            ledger.connection.execute("DELETE FROM claims WHERE holder = ?", (holder,))
            save_history(ledger, holder, None)
        tally.withdrawn += lost
