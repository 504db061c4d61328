import pytest
from hypothesis import given
from hypothesis import strategies as st

from crossfoot.core import InputError, ReviewedExcerpt
from crossfoot.offers import Field, FieldType, conform_labels, infer_fields, load_fields


def load(tmp_path, text):
    (tmp_path / "f.toml").write_text(text)
    return load_fields(tmp_path / "f.toml")


def row(**item):
    label = {name: (value,) for name, value in item.items()}
    return ReviewedExcerpt(id="a", version="", conversation="", text="", items=(label,), place="p")


@pytest.mark.parametrize(
    "text",
    [
        '[grade]\nvalues = ["A", "B"]\nhint = "as marked"\n[price]\ntype = "number"',
        '\ufeff[fields.grade]\r\nAllowed = ["A", "B"]\r\ndescription = "as marked"\r\n'
        '[fields.price]\r\nType = "Float"',
        '[[fields]]\nname = "grade"\ntype = "enum"\nchoices = ["A", "B"]\nhint = "as marked"\n'
        '[[fields]]\nname = "price"\ntype = "number"',
    ],
)
def test_the_usual_ways_to_declare_fields_agree(tmp_path, text):
    assert load(tmp_path, text) == (
        Field(name="grade", values=("A", "B"), hint="as marked"),
        Field(name="price", type=FieldType.NUMBER),
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "1 to 200 fields"),
        ("[a", "not TOML"),
        ('a = "text"', r"\[a\]: write each field as a table"),
        ('[a]\ntype = "date"', r"\[a\]: the type must be"),
        ('[a]\nhnit = "x"', "hnit"),
        ('[a]\nvalues = "AB"', "expected a list"),
        ('[a]\ntype = "integer"\nvalues = ["x"]', "the field's type"),
        ("[a]\nunits = {tb = 2}", "has units"),
        ('[a]\ntype = "number"\nunits = {tb = inf}', "a unit's factor"),
        ('[a]\ntype = "number"\nunits = {tb = 1e308}', "a unit's factor"),
        ('[a]\ntype = "number"\nunits = 3', "units"),
        ("[Price]\n[price]", "repeated"),
    ],
)
def test_a_bad_declaration_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, text)


KEYS = st.sampled_from(["type", "values", "hint", "units", "spellings", "name", "x"])
VALUES = st.sampled_from(
    ["1", "nan", '"int"', "[]", "[[1]]", '[1, "a"]', "{a = 1}", '{a = ["b"]}', "2020-01-01", "true"]
)


@given(st.sampled_from(["[a]", "[fields]", "[[fields]]", "[[a]]"]), st.dictionaries(KEYS, VALUES))
def test_any_declaration_is_read_or_refused(tmp_path, heading, table):
    try:
        fields = load(tmp_path, "\n".join([heading, *(f"{k} = {v}" for k, v in table.items())]))
    except InputError as error:
        assert "f.toml" in str(error)
    else:
        assert all(isinstance(field.hint, str) for field in fields)


def test_inferred_fields_depend_on_neither_the_order_of_rows_nor_that_of_keys():
    rows = [row(price=1, model=13, sealed=True), row(brand=None, price=2.5, model="13 Pro")]
    assert infer_fields(rows) == infer_fields(rows[::-1])
    assert [(field.name, field.type) for field in infer_fields(rows)] == [
        ("brand", "text"),
        ("model", "text"),
        ("price", "number"),
        ("sealed", "boolean"),
    ]


def test_a_spreadsheets_numbers_are_numbers_but_its_codes_are_text():
    fields = infer_fields([row(code="007", net="5m", price="1,18,000", used="TRUE")], typed=False)
    assert [field.type for field in fields] == ["text", "text", "number", "boolean"]


def test_labels_take_their_fields_names_and_types():
    fields = [Field(name="unit_price", type=FieldType.NUMBER)]
    rows = [row(**{"Unit price": "118k", "note": "x"})]
    assert conform_labels(rows, fields, declared=True)[0].items == ({"unit_price": (118000,)},)
    assert "note" in conform_labels(rows, fields, declared=False)[0].items[0]


@pytest.mark.parametrize("value", ["CANARY", "118.000"])
def test_a_label_that_breaks_its_field_is_placed_but_not_quoted(value):
    with pytest.raises(InputError, match=r"p: .*'price'") as raised:
        conform_labels(
            [row(price=value)], [Field(name="price", type=FieldType.NUMBER)], declared=True
        )
    assert value not in str(raised.value)
