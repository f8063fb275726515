"""The pass that compares people and works within blocks, and writes its joins to the directory."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, partial
from itertools import chain, combinations, groupby, pairwise, product
from operator import itemgetter
from typing import NamedTuple, TypeAlias

from msgspec import msgpack
from msgspec.structs import replace

from scholarcat.identity.inferences import Candidate, Side
from scholarcat.identity.joining import Group, Match, candidates, reasons
from scholarcat.identity.people import find_people
from scholarcat.identity.rows import Authorship, Work
from scholarcat.identity.versions import find_versions, version_matches, work_references
from scholarcat.merge.contributors import MINTED_PERSON
from scholarcat.merge.corrections.minted import without_name
from scholarcat.merge.corrections.rules import Correction, Corrections, Target
from scholarcat.pipeline.directory import DirectoryWriter
from scholarcat.pipeline.merging import MergedBatch
from scholarcat.pipeline.workers import Workers, batches
from scholarcat.values.identifiers import ORCID

_SCHEMA = """
    CREATE TABLE works (reference TEXT UNIQUE, work BLOB);
    CREATE TABLE version_blocks (block TEXT, reference TEXT, may_have_versions INTEGER);
    CREATE TABLE authorships (block TEXT, person TEXT, reference TEXT, authorship BLOB);
    CREATE TABLE groups (joined BLOB);
"""
_WORK = msgpack.Decoder(Work)
_AUTHORSHIP = msgpack.Decoder(Authorship)

_Pair: TypeAlias = tuple[str, str]
_Namesakes: TypeAlias = list[tuple[str, bytes, bytes]]
"""The rows of one block: the person's main reference, the authorship and its work."""


class _Person(NamedTuple):
    members: list[str]
    """The one that names the person comes first."""
    authorships: list[tuple[str, int, bytes | None]]
    """The work, the place on it, and the packed inference."""
    names: list[tuple[bytes, int]]
    """Each packed agent that the directory has not heard of yet, with its votes."""


_PERSON = msgpack.Decoder(_Person)


class Identifying:
    def __init__(self, directory: DirectoryWriter) -> None:
        self._directory = directory
        self._db = directory.db
        self._db.executescript(_SCHEMA)
        self._corrections = Corrections()
        self._works_named: dict[Correction, list[str]] = defaultdict(list)
        self._doubts: Counter[Candidate] = Counter()
        self._matched: set[Correction] = set()

    def add(self, batch: MergedBatch) -> None:
        self._db.executemany("INSERT OR IGNORE INTO works VALUES (?, ?)", batch.works)
        self._db.executemany("INSERT INTO version_blocks VALUES (?, ?, ?)", batch.version_blocks)
        self._db.executemany("INSERT INTO authorships VALUES (?, ?, ?, ?)", batch.authorships)
        self._doubts += batch.organisations.doubts
        for correction, reference in batch.works_named:
            self._works_named[correction].append(reference)

    def run(self, corrections: Corrections, workers: Workers) -> set[Correction]:
        """Call it once the directory is finished. Give the corrections that had an effect."""
        self._corrections = corrections
        self._join_people(workers)
        self._join_versions(workers)
        self._add_candidates(
            replace(one, one=replace(one.one, works=works), effect=works)
            for one, works in self._doubts.items()
        )
        self._db.commit()
        return self._matched

    def _add_candidates(self, found: Iterable[Candidate]) -> None:
        rows = ((one.effect, msgpack.encode(one)) for one in found)
        self._db.executemany("INSERT INTO candidates VALUES (?, ?)", rows)

    # People

    def _join_people(self, workers: Workers) -> None:
        join = partial(_join_namesakes, list(self._different_people()))
        rows = self._db.execute("""
            SELECT block, coalesce(main, person), authorship, work FROM authorships
            LEFT JOIN aliases ON alias = person JOIN works USING (reference) ORDER BY block
        """)
        blocks = ([row[1:] for row in block] for _, block in groupby(rows, itemgetter(0)))
        # All blocks are read before any alias changes, so the number of jobs makes no difference.
        for people, doubts in workers.map(join, batches(blocks, _size)):
            self._db.executemany("INSERT INTO groups VALUES (?)", zip(people))
            self._add_candidates(doubts)
        for (packed,) in self._db.execute("SELECT joined FROM groups"):
            person = _PERSON.decode(packed)
            main = self._unite(person.members)
            self._db.executemany("INSERT INTO joins VALUES (?, ?, ?)", person.authorships)
            names = ((main, *name) for name in person.names)
            self._db.executemany("INSERT INTO mentions VALUES (?, 'Agent', ?, ?)", names)
        # A new name may be weaker evidence than the old, and must not split the person.
        for target in self._corrections.node_targets("rename"):
            known = self._corrections.references(target)
            if found := self._authorships("person", [*known, *map(without_name, known)]):
                self._unite([person for _, person in found])

    def _unite(self, members: list[str]) -> str:
        """Under the best of their references. Two ORCID iDs stay apart."""
        mains = list(dict.fromkeys(map(self._directory.main, members)))
        best = min(mains, key=lambda one: (not one.startswith(ORCID), one.startswith("/")))
        for other in mains:
            if other != best and not other.startswith(ORCID):
                self._directory.move(other, best)
        return best

    def _different_people(self) -> Iterator[_Pair]:
        for correction in self._corrections.of("different"):
            for one, other in combinations(correction.targets, 2):
                yield from product(self._known_as(one), self._known_as(other))
        for correction in self._corrections.of("disown"):
            named: Iterable[str] = correction.values
            if not self._authorships("person", named):
                named = self._corrections.heirs.get(correction.values[0]) or named
            denied = {one for value in named for one in self._directory.ids(value)}
            on_works = self._authorships("reference", self._works_named[correction])
            blocks = {block for block, _ in self._authorships("person", denied)}
            for block, person in on_works:
                if person in correction.values and person.startswith(MINTED_PERSON):
                    # The person is named after this very work, so it is the others who leave.
                    others = {other for _, other in self._authorships("block", [block])} - {person}
                    yield from product([person], {*others, *map(self._directory.main, others)})
                    self._matched.add(correction)
                elif (main := self._directory.main(person)) not in denied:
                    yield from product({person, main}, denied)
                    self._matched.update([correction] * (block in blocks))

    def _known_as(self, target: Target) -> set[str]:
        references = self._corrections.references(target)
        return {one for reference in references for one in self._directory.ids(reference)}

    def _authorships(self, column: str, values: Iterable[str]) -> list[_Pair]:
        self._db.execute(
            f"CREATE INDEX IF NOT EXISTS authorships_{column} ON authorships ({column})"
        )
        query = f"SELECT block, person FROM authorships WHERE {column} = ?"
        return [row for value in values for row in self._db.execute(query, (value,))]

    # Versions

    def _join_versions(self, workers: Workers) -> None:
        rows = self._db.execute("""
            SELECT block, work FROM version_blocks JOIN works USING (reference) WHERE block IN (
                SELECT block FROM version_blocks
                GROUP BY block HAVING count(*) > 1 AND max(may_have_versions)
            ) ORDER BY block
        """)
        blocks = ((key, [row[1] for row in block]) for key, block in groupby(rows, itemgetter(0)))
        work = batches(blocks, lambda block: sum(map(len, block[1])))
        matches = set(chain.from_iterable(workers.map(_match_versions, work)))
        same: list[_Pair] = []
        different: list[_Pair] = []
        for correction, named in self._works_named.items():
            if len(named) > 1 and correction.action != "disown":
                self._matched.add(correction)
                same += pairwise(named) if correction.action == "versions" else ()
                different += combinations(named, 2) if correction.action == "different" else ()
        wanted = {*chain(*same), *(one for match in matches for one in (match.one, match.other))}
        query = "SELECT work FROM works WHERE reference = ?"
        works = {one: _WORK.decode(self._db.execute(query, (one,)).fetchone()[0]) for one in wanted}
        decisions = find_versions(matches, works, same, different)
        for group, references in work_references(decisions.groups, works):
            self._add_work(group, references, works)
        self._add_candidates(
            candidates("version", decisions, lambda ids: Side(ids[0], works[ids[0]].title, 1))
        )

    def _add_work(self, group: Group, references: list[str], works: dict[str, Work]) -> None:
        reference, *others = references
        why = reasons(group, group.members[0], "frbr:realizationOf", reference)
        for version in map(works.__getitem__, group.members):
            row = version.reference, reference, version.title, version.is_text, version.is_open
            self._db.execute("INSERT INTO versions VALUES (?, ?, ?, ?, ?)", row)
            if inference := why[version.reference]:
                link = version.reference, msgpack.encode(inference)
                self._db.execute("INSERT INTO joins VALUES (?, NULL, ?)", link)
        moves = ((other, reference) for other in others)
        self._db.executemany("INSERT OR IGNORE INTO moved VALUES (?, ?)", moves)


