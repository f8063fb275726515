"""What docs/guides/operations.md tells an operator to type."""

import os
import re
import subprocess
import sys
from pathlib import Path

from tests.standins.records import crossref_work, doi
from tests.support import ROOT, program
from tests.workspace.build.catalogues import Catalogue, downloads_of

PAGE = (ROOT / "docs/guides/operations.md").read_text()
PROGRAMS = Path(sys.executable).parent


def blocks(language, containing, folder):
    found = re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)
    places = {"/opt/scholarcat/bin": PROGRAMS, "/srv": folder, "/backup": folder / "backup"}
    pattern = re.compile("|".join(places))
    return [pattern.sub(lambda m: str(places[m[0]]), one) for one in found if containing in one]


def shell(script):
    path = f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"
    options = {"env": os.environ | {"PATH": path}, "capture_output": True, "text": True}
    return subprocess.run(["sh", "-ec", script], check=True, **options)


def test_backup_and_restore(catalogue, tmp_path):
    program("sqlite3")
    (tmp_path / "backup").mkdir()
    backup, restore = blocks("sh", "/backup/", tmp_path)
    # While the ledger is open, the latest writes are only in its write-ahead log.
    with catalogue.ledger():
        catalogue.publish(crossref_work(1), crossref_work(2))
        catalogue.remove(doi(2))
        catalogue.build()
        shell(backup)
    shell(restore)
    restored = Catalogue(tmp_path / "restored", settings=None).release
    assert downloads_of(restored) == downloads_of(catalogue.release)
    assert restored.retired(f"https://doi.org/{doi(2)}").successor is None


def test_cron_is_told_only_of_a_failure(catalogue, tmp_path):
    (table,) = blocks("crontab", "update", tmp_path)
    job = table.splitlines()[-1].split(maxsplit=5)[-1]
    assert "nothing to publish" in shell(job).stdout
    catalogue.add(crossref_work(1))
    result = shell(job)
    assert (result.stdout + result.stderr, catalogue.release.name) == ("", "1")


def test_the_systemd_units_are_sound(tmp_path):
    units = {tmp_path / unit.split()[1]: unit for unit in blocks("ini", "[Unit]", tmp_path)}
    assert [path.suffix for path in units] == [".service", ".timer"]
    for path, unit in units.items():
        path.write_text(unit)
    verify = [program("systemd-analyze"), "verify", *units]
    result = subprocess.run(verify, capture_output=True, text=True, check=False)
    assert (result.returncode, "scholarcat-update" in result.stderr) == (0, False), result.stderr
