"""What the identity stage adds to a resource: its versions, our share, and what was inferred."""

from collections import defaultdict

from msgspec.structs import replace

from scholarcat.identity.identified import SharedWork
from scholarcat.identity.inferences import STATED_RULES
from scholarcat.rdf.describe import terms
from scholarcat.rdf.describe.context import Context, Subject
from scholarcat.rdf.describe.entities import organisation_node
from scholarcat.rdf.nodes import Node


def add_versions(node: Node, subject: Subject) -> None:
    context, work = subject.context, subject.identified.work
    if not work:
        node.link("frbr:realizationOf", context.shared(terms.work, subject.resource.realizes))
        return
    node.link("frbr:realizationOf", context.shared(_work, work))
    if work.leading != subject.resource.ids[0]:
        node.address("scholarcat:countedAs", context.iri(work.leading))


def _work(context: Context, work: SharedWork) -> Node:
    node = terms.work(context, work.reference)
    node.text("rdfs:label", work.title)
    if work.is_green:
        node.link("dct:rights", context.shared(terms.open_access_route, "green"))
    return node


def add_identity(
    node: Node, subject: Subject, place: int | None = None, name: str = "work"
) -> dict[str, Node]:
    """For the resource or one authorship, once it has its links. Give the marks, by property."""
    context = subject.context
    if share := subject.identified.shares.get(place):
        node.add("scholarcat:isOurs", "true")
        units = [organisation_node(context, one) for one in (*share.bodies, *share.units)]
        node.link_all("scholarcat:unit", units)
    if not (inferences := subject.identified.inferences.get(place)):
        return {}
    linked = {one.iri for one in node.linked}
    targets: dict[str, list[str]] = defaultdict(list)
    for inference in inferences:
        target = context.iri(context.directory.main(inference.target))
        if target in linked:
            told = replace(inference.with_iris(context.iri), subject=node.iri, target=target)
            subject.inferences.append(told)
            if inference.rule not in STATED_RULES:
                targets[inference.property].append(f"<{target}>")
    marks = {}
    for property, objects in targets.items():
        mark = subject.part("inference", "prov:Influence", f"{name}-{property.partition(':')[2]}")
        mark.add("scholarcat:property", property)
        mark.add_all("prov:influencer", objects)
        marks[property] = mark
    node.link_all("prov:qualifiedInfluence", marks.values())
    return marks
