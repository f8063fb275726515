import pytest

from tests.exports.shelf import make_shelf


@pytest.fixture(scope="session")
def shelf(tmp_path_factory):
    return make_shelf(tmp_path_factory.mktemp("shelf"))
