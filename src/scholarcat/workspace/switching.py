"""The releases of a workspace: `releases/1`, `releases/2` and so on, and the link `current`."""

import fcntl
import gc
import logging
import os
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from weakref import WeakSet

from scholarcat.base.errors import InputError, ScholarcatError
from scholarcat.base.files import display_name
from scholarcat.pipeline.options import DEFAULT_BASE_IRI
from scholarcat.release.reader import MANIFEST, Release, ReleaseGoneError
from scholarcat.release.timeline import TIMELINE_SUFFIX

RELEASES = "releases"
CURRENT = "current"

_EXPORT = ".export-"
_PATIENCE_SECONDS = 20
_COLLECTION_SECONDS = 2

logger = logging.getLogger(__name__)


def release_names(workspace: Path) -> list[str]:
    """The oldest first."""
    found = (path.parent.name for path in (workspace / RELEASES).glob(f"*/{MANIFEST}"))
    return sorted(filter(_is_number, found), key=int)


def _is_number(name: str) -> bool:
    return name.isascii() and name.isdecimal()


def current_name(workspace: Path) -> str | None:
    link = workspace / CURRENT
    try:
        return link.readlink().name
    except FileNotFoundError:
        return None
    except OSError:
        if link.is_symlink():
            raise
    return _original_of(link, workspace)


def _original_of(copy: Path, workspace: Path) -> str | None:
    """`scp -r` and `zip` turn the link into a copy of the release."""
    if not (copy / MANIFEST).is_file():
        raise ScholarcatError(
            f"{display_name(copy)} is in the place of the link to the current release; "
            "move it away and run `scholarcat build`"
        )
    manifest = (copy / MANIFEST).read_bytes()
    for name in reversed(release_names(workspace)):
        if (workspace / RELEASES / name / MANIFEST).read_bytes() == manifest:
            return name
    return None


def open_release(workspace: Path, name: str) -> Release:
    names = release_names(workspace)
    if name not in names:
        kept = f"those kept are {', '.join(names)}" if names else "run `scholarcat build`"
        raise InputError(f"there is no release {name}; {kept}")
    return Release(workspace / RELEASES / name)


def current_release(workspace: Path) -> Release | None:
    name = current_name(workspace)
    while name:
        try:
            return Release(workspace / RELEASES / name)
        except ReleaseGoneError:
            # Either a build has switched and pruned in the meantime, or the folder was deleted.
            name, gone = current_name(workspace), name
            if name == gone:
                break
    return None


def required_release(workspace: Path) -> Release:
    if release := current_release(workspace):
        return release
    raise ScholarcatError("the workspace has no release yet; run `scholarcat build`")


def previous_name(workspace: Path) -> str:
    """The release before the current one."""
    # It is not opened, since it may be the damaged one that a rollback is to replace.
    current = current_name(workspace) or required_release(workspace).name
    earlier = [name for name in release_names(workspace) if int(name) < int(current)]
    if not earlier:
        raise ScholarcatError(f"no release from before {current} is kept")
    return earlier[-1]


class ReleaseFollower:
    """Gives the current release, at the cost of reading one link each time."""

    def __init__(self, workspace: Path, preview: str | None = None) -> None:
        """`preview` is the server's address, for a catalogue that has no public one."""
        self._workspace = workspace
        self._preview = preview
        self._lock = threading.Lock()
        self._release: Release | None = None
        self._superseded: WeakSet[Release] = WeakSet()
        self._next_collection = 0.0
        self._complaint = ""

    def current(self) -> Release:
        with self._lock:
            self._release = self._latest(self._release)
            if self._preview and self._release.address == DEFAULT_BASE_IRI:
                self._release.address = self._preview
            self._let_go()
            return self._release

    def _latest(self, held: Release | None) -> Release:
        if not held:
            return required_release(self._workspace)
        try:
            if current_name(self._workspace) != held.name:
                latest = required_release(self._workspace)
                self._superseded.add(held)
                return latest
        except (ScholarcatError, OSError) as error:
            # A release that cannot be opened is no reason to stop serving the one that is open.
            if str(error) != self._complaint:
                self._complaint = str(error)
                logger.warning("Still serving release %s: %s", held.name, error)
        return held

    def _let_go(self) -> None:
        """The traceback of a redirect holds a release in a cycle, and so keeps it from pruning."""
        if self._superseded and time.monotonic() >= self._next_collection:
            gc.collect()
            self._next_collection = time.monotonic() + _COLLECTION_SECONDS


