"""A source is named in its own folder and nowhere else.

Run as a script, this prints the lines that break the rule.
"""

import re
from collections.abc import Iterator
from pathlib import Path

PACKAGE = Path(__file__).parents[2] / "src" / "scholarcat"
SOURCES = sorted(path.parent.name for path in PACKAGE.glob("sources/*/fields.toml"))

# Like a DOI, an OpenAlex id names a work, a person, a venue or a field of research, whichever
# source states it.
IDENTIFIER = re.compile(
    r"""(?i: openalex [ _] (?:(?:author|work)[ _])? (?:id|field)s? (?![a-z]) )
    | \b OPENALEX \b | _OPENALEX_(?:WORK|FIELDS)
    | (?<!api\.) openalex \\? \.org/ | /venue/openalex/""",
    re.VERBOSE,
)
FIELD_OF_A_RECORD = "type_crossref"
EXCEPTIONS = {
    "values/identifiers.py": ("openalex", "the spellings of an OpenAlex id"),
    "ledger/schema.py": ("ckan", "migrating what older ledgers hold"),
    "cli/commands/init.py": ("ckan", "the option --ckan"),
    "web/linked_data/portal_limits.py": ("ckan", "a portal that harvests our feed is a reader"),
}


def mentions(package: Path = PACKAGE) -> Iterator[str]:
    for path in sorted(package.rglob("*")):
        if not path.is_file() or "__pycache__" in path.parts:
            continue
        name = path.relative_to(package).as_posix()
        excepted, _reason = EXCEPTIONS.get(name, ("", ""))
        foreign = [
            source
            for source in SOURCES
            if not name.startswith(f"sources/{source}/") and source != excepted
        ]
        for number, line in enumerate(path.read_text(errors="replace").splitlines(), 1):
            text = IDENTIFIER.sub("", line).replace(FIELD_OF_A_RECORD, "").lower()
            if any(source in text for source in foreign):
                yield f"{name}:{number}: {line.strip()[:100]}"


if __name__ == "__main__":
    print(*mentions(), sep="\n")
