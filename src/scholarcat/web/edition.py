"""One state of the graph: a release, or the live graph of an external store."""

from typing import TypeAlias

from scholarcat.release.reader import Release
from scholarcat.stores.live_graph import LiveGraph

Edition: TypeAlias = Release | LiveGraph
