"""What a run of the pipeline can be told."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

from scholarcat.base.errors import InputError
from scholarcat.identity.settings import Identity
from scholarcat.merge.corrections.rules import Corrections
from scholarcat.rdf.describe.catalog import Catalog
from scholarcat.sources.own_mapping import OwnMapping
from scholarcat.sources.portals import portal_root
from scholarcat.validation.validator import check_engine
from scholarcat.values.settings import clean_option
from scholarcat.values.urls import clean_base_iri

DEFAULT_BASE_IRI = "http://localhost:8000/"

Progress: TypeAlias = Callable[[str, int, int | None], None]
"""Told the stage, how much of it is done, and its size if that is known."""


def no_progress(_stage: str, _done: int, _total: int | None) -> None:
    pass


@dataclass(frozen=True, kw_only=True)
class Options:
    base_iri: str = DEFAULT_BASE_IRI
    portal: str | None = None
    shapes: tuple[Path, ...] = ()
    triples: tuple[Path, ...] = ()
    """Files of the user's own RDF."""
    validator: str | None = None
    jobs: int | None = None
    """None for one per core."""
    catalog: Catalog = field(default_factory=Catalog)
    mapping: OwnMapping = field(default_factory=OwnMapping)
    corrections: Corrections = field(default_factory=Corrections)
    identity: Identity = field(default_factory=Identity)


def checked_options(
    *,
    base_iri: str | None = None,
    portal: str | None = None,
    shapes: Iterable[Path] | None = None,
    validator: str | None = None,
    jobs: int | None = None,
) -> Options:
    """Options from what a user typed."""
    if jobs is not None and jobs < 1:
        raise InputError("the number of jobs must be at least 1")
    if base_iri is not None:
        base_iri = clean_option("the base IRI", base_iri, clean_base_iri)
    return Options(
        base_iri=base_iri or DEFAULT_BASE_IRI,
        portal=None if portal is None else clean_option("the portal", portal, portal_root),
        shapes=tuple(shapes or ()),
        validator=check_engine(validator),
        jobs=jobs,
    )
