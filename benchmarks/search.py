"""How often a pasted citation finds its work, and how long a search takes beside a work's page."""

import argparse
import random
import statistics
from collections.abc import Callable, Iterator
from pathlib import Path

from pages import PAGES, milliseconds, serving
from table import HEADER, Aim, Row

from scholarcat.release.selection import Selection
from scholarcat.release.views import Contributor, Work
from scholarcat.values.text.tex import readable
from scholarcat.workspace.switching import required_release

_CITED = 500
_REPEATS = 21
_PER_PAGE = 20


def _initialled(person: Contributor, comma: str, stop: str) -> str:
    initials = stop.join(name[0] for name in person.given.replace("-", " ").split()) + stop
    return f"{person.family}{comma} {initials.strip()}" if person.family else person.name


def _apa(work: Work, title: str, year: str) -> str:
    names = [_initialled(one, ",", ". ") for one in work.authors[:20]]
    people = ", & ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))
    volume, issue = map(work.node.value, ("prism:volume", "prism:issueIdentifier"))
    place = work.card.venue, volume + (issue and f"({issue})"), work.pages or work.article_number
    return f"{people} ({year or 'n.d.'}). {title}. {', '.join(filter(None, place))}."


def _vancouver(work: Work, title: str, year: str) -> str:
    names = [_initialled(one, "", "") for one in work.authors[:6]]
    people = ", ".join(names + ["et al"] * bool(work.authors[6:]))
    venue = " ".join(word[:4] for word in work.card.venue.split() if word[3:])
    return f"{people}. {title}. {venue}. {year} Mar;{work.node.value('prism:volume')}:{work.pages}."


def _short(work: Work, title: str, year: str) -> str:
    first = "".join(one.family or one.name for one in work.authors[:1])
    return f"{first}{' et al.' * bool(work.authors[1:])} {year}, {title}"


STYLES: dict[str, Callable[[Work, str, str], str]] = {
    "APA": _apa,
    "Vancouver": _vancouver,
    "Family et al. year, title": _short,
}


def places(workspace: Path, seed: int = 0) -> Iterator[tuple[str, str, int]]:
    """The style, a citation without a DOI, and the place of its work. Any work may be drawn."""
    release = required_release(workspace)
    iris = sorted(release.select(Selection()).iris())
    for iri in random.Random(seed).sample(iris, min(_CITED, len(iris))):
        work = release.views.work(iri)
        for style, cite in STYLES.items():
            citation = cite(work, readable(work.title), work.cited_date[:4])
            found = release.select(Selection.of(citation)).page(0, _PER_PAGE)
            yield style, citation, found.index(iri) if iri in found else _PER_PAGE


def citations(workspace: Path, seed: int = 0) -> Iterator[Row]:
    """Each row has the worst of the styles."""
    found: dict[str, list[int]] = {style: [] for style in STYLES}
    for style, _, place in places(workspace, seed):
        found[style].append(place)
    for where, within, aim in ("first", 1, 0.95), ("on the first page", _PER_PAGE, 0.99):
        shares = [statistics.mean(place < within for place in each) for each in found.values()]
        name = f"{len(found['APA'])} works cited without a DOI are {where}: {'; '.join(STYLES)}"
        ours = "; ".join(f"{share:.1%}" for share in shares)
        yield Row(name, ours, f"{aim:.0%}", min(shares) / aim, Aim("at least", 1, "that share"))


def slowest_search(workspace: Path) -> Row:
    paths = {name: path for name, path in PAGES.items() if name.startswith(("search", "paper"))}
    with serving(workspace) as client:
        works = client.get("health").json()["resources"]
        rounds = [[milliseconds(client, one) for one in paths.values()] for _ in range(_REPEATS)]
    times = dict(zip(paths, map(statistics.median, zip(*rounds, strict=True)), strict=True))
    page = times.pop("paper")
    name, search = max(times.items(), key=lambda one: one[1])
    title = f"{works:,} works: the slowest page ({name}) against a work's page"
    aim = Aim("at most", 5, "as long")
    return Row(title, f"{search:.0f} ms", f"{page:.0f} ms", search / page, aim)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path, help="with a release of the corpus")
    parser.add_argument("--seed", type=int, default=0, help="of the works to cite")
    arguments = parser.parse_args()
    rows = *citations(arguments.workspace, arguments.seed), slowest_search(arguments.workspace)
    print(HEADER, *rows, sep="\n")


if __name__ == "__main__":
    main()
