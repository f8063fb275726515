import pytest

from scholarcat.base.errors import InputError
from scholarcat.config.corrections import parse_corrections

BASE = "https://catalogue.example/"


def test_two_spellings_of_a_key_both_count():
    hidden = parse_corrections('[[hide]]\nid = "10.5555/1"\nID = ["10.5555/2"]', BASE).listed
    assert [one.targets[0].typed for one in hidden] == ["10.5555/1", "10.5555/2"]
    (both,) = parse_corrections('[[set]]\nid = "x"\nkeyword = "a"\nkeywords = ["b"]', BASE).listed
    assert both.values == ("a", "b")
    with pytest.raises(InputError, match="`licence` needs one value"):
        parse_corrections('[[set]]\nid = "x"\nlicence = "MIT"\nlicense = "CC0-1.0"', BASE)
