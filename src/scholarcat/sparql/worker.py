"""The program of a worker process: it answers the jobs on its standard input, one at a time.

All its jobs are for one release, so that the memory of an old copy of the graph ends with it.
"""

import os
import select
import sys
from functools import partial
from pathlib import Path
from typing import BinaryIO

from pyoxigraph import Store

from scholarcat.release.nodes import NodeIndex
from scholarcat.release.reader import Release
from scholarcat.sparql import channel
from scholarcat.sparql.confinement import confine
from scholarcat.sparql.evaluation import evaluate
from scholarcat.sparql.memory_copy import MemoryCopy
from scholarcat.sparql.messages import CopyState


def _serve(stream: BinaryIO) -> None:
    setup = channel.receive_setup(stream)
    settings = setup.settings
    confine(allow_network=bool(settings.federation))
    channel.send(stream, b"")
    job = channel.receive_job(stream)
    release = Release(Path(os.fsdecode(job.source)))
    disk = Store.read_only(str(release.store_path))
    index = NodeIndex(release.path)
    copy = MemoryCopy(release, disk, setup.layout, settings.memory_copy_mb * 2**20)
    reported, wants_copy, can_load = CopyState(), False, True
    while True:
        if not reported.is_final:
            reported = CopyState(copy.size_bytes, copy.store is not None, is_final=not can_load)
            channel.send_state(stream, reported)
        store = copy.store if job.may_use_copy and copy.store is not None else disk
        work = partial(evaluate, store, job.query, release.manifest.base_iri, settings, index)
        channel.reply(stream, work, settings)
        wants_copy |= job.may_use_copy
        while wants_copy and can_load and not _has_input():
            can_load = copy.load_more()
        job = channel.receive_job(stream)


def _has_input() -> bool:
    """The stream's buffer is empty, as the server sends no job before the last one's reply."""
    return bool(select.select([sys.stdin], [], [], 0)[0])


if __name__ == "__main__":
    channel.run(_serve)
