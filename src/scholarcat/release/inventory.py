"""The checksums of a release's files. A build must not copy damage into the next release."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from scholarcat.release.reader import CHECKSUMS, DOWNLOADS


def write_checksums(folder: Path, checksums: Iterable[tuple[str, str]]) -> None:
    """List (name, SHA-256) as `sha256sum --check` reads it."""
    lines = (f"{checksum}  {name}\n" for name, checksum in checksums)
    (folder / CHECKSUMS).write_text("".join(lines))


def write_inventory(release: Path) -> None:
    # The downloads, which are most of the bytes, were summed while they were written.
    known = {f"{DOWNLOADS}/{name}": one for name, one in _listed(release / DOWNLOADS).items()}
    # Empty files are the store's lock and log, which copying tools may drop without harm.
    files = [path for path in sorted(release.rglob("*")) if path.is_file() and path.stat().st_size]
    names = [path.relative_to(release).as_posix() for path in files]
    write_checksums(release, [(one, known.get(one) or _checksum(release / one)) for one in names])


def is_intact(release: Path) -> bool:
    try:
        listed = _listed(release)
        return bool(listed) and all(_checksum(release / name) == listed[name] for name in listed)
    except (OSError, ValueError):
        return False


def _listed(folder: Path) -> dict[str, str]:
    lines = (line.split("  ") for line in (folder / CHECKSUMS).read_text().splitlines())
    return {name: checksum for checksum, name in lines}


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
