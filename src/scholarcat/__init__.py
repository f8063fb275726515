"""Publish Crossref, OpenAlex and CKAN records as one validated DCAT graph.

The names in `__all__`, here and in `plugin`, are the public API. All other modules are private.
"""

from typing import TYPE_CHECKING

from scholarcat.base.errors import InputError, ScholarcatError

if TYPE_CHECKING:
    from scholarcat.api import Conversion, convert
    from scholarcat.model.findings import Finding

__all__ = ["Conversion", "Finding", "InputError", "ScholarcatError", "convert"]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that the command line starts without rdflib.
    if name not in __all__:
        raise AttributeError(f"module 'scholarcat' has no attribute {name!r}")
    from scholarcat import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return __all__
