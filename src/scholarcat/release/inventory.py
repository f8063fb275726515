"""The checksums of a release's files. A build must not copy damage into the next release."""

import hashlib
from pathlib import Path

from scholarcat.release.downloads import DOWNLOADS

CHECKSUMS = "SHA256SUMS"


def write_checksums(folder: Path, checksums: dict[str, str]) -> None:
    """List each name's SHA-256 as `sha256sum --check` reads it."""
    lines = (f"{checksum}  {name}\n" for name, checksum in checksums.items())
    (folder / CHECKSUMS).write_text("".join(lines))


def read_checksums(folder: Path) -> dict[str, str]:
    lines = (folder / CHECKSUMS).read_text(errors="replace").splitlines()
    return {name: checksum for checksum, _, name in (line.partition("  ") for line in lines)}


def write_inventory(release: Path) -> None:
    # The downloads were summed while they were written.
    known = {f"{DOWNLOADS}/{n}": one for n, one in read_checksums(release / DOWNLOADS).items()}
    # Empty files are the store's lock and log, which copying tools may drop without harm.
    files = [path for path in sorted(release.rglob("*")) if path.is_file() and path.stat().st_size]
    names = [path.relative_to(release).as_posix() for path in files]
    write_checksums(release, {name: known.get(name) or _checksum(release / name) for name in names})


def is_intact(release: Path) -> bool:
    try:
        listed = read_checksums(release)
        return bool(listed) and all(_checksum(release / name) == listed[name] for name in listed)
    except (OSError, ValueError):
        return False


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
