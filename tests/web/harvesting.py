"""Reading OAI-PMH, with the official schemas as the judges."""

from functools import cache

from lxml import etree

from tests.support import shared

OAI = "{http://www.openarchives.org/OAI/2.0/}"
SCHEMAS = {
    "{http://namespace.openaire.eu/schema/oaire/}resource": "openaire-4.0/openaire.xsd",
    "{http://datacite.org/schema/kernel-4}resource": "datacite-4/metadata.xsd",
}


class _Offline(etree.Resolver):
    def resolve(self, url, _id, context):
        if url.endswith("/xml.xsd"):
            path = shared("reference/exchange/datacite-4/include/xml.xsd")
            return self.resolve_filename(str(path), context)
        return None


@cache
def schema(name):
    parser = etree.XMLParser(no_network=True)
    parser.resolvers.add(_Offline())
    return etree.XMLSchema(etree.parse(shared(f"reference/exchange/{name}"), parser))


def check_metadata(root):
    if root.tag in SCHEMAS:
        schema(SCHEMAS[root.tag]).assertValid(root)
        return
    # The schema of oai_dc is this: any of the fifteen elements, with text and a language.
    names = """title creator subject description publisher contributor date type format identifier
        source language relation coverage rights""".split()
    assert root.tag == "{http://www.openarchives.org/OAI/2.0/oai_dc/}dc"
    for child in root:
        assert child.tag.removeprefix("{http://purl.org/dc/elements/1.1/}") in names
        assert not len(child)
        assert set(child.attrib) <= {"{http://www.w3.org/XML/1998/namespace}lang"}


def checked(body):
    document = etree.fromstring(body)
    schema("OAI-PMH.xsd").assertValid(document)
    for metadata in document.iter(f"{OAI}metadata"):
        check_metadata(metadata[0])
    return document


def texts(element, name):
    return [one.text for one in element.iter(f"{{*}}{name}")]
