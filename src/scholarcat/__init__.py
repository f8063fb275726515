"""Publish records of papers and datasets as one validated DCAT graph.

`open` and the names in `__all__`, here and in `plugin`, are the public API. All else is private.
"""

from typing import TYPE_CHECKING

from scholarcat.base.errors import InputError, ScholarcatError

if TYPE_CHECKING:
    from scholarcat.api import Catalogue, Conversion, convert
    from scholarcat.api import open as open
    from scholarcat.model.findings import Finding
    from scholarcat.release.views import Work

# Without `open`, which `from scholarcat import *` would put in place of Python's own.
__all__ = ["Catalogue", "Conversion", "Finding", "InputError", "ScholarcatError", "Work", "convert"]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that the command line starts without rdflib.
    if name not in __dir__():
        raise AttributeError(f"module 'scholarcat' has no attribute {name!r}")
    from scholarcat import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return [*__all__, "open"]