def install(workspace: Path, draft: Path) -> str:
    """Make a finished draft a release that survives a power cut, and give its name."""
    for path in (*draft.rglob("*"), draft):
        sync(path)
    taken = [*release_names(workspace), current_name(workspace) or "0"]
    number = max(int(name) for name in taken if _is_number(name)) + 1
    while os.path.lexists(workspace / RELEASES / str(number)):
        number += 1
    draft.rename(workspace / RELEASES / str(number))
    sync(workspace / RELEASES)
    return str(number)


def switch_to(workspace: Path, name: str) -> None:
    current, link = workspace / CURRENT, workspace / f".{CURRENT}"
    link.unlink(missing_ok=True)
    link.symlink_to(Path(RELEASES, name))
    if (current / MANIFEST).exists() and not current.is_symlink():
        current.rename(workspace / RELEASES / f".pruned-{CURRENT}")
    link.replace(current)
    sync(workspace)


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def prune(workspace: Path, keep: int) -> list[str]:
    """Delete all but the newest releases and the current one. Give those that a reader holds."""
    current = current_name(workspace)
    old = [name for name in release_names(workspace)[:-keep] if name != current]
    held = [name for name in old if not _discard(workspace / RELEASES / name)]
    clear_leftovers(workspace)
    return held


def prune_patiently(workspace: Path) -> list[str]:
    """Keep only the newest release, and give a server the time to let go of the others."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while (held := prune(workspace, 1)) and time.monotonic() < deadline:
        # The holder may be this process, through the traceback of an error that was handled.
        gc.collect()
        time.sleep(0.2)
    return held


def _discard(release: Path) -> bool:
    """False if a reader holds it."""
    with suppress(BlockingIOError), _locked(release / MANIFEST):
        # Renamed first, so that a crash cannot leave half a release under a release's name.
        release.rename(release.with_name(f".pruned-{release.name}"))
        return True
    return False


def refuse_unreachable(workspace: Path) -> None:
    """A purge cannot erase a release on a disk that is not there."""
    for path in (workspace / RELEASES).iterdir():
        if _is_number(path.name) and path.is_symlink() and not (path / MANIFEST).exists():
            raise ScholarcatError(
                f"{display_name(path)} is a link to {display_name(path.readlink())}, where there "
                "is no release to erase; mount that disk or delete the link, and run "
                "`scholarcat build` to finish the purge"
            )


def clear_leftovers(workspace: Path) -> None:
    """Delete what an interrupted build left. Only the holder of the workspace's lock may."""
    for path in (workspace / RELEASES).glob("*/"):
        is_headless = _is_number(path.name) and not (path / MANIFEST).exists()
        if path.is_symlink():
            if path.name.startswith(".pruned-"):
                _delete_linked(path, workspace)
        elif is_headless or path.name.startswith((".pruned-", "scholarcat-")):
            shutil.rmtree(path)
    for path in (workspace / RELEASES).glob(f"*{TIMELINE_SUFFIX}"):
        if not os.path.lexists(path.with_suffix("")):
            path.unlink()
    _clear_abandoned_exports(workspace / RELEASES)


def _delete_linked(link: Path, workspace: Path) -> None:
    """Delete a release that was moved to another disk, and the link to it."""
    target = link.resolve()
    kept = {(workspace / RELEASES / name).resolve() for name in release_names(workspace)}
    if target not in kept:
        for path in target.iterdir():
            (shutil.rmtree if path.is_dir() and not path.is_symlink() else os.unlink)(path)
        # The folder itself may be a mount point, or stand in one that is not ours.
        with suppress(OSError):
            target.rmdir()
    link.unlink()


@contextmanager
def export_draft(release: Release) -> Iterator[Path]:
    """A temporary folder that is not public, and that a purge reaches if the export is killed."""
    parent = release.path.parent
    _clear_abandoned_exports(parent)
    with TemporaryDirectory(prefix=_EXPORT, dir=parent) as draft, _locked(Path(draft)):
        yield Path(draft)


def _clear_abandoned_exports(parent: Path) -> None:
    for path in parent.glob(f"{_EXPORT}*"):
        with suppress(BlockingIOError, FileNotFoundError), _locked(path):
            shutil.rmtree(path)


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)
