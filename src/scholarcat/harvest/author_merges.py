"""Finding the OpenAlex authors that were merged into others.

OpenAlex has no list of merges, and asking about every author would take hours. Two signs point
to one: an id has left a work, or two ids bear one name. Only OpenAlex's answer decides.
"""

from scholarcat.harvest.session import Session, Tally
from scholarcat.ledger.claims import FILE
from scholarcat.ledger.intake import store_alias

_NAMESAKES_PER_RUN = 300

_AUTHORS = """
WITH fetched AS (
    SELECT id, name FROM authors
    WHERE EXISTS (SELECT 1 FROM live_claims WHERE record = authors.record AND holder != ?)
    AND id NOT IN (SELECT old FROM aliases WHERE source = 'openalex')
)
"""
_DEPARTED = f"{_AUTHORS} SELECT DISTINCT id FROM fetched WHERE name IS NULL ORDER BY id"
_NAMESAKES = f"""{_AUTHORS}
SELECT DISTINCT id FROM fetched WHERE name IN (
    SELECT name FROM fetched WHERE name != '' GROUP BY name HAVING count(DISTINCT id) > 1
)
"""


def find_author_merges(session: Session, tally: Tally) -> None:
    ledger = session.ledger
    asked = session.misses("openalex")
    namesakes = [id for id in ledger.column(_NAMESAKES, FILE) if session.is_due(asked.get(id))]
    namesakes.sort(key=lambda id: (asked.get(id, ""), id))
    suspects = dict.fromkeys([*ledger.column(_DEPARTED, FILE), *namesakes[:_NAMESAKES_PER_RUN]])
    for done, id in enumerate(suspects):
        session.progress("Checking authors", done, len(suspects))
        if successor := session.services.openalex().author_successor(id):
            tally.merged += store_alias(ledger, "openalex", id, successor)
        else:
            session.note_miss("openalex", id)
    # Unfinished, this step finds the same suspects next time.
    ledger.connection.execute("DELETE FROM authors WHERE name IS NULL")
