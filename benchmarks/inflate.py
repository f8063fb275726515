"""Write N times the corpus as JSON Lines: the corpus itself, and N - 1 varied copies of it.

A copy's works and datasets have identifiers, addresses and wording of their own, and the records
of one work still agree. Each author and each cited work belongs to one copy, to a few or to all,
so that the graph grows denser as a real one does. Organisations, venues, subjects, dates and
the names of people stay. The same seed gives the same bytes.
"""

import argparse
import json
import random
import re
import uuid
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from stdnum.iso7064 import mod_11_2

from scholarcat.model.resource import Record
from scholarcat.sources.openalex.ids import PLACEHOLDER_IDS
from scholarcat.sources.reading import read_records

CORPUS = Path(__file__).parents[2] / "shared/corpus/records"

# How many copies share an author or a cited work; one of these is drawn for each.
REACHES = (1, 1, 1, 1, 1, 2, 2, 3, 5, 1_000_000)

DOI = re.compile(r"(10\.(?!13039/)[0-9]{4,9}/)(\S+)")
ORCID = re.compile(r"orcid\.org/([0-9-]{18}[0-9X])")
OPENALEX = re.compile(r"openalex\.org/([WA])([0-9]+)")
UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
# Tags and entities are matched so that the words in them are left alone.
WORD = re.compile(r"<[^>]*>|&\w+;|\b([a-z]{6,})\b")

PROSE = {"title", "abstract", "notes", "description", "title_translated", "notes_translated"}
ADDRESSES = {"URL", "url", "landing_page_url", "pdf_url", "oa_url"}
UNVARIED = {"organization", "owner_org", "groups", "tags", "license", "concepts", "topics"}


class Corpus:
    def __init__(self, folder: Path) -> None:
        found = (one for one in read_records([folder]) if isinstance(one, Record))
        self.records = list(found)
        self.held: set[str] = set()
        """The identifiers of its own works, which every copy replaces."""
        self.anchors: dict[str, str] = {}
        """The ORCID iD of each OpenAlex author, since the two must be shared alike."""
        words = set()
        for record in self.records:
            self._note_identifiers(record.data)
            words.update(WORD.findall(str(record.data.get("title"))))
        self.words = sorted(words - {""})

    def _note_identifiers(self, data: dict[str, Any]) -> None:
        for key in ("DOI", "doi", "id"):
            text = str(data.get(key))
            if match := DOI.search(text) or OPENALEX.search(text):
                self.held.add(match[0].lower())
        for authorship in data.get("authorships") or ():
            author = authorship.get("author") or {}
            profile = OPENALEX.search(str(author.get("id")))
            if profile and (orcid := ORCID.search(str(author.get("orcid")))):
                self.anchors[profile[0].lower()] = orcid[0].lower()


class Copy:
    def __init__(self, corpus: Corpus, number: int, seed: int) -> None:
        self._corpus, self._number, self._seed = corpus, number, seed
        chance = random.Random(f"{seed} {number}")
        swapped = chance.sample(corpus.words, len(corpus.words) // 2)
        self._words = dict(zip(swapped, chance.sample(swapped, len(swapped)), strict=True))

    def of(self, record: Record) -> dict[str, Any]:
        data: dict[str, Any] = self._vary(record.data, "")
        if record.source == "ckan":
            for key in ("id", "name"):
                if data.get(key) and data[key] == record.data[key]:
                    data[key] = f"{data[key]}-{self._number}"
        return data

    def _vary(self, value: Any, key: str) -> Any:
        if key in UNVARIED:
            return value
        if isinstance(value, str):
            return WORD.sub(self._word, value) if key in PROSE else self._reference(value, key)
        if isinstance(value, list):
            return [self._vary(item, key) for item in value]
        if not isinstance(value, dict):
            return value
        if key == "abstract_inverted_index":
            return {WORD.sub(self._word, word): places for word, places in value.items()}
        return {k: self._vary(v, key if key in PROSE else k) for k, v in value.items()}

    def _word(self, match: re.Match[str]) -> str:
        return self._words.get(match[1], match[0])

    def _reference(self, text: str, key: str) -> str:
        if "/" in text:
            for pattern, replace in (
                (OPENALEX, self._openalex_id),
                (DOI, self._doi),
                (ORCID, self._orcid),
            ):
                varied, count = pattern.subn(replace, text)
                if count:
                    return varied
        varied = UUID.sub(self._uuid, text) if "-" in text else text
        if key in ADDRESSES and varied == text and text.startswith("http"):
            return f"{text}{'&' if '?' in text else '?'}copy={self._number}"
        return varied

    def _circle(self, identifier: str) -> int:
        """The first of the copies that share this identifier with ours; 0 is the corpus."""
        name = identifier.lower()
        if name in self._corpus.held:
            return self._number
        draw = zlib.crc32(self._corpus.anchors.get(name, name).encode(), self._seed)
        return self._number - self._number % REACHES[draw % len(REACHES)]

    def _doi(self, match: re.Match[str]) -> str:
        circle = self._circle(match[0])
        return f"{match[1]}c{circle}.{match[2]}" if circle else match[0]

    def _openalex_id(self, match: re.Match[str]) -> str:
        circle = 0 if f"https://{match[0]}" in PLACEHOLDER_IDS else self._circle(match[0])
        return f"openalex.org/{match[1]}{int(match[2]) + circle * 10**11}"

    def _orcid(self, match: re.Match[str]) -> str:
        circle = self._circle(match[0])
        if not circle:
            return match[0]
        digits = f"{(int(match[1].replace('-', '')[:15]) + circle * 10**12) % 10**15:015}"
        digits += mod_11_2.calc_check_digit(digits)
        return "orcid.org/" + "-".join(digits[start : start + 4] for start in range(0, 16, 4))

    def _uuid(self, match: re.Match[str]) -> str:
        return str(uuid.uuid5(uuid.UUID(match[0]), f"{self._seed} {self._number}"))


def inflate(times: int, seed: int = 0, folder: Path = CORPUS) -> Iterator[Record]:
    corpus = Corpus(folder)
    yield from corpus.records
    for number in range(1, times):
        copy = Copy(corpus, number, seed)
        yield from (Record(record.source, copy.of(record)) for record in corpus.records)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("times", type=int, metavar="N")
    parser.add_argument("output", type=Path, help="the JSON Lines file to write")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--records", type=Path, default=CORPUS, help="another corpus")
    arguments = parser.parse_args()
    with arguments.output.open("w", encoding="utf-8") as file:
        for record in inflate(arguments.times, arguments.seed, arguments.records):
            file.write(f"{json.dumps(record.data, separators=(',', ':'))}\n")


if __name__ == "__main__":
    main()
