"""A workspace on disk, and the lock that admits one writer."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from scholarcat.base.errors import InputError, ScholarcatError
from scholarcat.base.files import display_name
from scholarcat.config.settings import load_config
from scholarcat.ledger.ledger import Ledger, open_ledger
from scholarcat.pipeline.options import DEFAULT_BASE_IRI
from scholarcat.workspace.switching import CURRENT, release_names

LEDGER_FILE = "ledger.sqlite"
LOCK_FILE = ".lock"


class Workspace:
    def __init__(self, path: Path) -> None:
        self.config = load_config(path)
        self.path = path.absolute()
        self.base_iri = self.config.catalog.base_iri or DEFAULT_BASE_IRI
        self._lock = FileLock(self.path / LOCK_FILE, timeout=0)
        self._require_ledger()

    def _require_ledger(self) -> None:
        """A new, empty ledger would replace the catalogue, and forget what was removed."""
        ledger = self.path / LEDGER_FILE
        if ledger.is_file() and ledger.stat().st_size:
            return
        # A link may lead to a disk that is not mounted.
        if ledger.is_symlink() or os.path.lexists(self.path / CURRENT) or release_names(self.path):
            raise InputError(
                f"the ledger {display_name(ledger)} is missing or empty, though this workspace "
                "has been used; restore it from a backup, or copy it from the original workspace. "
                "To start afresh, copy only the .toml files to a new folder"
            )

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Be the only writer. The system frees the lock however the process ends."""
        try:
            self._lock.acquire()
        except Timeout:
            raise ScholarcatError(
                f"another scholarcat command is writing to {display_name(self.path)}; "
                "try again when it has finished"
            ) from None
        try:
            yield
        finally:
            self._lock.release()

    def ledger(self) -> AbstractContextManager[Ledger]:
        return open_ledger(self.path / LEDGER_FILE)
