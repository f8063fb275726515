"""Another name for `Contents`."""

import gzip
import io
import os
import sqlite3
from functools import cached_property
from typing import Self

from scholarcat.release.contents import Contents, Member

__all__ = ["Member", "NodeIndex"]


class NodeIndex(Contents):
    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        if "_dump" in vars(self):
            self._dump.close()

    @property
    def _db(self) -> sqlite3.Connection:
        return self.db

    @cached_property
    def _dump(self) -> io.FileIO:
        file = io.FileIO(os.memfd_create("dump"), "w+")
        file.write(gzip.decompress((self.folder / "downloads/dump.ttl.gz").read_bytes()))
        return file
