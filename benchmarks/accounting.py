"""The share of `convert`'s CPU time for noticing unknown fields and counting filled ones."""

import argparse
import os
import time
from pathlib import Path

from inflate import CORPUS
from measuring import SCHOLARCAT, measure

from scholarcat.model.resource import Record
from scholarcat.quality.fill_rates import filled
from scholarcat.sources.declarations import known_fields, unknown_fields
from scholarcat.sources.mapping import Mapped, map_record
from scholarcat.sources.reading import read_records
from scholarcat.sources.source import installed_sources


def accounting_seconds(records: Path) -> float:
    seconds = 0.0
    for record in read_records([records]):
        if isinstance(record, Record) and isinstance(mapped := map_record(record), Mapped):
            source = installed_sources()[record.source]
            data = source.prepare(record.data)
            started = time.process_time()
            unknown_fields(data, known_fields(source.declarations))
            list(filled(mapped.resource))
            seconds += time.process_time() - started
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=Path, default=CORPUS, help="another corpus")
    records = parser.parse_args().records
    whole = measure(*SCHOLARCAT, "convert", records, "-o", os.devnull, "--jobs", 1)
    print(f"{accounting_seconds(records) / whole.cpu:.1%} of {whole.cpu:.1f} s")


if __name__ == "__main__":
    main()
