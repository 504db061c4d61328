import attrs
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crossfoot.core import InputError, digest, parse_json, structure, unstructure


@attrs.frozen
class Record:
    count: int = 0
    flag: bool = False
    name: str = ""
    share: float = 0.0
    note: str | None = None
    tags: tuple[str, ...] = ()


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=4),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["count", "flag", "name", "note", "tags"]), inner)
    ),
    max_leaves=6,
)


@pytest.mark.parametrize(
    "data",
    [
        {"count": 12.99},
        {"count": True},
        {"flag": "false"},
        {"name": None},
        {"share": "1"},
        {"note": 5},
        {"tags": "ab"},
        {"misspelt": 1},
    ],
)
def test_nothing_is_coerced_and_the_key_is_named(data):
    with pytest.raises(InputError, match=next(iter(data))):
        structure(data, Record, "a file")


def test_an_envelope_may_have_more_keys():
    assert structure({"count": 1, "new": 2}, Record, "reply", extra_keys=True) == Record(count=1)


@given(json_values)
def test_any_json_is_either_kept_exactly_or_refused(data):
    try:
        record = structure(data, Record, "a file")
    except InputError:
        return
    kept = unstructure(record)
    assert {key: list(kept[key]) if key == "tags" else kept[key] for key in data} == data


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"a": 1,\n "b": }', "line 2, column 7"),
        ('{"a": 1, "a": 2}', "'a' appears twice"),
        ("[NaN]", "NaN"),
        ("[" * 70 + "]" * 70, "nested more than 64"),
        ("[" * 100_000, "nested more than 64"),
        ("9" * 10_000, "digits"),
    ],
    ids=range(6),
)
def test_bad_json_names_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse_json(text, "a file")


def test_a_digest_follows_content_and_not_key_order():
    assert digest({"a": 1, "b": Record()}) == digest({"b": Record(), "a": 1})
    assert digest(Record(count=1)) != digest(Record(count=2))
