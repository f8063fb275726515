"""What can be loaded: a release, or a folder of parts. Both are read as checked N-Triples."""

import gzip
import hashlib
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, cast

from scholarcat.base.errors import InputError, ScholarcatError
from scholarcat.base.secrets import check_login, without_secrets
from scholarcat.pipeline.manifest import MANIFEST, Manifest, parse_manifest
from scholarcat.rdf.formats import N_TRIPLES
from scholarcat.release.files import download_name
from scholarcat.release.reader import Release
from scholarcat.values.urls import is_iri

_Opener = Callable[[str], AbstractContextManager[BinaryIO]]


@dataclass(frozen=True, kw_only=True)
class Dump:
    label: str
    digest: str
    """Equal for equal content."""
    base_iri: str
    resources: int
    triples: int
    counts_by_value: bool
    """Whether `triples` counts two spellings of one value once, as the embedded store does."""
    files: dict[str, str]
    """The SHA-256 of each, by its name."""
    open: _Opener

    def chunks(self, size: int) -> Iterator[list[bytes]]:
        """Lines of about `size` bytes. A damaged file raises, at the latest after its last line."""
        for name, checksum in self.files.items():
            with self.open(name) as packed:
                summing = _Summing(packed)
                try:
                    with gzip.open(cast(BinaryIO, summing)) as lines:
                        yield from _chunks(cast(BinaryIO, lines), size)
                except (EOFError, zlib.error, gzip.BadGzipFile) as error:
                    raise self._damaged(name, str(error)) from None
            if summing.hash.hexdigest() != checksum:
                raise self._damaged(name, "its checksum is not the listed one")

    def _damaged(self, name: str, cause: str) -> ScholarcatError:
        return ScholarcatError(f"{name} of {self.label} is damaged ({cause})")


def release_dump(release: Release) -> Dump:
    """The dump holds the release, which keeps it from being pruned."""
    name = download_name(N_TRIPLES, packed=True)
    return Dump(
        label=f"release {release.name}",
        digest=release.manifest.digest,
        base_iri=release.manifest.base_iri,
        resources=release.manifest.resources,
        triples=release.manifest.triples,
        counts_by_value=True,
        files={name: release.downloads[name].checksum},
        open=release.open_download,
    )


def folder_dump(location: str) -> Dump:
    # An address can hold a password, or a signature after `?`.
    is_remote = "://" in location
    label = "the remote folder" if is_remote else location
    opener = _remote_opener(location) if is_remote else _local_opener(Path(location))
    try:
        with opener(MANIFEST) as file:
            manifest = parse_manifest(file.read(), f"{MANIFEST} of {label}")
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(
            f"{label} has no {MANIFEST}; name a folder that `convert --scheduler` has finished"
        ) from None
    _check_manifest(manifest, label, opener)
    checksums = " ".join((manifest.base_iri, *(part.sha256 for part in manifest.parts)))
    return Dump(
        label=label,
        digest=hashlib.sha256(checksums.encode()).hexdigest(),
        base_iri=manifest.base_iri,
        resources=manifest.summary.resources,
        triples=manifest.triples,
        counts_by_value=False,
        files={part.name: part.sha256 for part in manifest.parts},
        open=opener,
    )


def _check_manifest(manifest: Manifest, label: str, opener: _Opener) -> None:
    """A load can take hours, so what is missing had better show now."""
    if not is_iri(manifest.base_iri):
        raise InputError(f"the base IRI in {MANIFEST} of {label} is no IRI")
    for part in manifest.parts:
        if Path(part.name).name != part.name or "\0" in part.name:
            raise InputError(f"{MANIFEST} of {label} names a file outside its folder")
        try:
            with opener(part.name):
                pass
        except FileNotFoundError:
            raise InputError(f"{label} lacks {part.name}, which its {MANIFEST} lists") from None


def _local_opener(folder: Path) -> _Opener:
    return lambda name: (folder / name).open("rb")


def _remote_opener(location: str) -> _Opener:
    try:
        import fsspec
    except ImportError:
        raise InputError("a remote folder needs the extra: install scholarcat[cluster]") from None
    check_login(location)
    try:
        files, root = fsspec.core.url_to_fs(location)
    except Exception as error:
        cause = without_secrets(str(error), location) or type(error).__name__
        raise InputError(f"the remote folder cannot be opened ({cause})") from None
    return lambda name: _RemoteFile(lambda: files.open(f"{root.rstrip('/')}/{name}", "rb"), name)


class _RemoteFile(AbstractContextManager[BinaryIO]):
    """Each file system of fsspec has errors of its own, whose text may repeat the address."""

    def __init__(self, open: Callable[[], BinaryIO], name: str) -> None:
        self._name = name
        self._file = cast(BinaryIO, self._guarded(open))

    def read(self, size: int = -1) -> bytes:
        return cast(bytes, self._guarded(lambda: self._file.read(size)))

    def __exit__(self, *_error: object) -> None:
        self._file.close()

    def _guarded(self, step: Callable[[], object]) -> object:
        try:
            return step()
        except FileNotFoundError:
            raise FileNotFoundError(2, "the remote folder lacks it", self._name) from None
        except Exception as error:
            kind = type(error).__name__
            raise ScholarcatError(
                f"cannot read {self._name} of the remote folder ({kind})"
            ) from None


class _Summing:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.hash = hashlib.sha256()

    def read(self, size: int) -> bytes:
        content = self._file.read(size)
        self.hash.update(content)
        return content


def _chunks(file: BinaryIO, size: int) -> Iterator[list[bytes]]:
    """A chunk goes on while its subject does, up to twice the size, to keep its values together."""
    following = file.readline()
    while following:
        lines = [following, *file.readlines(size)]
        subject, room = lines[-1].partition(b" ")[0] + b" ", size
        while (following := file.readline()).startswith(subject) and room > 0:
            lines.append(following)
            room -= len(following)
        yield lines
