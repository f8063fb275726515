"""The program of a worker process that asks an external store.

The store does the work, but reading a query or a result can still crash or never end.
"""

from functools import partial
from typing import BinaryIO

from scholarcat.sparql import channel
from scholarcat.sparql.confinement import confine
from scholarcat.sparql.messages import CopyState
from scholarcat.sparql.store_evaluation import evaluate_in_store
from scholarcat.stores.live_graph import LiveGraph


def _serve(stream: BinaryIO) -> None:
    settings = channel.receive_setup(stream).settings
    confine(allow_network=True)
    channel.send(stream, b"")
    job = channel.receive_job(stream)
    live = LiveGraph.at(job.source)
    channel.send_state(stream, CopyState(is_final=True))
    while True:
        channel.reply(stream, partial(evaluate_in_store, live, job.query, settings), settings)
        job = channel.receive_job(stream)


if __name__ == "__main__":
    channel.run(_serve)
