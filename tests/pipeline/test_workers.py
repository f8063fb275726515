import os
from contextlib import closing
from functools import partial
from itertools import count, islice
from operator import call

import pytest

from scholarcat.pipeline.workers import Workers


@pytest.fixture(scope="module")
def workers():
    with closing(Workers(2)) as two:
        yield two


def test_this_process_is_one_of_the_jobs(workers):
    processes = set(workers.map(call, [os.getpid] * 20))
    assert len(processes) == 2
    assert os.getpid() in processes
    assert list(workers.map(call, [os.getpid])) == [os.getpid()]


def test_large_results_come_whole_and_in_order(workers):
    inputs = [letter * 2**21 for letter in "abcdefghijkl"]
    assert list(workers.map(str.upper, inputs)) == list(map(str.upper, inputs))


def test_a_fault_in_a_worker_is_raised_here_and_the_worker_goes_on(workers):
    with pytest.raises(ValueError, match="In a worker"):
        list(workers.map(int, ["one", "2"]))
    assert list(workers.map(int, "123")) == [1, 2, 3]


def test_no_fault_passes_for_the_end_of_the_inputs():
    with pytest.raises(RuntimeError):
        list(Workers(1).map(next, [iter("a"), iter(""), iter("c")]))


def test_only_a_few_inputs_are_read_ahead(workers):
    numbers = count()
    assert list(islice(workers.map(partial(pow, 2), numbers), 4)) == [1, 2, 4, 8]
    assert next(numbers) < 20
