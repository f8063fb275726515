"""When a resource was made, published and changed."""

from scholarcat.model import Resource
from scholarcat.rdf.nodes import Node
from scholarcat.values.dates import first_day


def add_year_and_sort_date(node: Node, resource: Resource) -> None:
    """SPARQL cannot compare a year with a day, so queries get values of one datatype each."""
    if date := resource.issued or resource.created:
        node.typed("scholarcat:year", int(date[:4]), "integer")
        node.typed("scholarcat:sortDate", first_day(date), "date")
