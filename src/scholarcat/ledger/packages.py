from typing import Any  # SCAFFOLD

from scholarcat.ledger.ledger import Ledger
from scholarcat.ledger.names import DatasetNames
from scholarcat.ledger.names import could_be_a_name as could_be_a_name


class PackageHistory:
    def __init__(self, ledger: Ledger) -> None:
        self._names = DatasetNames(ledger)

    def bearers(self, *arguments: Any) -> list[str]:
        return [id for _source, id in self._names.bearers(*arguments)]

    def find(self, *arguments: Any, as_of: str) -> str | None:
        key = self._names.find(*arguments, as_of=as_of)
        return key and key[1]
