import pytest

from scholarcat.base.errors import RefusalError
from scholarcat.sparql.store_evaluation import as_refusals
from scholarcat.stores.results import ResultCutError, StoreFailedError, StoreTimeoutError


@pytest.mark.parametrize(
    ("fault", "status", "words"),
    [
        (ResultCutError(10), 422, "ResultSetMaxRows"),
        (StoreTimeoutError("too slow"), 422, "query_timeout"),
        (StoreFailedError("a deadlock"), 502, "A deadlock."),
    ],
)
def test_a_limit_is_not_taken_for_a_failing_store(fault, status, words):
    with pytest.raises(RefusalError) as refusal, as_refusals():
        raise fault
    assert (refusal.value.status, words in refusal.value.message) == (status, True)
