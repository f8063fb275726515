"""A resource's links to other works, and its standing among them."""

from collections import defaultdict

from scholarcat.model.attributes import RELATIONS
from scholarcat.model.findings import Code, Remark
from scholarcat.model.resource import CitationCount, Labelled, Link, OrkgContribution, OrkgPaper
from scholarcat.rdf.describe import terms
from scholarcat.rdf.describe.context import Context, Subject
from scholarcat.rdf.nodes import Node
from scholarcat.values.tables import dcmi_type


def add_links(node: Node, subject: Subject) -> None:
    targets: dict[str, list[str]] = defaultdict(list)
    main = subject.context.directory.main
    dropped = set(map(main, subject.resource.dropped_links))
    for link in subject.resource.links:
        if dropped and main(link.target) in dropped:
            continue
        if target := _target(subject, link):
            for predicate in RELATIONS[link.relation]:
                targets[predicate].append(f"<{target}>")
    for predicate, iris in targets.items():
        node.add_all(predicate, iris)
    node.texts("schema:citation", subject.resource.text_references)
    counts = [_citation_count(subject, count) for count in subject.resource.citation_counts]
    node.link_all("c4o:hasGlobalCitationFrequency", counts)
    if subject.resource.retracted:
        status = subject.part("status", "pso:StatusInTime")
        status.add("pso:withStatus", "pso:retracted-from-publication")
        node.link("pso:holdsStatusInTime", status)


def _target(subject: Subject, link: Link) -> str | None:
    directory = subject.context.directory
    target = directory.main(link.target)
    if target == subject.resource.ids[0]:
        code, problem = Code.SELF_LINK, "to the resource itself"
    elif target[0] == "/" and not directory.holds(target):
        code, problem = Code.DANGLING_LINK, "to something that is not in the graph"
    else:
        return subject.context.iri(target)
    message = f"The link leads {problem}, so it is left out."
    property = RELATIONS[link.relation][0]
    subject.remarks.append(Remark("info", code, property, message, link.target, (property,)))
    return None


def _citation_count(subject: Subject, count: CitationCount) -> Node:
    labels = {one.source: one.label for one in subject.resource.origins}
    label = labels.get(count.source, count.source)
    node = subject.part("citation-count", "c4o:GlobalCitationCount", count.source)
    node.typed("c4o:hasGlobalCountValue", count.count, "nonNegativeInteger")
    source = subject.context.shared(terms.source, (count.source, label))
    node.link("c4o:hasGlobalCountSource", source)
    node.date("c4o:hasGlobalCountDate", count.date and count.date[:10])
    return node


def add_orkg(node: Node, subject: Subject) -> None:
    resource, context = subject.resource, subject.context
    directory = context.directory
    own = directory.orkg_papers(resource.ids[0])
    behind = [
        paper
        for link in resource.links
        if link.relation == "described-by"
        for paper in directory.orkg_papers(directory.main(link.target))
    ]
    if dcmi_type(resource.kind) == "Text" and not resource.is_grant:
        node.link_all("owl:sameAs", [context.shared(_paper, paper) for paper in own])
        behind = [paper for paper in behind if paper not in own]
    else:
        # ORKG files a dataset's own DOI under a paper, which is about the dataset.
        behind += own
    stated = {link.target for link in resource.links if link.relation == "in-orkg"}
    papers = list(filter(None, (context.shared(_paper, paper) for paper in behind)))
    node.link_all("datacite:isDescribedBy", [one for one in papers if one.iri not in stated])
    # The portal's own link is written already, but what it leads to is not.
    node.linked += [one for one in papers if one.iri in stated]


def _labelled(iri: str, types: str, label: str) -> Node:
    node = Node(iri, types)
    node.text("rdfs:label", label)
    return node


def _paper(context: Context, paper: OrkgPaper) -> Node:
    node = _labelled(paper.iri, "orkgc:Paper", paper.title)
    node.link_all("orkgp:P30", [context.shared(_field, one) for one in paper.fields])
    node.link_all("orkgp:P31", [context.shared(_contribution, one) for one in paper.contributions])
    return node


def _field(_: Context, field: Labelled) -> Node:
    return _labelled(field.iri, "orkgc:ResearchField", field.label)


def _contribution(context: Context, contribution: OrkgContribution) -> Node:
    node = _labelled(contribution.iri, "orkgc:Contribution", contribution.label)
    node.link_all("orkgp:P32", [context.shared(_problem, one) for one in contribution.problems])
    return node


def _problem(_: Context, problem: Labelled) -> Node:
    return _labelled(problem.iri, "orkgc:Problem", problem.label)
