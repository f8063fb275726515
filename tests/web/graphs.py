"""Reading what a server sends, with every literal exactly as written."""

from pyoxigraph import NamedNode, RdfFormat, parse

from scholarcat.rdf.namespaces import term


def triples_of(response):
    assert response.status_code == 200, f"{response.url}: {response.text}"
    syntax = RdfFormat.from_media_type(response.headers["Content-Type"])
    return {quad.triple for quad in parse(response.content, syntax)}


def values(triples, subject, name):
    """The sorted objects of a prefixed property. A subject of None matches any."""
    node = subject and NamedNode(subject)
    matches = (one for one in triples if one.predicate == term(name))
    return sorted(one.object.value for one in matches if node in (None, one.subject))


def instances(triples, name):
    typed = (one for one in triples if one.predicate == term("rdf:type"))
    return sorted(one.subject.value for one in typed if one.object == term(name))


def feed_pages(server, path="catalog.ttl"):
    """Follow the feed's links, as a harvester does."""
    pages, urls = [], [path]
    while urls:
        assert len(pages) < 100
        pages.append(triples_of(server.get(urls[0])))
        urls = values(pages[-1], None, "hydra:next")
    return pages