def _size(block: _Namesakes) -> int:
    return sum(len(authorship) + len(work) for _, authorship, work in block)


def _match_versions(blocks: list[tuple[str, list[bytes]]]) -> list[Match]:
    return [one for key, works in blocks for one in version_matches(key, map(_WORK.decode, works))]


def _join_namesakes(
    different: list[_Pair], blocks: list[_Namesakes]
) -> tuple[list[bytes], list[Candidate]]:
    people: list[bytes] = []
    doubts: list[Candidate] = []
    decode_work = cache(_WORK.decode)
    for block in blocks:
        rows: dict[str, list[Authorship]] = defaultdict(list)
        works, same = {}, []
        for main, authorship, work in block:
            row = _AUTHORSHIP.decode(authorship)
            works[row.work] = decode_work(work)
            if main != row.person and row.person.startswith(MINTED_PERSON):
                same.append((row.person, main))
            elif main != row.person:
                row = replace(row, person=main)
            rows[row.person].append(row)
        decisions = find_people(chain(*rows.values()), works, same, different)
        chosen = set(chain(*same))
        people += (msgpack.encode(_person(group, rows, chosen)) for group in decisions.groups)
        doubts += candidates("person", decisions, partial(_side, rows))
    return people, doubts


def _person(group: Group, rows: dict[str, list[Authorship]], chosen: set[str]) -> _Person:
    """An identifier names them, else the curator's choice, else their earliest authorship."""
    root = next((one for one in group.members if one[0] != "/" or one in chosen), group.members[0])
    why = reasons(group, root, "pro:isHeldBy", root)
    own = [row for member in why for row in rows[member]]
    is_named = root[0] != "/" or any(row.agent.renamed for row in own)
    names: Counter[bytes] = Counter()
    for row in own:
        if not row.agent.ids:
            has_say = not is_named and any(len(word) > 1 for word in row.name.given)
            names[msgpack.encode(replace(row.agent, ids=(root,)))] += has_say
    packed = {member: msgpack.encode(one) if one else None for member, one in why.items()}
    authorships = [(row.work, row.place, packed[row.person]) for row in own]
    return _Person(list(why), authorships, list(names.items()))


def _side(rows: dict[str, list[Authorship]], members: tuple[str, ...]) -> Side:
    own = [row for member in members for row in rows[member]]
    name = max((row.agent.name for row in own), key=lambda one: (len(one), one))
    return Side(members[0], name, len({row.work for row in own}))
