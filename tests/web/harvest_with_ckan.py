"""Walk feeds with ckanext-dcat's parser, in that tool's environment.

For each address on standard input, it prints a line of JSON with what it found.
Each dataset gets `refusals`: what CKAN's default schema has against it.
"""

import json
import sys
from urllib.request import urlopen

from ckan.common import config
from ckan.lib.munge import munge_title_to_name
from ckan.lib.navl.dictization_functions import validate
from ckan.logic import validators
from ckan.logic.schema import default_create_package_schema
from ckanext.dcat.processors import RDFParser

MAX_PAGES = 100
BIGINT = 2**63


def refusals(dataset):
    schema = default_create_package_schema()
    # These need a database, a user or a request, and look at nothing that the feed could get wrong.
    for key in ("id", "state", "owner_org", "private", "plugin_data", "metadata_modified"):
        del schema[key]
    schema["name"].remove(validators.package_name_validator)
    schema["resources"]["format"].remove(validators.clean_format)
    named = dataset | {"name": munge_title_to_name(dataset.get("title", ""))}
    _, errors = validate(named, schema, {})
    too_large = [one["size"] for one in dataset["resources"] if one.get("size", 0) >= BIGINT]
    return errors | ({"size": too_large} if too_large else {})


def walk(url):
    for _ in range(MAX_PAGES):
        parser = RDFParser(profiles=["euro_dcat_ap_3"])
        with urlopen(url, timeout=60) as response:
            parser.parse(response.read().decode(), _format=response.headers.get_content_type())
        yield from (dataset | {"refusals": refusals(dataset)} for dataset in parser.datasets())
        if not (url := parser.next_page()):
            break


config["ckan.site_url"] = "http://portal.example"
for line in sys.stdin:
    print(json.dumps(list(walk(line.strip())), default=str), flush=True)
