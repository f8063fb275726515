"""Files at any fsspec location, and the tables of rows that stages leave for each other there."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias

import fsspec
import pyarrow
from fsspec.implementations.local import LocalFileSystem

from scholarcat.base.errors import InputError, ScholarcatError
from scholarcat.base.files import display_name, replacing
from scholarcat.base.secrets import check_login, shown_address, without_secrets


class MissingError(ScholarcatError):
    pass


@contextmanager
def _naming(place: object) -> Iterator[None]:
    """Each kind of storage has errors of its own, and some quote a URL with its password."""
    try:
        yield
    except Exception as error:
        cause = error.__cause__ or error
        kind, text = ScholarcatError, getattr(cause, "strerror", None) or str(cause) or repr(cause)
        if isinstance(error, FileNotFoundError) and not isinstance(error.__cause__, OSError):
            kind, text = MissingError, "there is no such file or folder"
        raise kind(without_secrets(f"{place}: {text}", str(place))) from None


@dataclass(frozen=True)
class Location:
    system: fsspec.AbstractFileSystem
    path: str

    @classmethod
    def parse(cls, address: str) -> "Location":
        if "://" not in address or address.startswith("file://"):
            return cls(LocalFileSystem(), str(Path(address.removeprefix("file://")).absolute()))
        check_login(address)
        try:
            with _naming(address):
                # Other machines write here too, so a remembered listing would mislead.
                system, path = fsspec.url_to_fs(address, use_listings_cache=False)
        except ScholarcatError as error:
            raise InputError(str(error)) from None
        return cls(system, path.rstrip("/"))

    def __truediv__(self, name: str) -> "Location":
        return Location(self.system, f"{self.path}/{name}" if self.path else name)

    def __str__(self) -> str:
        if self.is_local:
            return display_name(Path(self.path))
        return shown_address(self.system.unstrip_protocol(self.path))

    @property
    def is_local(self) -> bool:
        return isinstance(self.system, LocalFileSystem)

    def is_within(self, folder: "Location") -> bool:
        """Also true for the folder itself, however a local path is spelt."""
        if self.is_local and folder.is_local:
            return Path(self.path).resolve().is_relative_to(Path(folder.path).resolve())
        return f"{self}/".startswith(f"{folder}/")

    def details(self) -> dict[str, Any]:
        with _naming(self):
            return dict(self.system.info(self.path))

    def is_folder(self) -> bool:
        with _naming(self):
            return bool(self.system.isdir(self.path))

    def files(self) -> dict[str, dict[str, Any]]:
        """What is known of each file below it, by its name from here down."""
        with _naming(self):
            found = self.system.find(self.path, detail=True)
        names = {path.removeprefix(f"{self.path}/"): found[path] for path in sorted(found)}
        # Some programs mark a folder in a bucket with an empty object.
        return {name: one for name, one in names.items() if name and not name.endswith("/")}

    def read(self) -> bytes:
        with _naming(self):
            return bytes(self.system.cat_file(self.path))

    def write(self, content: bytes) -> None:
        """Dask can run a task twice at once, so no reader may see half a file."""
        with _naming(self):
            # An object store has no folders, and would make a bucket of a mistyped name.
            if not self.system.async_impl:
                self.system.makedirs(self.path.rpartition("/")[0], exist_ok=True)
            if not self.is_local:
                self.system.pipe_file(self.path, content)
                return
            with replacing(Path(self.path)) as file:
                file.write(content)

    def remove(self) -> None:
        with _naming(self):
            if not self.is_local:
                self.system.rm(self.path, recursive=True)
            elif Path(self.path).is_dir():
                shutil.rmtree(self.path)
            else:
                Path(self.path).unlink()

    @contextmanager
    def fetched(self) -> Iterator[Path]:
        """A copy on this machine. A failing disk or connection must not pass for a cut file."""
        with TemporaryDirectory(prefix="scholarcat-") as folder:
            with _naming(self):
                self.system.get_file(self.path, f"{folder}/input")
            yield Path(folder, "input")


Row: TypeAlias = tuple[str, bytes]
"""A key to shuffle by, and a packed value."""

SCHEMA = pyarrow.schema({"key": pyarrow.large_string(), "value": pyarrow.large_binary()})


def write_table(location: Location, rows: list[Row]) -> None:
    columns = [[key for key, _ in rows], [value for _, value in rows]]
    sink = pyarrow.BufferOutputStream()
    options = pyarrow.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
    with pyarrow.ipc.new_stream(sink, SCHEMA, options=options) as writer:
        writer.write_table(pyarrow.table(columns, schema=SCHEMA))
    location.write(sink.getvalue().to_pybytes())


def read_table(location: Location) -> pyarrow.Table:
    return pyarrow.ipc.open_stream(location.read()).read_all()


def rows_of(table: pyarrow.Table) -> list[Row]:
    return list(zip(table["key"].to_pylist(), table["value"].to_pylist(), strict=True))
