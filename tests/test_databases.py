"""The SQLite files that a run writes once."""

from contextlib import closing

from scholarcat.base.databases import LARGE_ROWS, create_database


def test_large_pages_do_not_enlarge_the_cache(tmp_path):
    schema, megabyte = f"{LARGE_ROWS} CREATE TABLE rows (content BLOB)", bytes(2**20)
    with closing(create_database(tmp_path / "rows", schema)) as database:
        for _ in range(64):
            database.execute("INSERT INTO rows VALUES (?)", (megabyte,))
        # What the cache cannot hold goes to the file before the commit.
        assert (tmp_path / "rows").stat().st_size > 30 * 2**20
