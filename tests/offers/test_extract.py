import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crossfoot.core import Cause, ChatReply, InputError, ServiceError
from crossfoot.offers import Example, Field, FieldType, extract_offers, phone_fields
from crossfoot.scoring import score_case
from support.fake_model import FakeModel

PHONES = phone_fields()


def extract(excerpt, *items, fields=PHONES):
    model = FakeModel(json.dumps({"items": items}))
    return extract_offers(excerpt, model=model, fields=fields).items


@pytest.mark.parametrize(
    ("printed", "number"),
    [
        (118000, 118000),
        (118000.0, 118000),
        ("118k", 118000),
        ("118 K", 118000),
        ("1.2 lac", 120000),
        ("1.15 lakh", 115000),
        ("1.250 lac", 125000),
        ("1.2L", 120000),
        ("27,5k", 27500),
        ("54 hazar", 54000),
        ("1.5m", 1500000),
        ("Rs. 1,18,000/-", 118000),
        ("@ 118k", 118000),
        ("118k PKR", 118000),
        ("$1,299.99", 1299.99),
        ("1.299,99 €", 1299.99),
        ("118 000", 118000),
        ("۱۱۸k", 118000),
        ("1 lakh 12 hazar", 112000),
        ("1 lac 12 hazar 500", 112500),
        ("2 hazar 5 sau", 2500),
        ("dedh lakh", 150000),
        ("sawa lakh", 125000),
        ("sawa do lakh", 225000),
        ("paune 2 lac", 175000),
        ("$.75", 0.75),
        ("Rs.75", 75),
    ],
)
def test_a_printed_number_is_converted_by_code_and_supported(printed, number):
    [item] = extract(f"on offer for {printed}", {"price": printed})
    assert item.values == {"price": number}
    assert type(item.values["price"]) is type(number)
    assert not item.unsupported
    if "L" not in str(printed):  # That unit is declared by the field.
        assert score_case([{"price": (number,)}], [{"price": printed}]).score == 1


def test_counting_words_and_declared_units_are_read():
    [item] = extract("8GB 1tb x15", {"ram": "8GB", "storage": "1tb", "quantity": "x15"})
    assert item.values == {"ram": 8, "storage": 1024, "quantity": 15}


def test_a_point_that_may_group_thousands_is_never_passed_as_certain():
    [item] = extract("price 118.000", {"price": "118.000"})
    assert item.unsupported == ("price",)


@given(st.integers(0, 10**9), st.sampled_from([("k", 10**3), (" lac", 10**5), (" cr", 10**7)]))
def test_shorthand_is_exact(hundredths, unit):
    printed = f"{hundredths // 100}.{hundredths % 100:02}{unit[0]}"
    assert extract("", {"price": printed})[0].values["price"] == hundredths * unit[1] // 100


@pytest.mark.parametrize(
    "answer",
    [
        "CANARY",
        '["CANARY"]',
        '{"items": "CANARY"}',
        '{"items": ["CANARY"]}',
        '{"items": [], "CANARY": 1}',
        '{"items": [{"CANARY": "x"}]}',
        '{"items": [{"brand": "a", "brand": "b"}]}',
        '{"items": [{"price": NaN}]}',
        json.dumps({"items": [{}] * 301}),
    ],
)
def test_an_invalid_answer_fails_once_and_is_not_quoted(answer):
    with pytest.raises(ServiceError) as raised:
        extract_offers("x", model=FakeModel(answer), fields=PHONES)
    assert raised.value.cause is Cause.INVALID_OUTPUT
    assert "CANARY" not in str(raised.value)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("brand", ["a"]),
        ("brand", True),
        ("condition", "mint"),
        ("price", "call"),
        ("price", "5 gross"),
        ("price", "110-118k"),
        ("quantity", 12.99),
        ("quantity", True),
    ],
)
def test_a_bad_value_spoils_only_its_field(name, value):
    bad, good = extract("a15 red, a25", {"model": "A15", name: value, "x": 1}, {"model": "A25"})
    assert (bad.values, bad.unsupported) == ({"model": "A15"}, (name,))
    assert bad.withheld == {name: str(value)}
    assert good.values == {"model": "A25"}


def test_a_cut_off_answer_fails_even_if_it_parses():
    model = FakeModel(ChatReply(text='{"items": []}', cut_off=True))
    with pytest.raises(ServiceError) as raised:
        extract_offers("x", model=model, fields=PHONES)
    assert raised.value.cause is Cause.OUTPUT_CUT_OFF


def test_nulls_and_empty_items_are_dropped_and_allowed_values_get_their_spelling():
    items = extract("non pta", {"brand": None, "model": " ", "approval": "NON PTA"}, {"ram": None})
    assert [item.values for item in items] == [{"approval": "non-PTA"}]


@pytest.mark.parametrize(
    ("excerpt", "name", "value", "supported"),
    [
        ("sam a55 blk", "brand", "Samsung", True),
        ("sam a55 blk", "brand", "Nokia", False),
        ("sam a55 blk", "colour", "Black", True),
        ("sam a55 blk", "colour", "blue", False),
        ("sam a55 blk", "model", "Galaxy A55", True),
        ("sam a55 blk", "model", "Galaxy A5", False),
        ("iph 14 pm", "model", "iPhone 14 Pro Max", True),
        ("iph 14 pro", "model", "iPhone 14 Pro Max", False),
        ("iph 14 pro", "model", "iPhone 15 Pro", False),
        ("redmi 12", "colour", "red", False),
        ("dabba pack", "condition", "new", True),
        ("non pta", "approval", "PTA", False),
        ("non pta", "approval", "non-PTA", True),
        ("pta ok", "approval", "non-PTA", False),
        ("$430", "currency", "USD", True),
        ("430", "currency", "USD", False),
        ("x15 @ 118k", "price", 118000, True),
        ("x15 @ 118k", "price", 118, False),
        ("x15 @ 118k", "quantity", 1, False),
        ("55,500", "price", 55, False),
        ("iph 13 128 red", "storage", 128, True),
        ("iph 13 128 red", "storage", -128, False),
        ("6/128 m34", "storage", 128, True),
        ("64/128/256gb", "storage", 128, True),
        ("1 lakh 12 hazar", "price", 100000, False),
        ("1 lakh 12 hazar", "price", 12000, False),
        ("1 lakh 500 pcs", "price", 100000, True),
        ("$.75", "price", 75, False),
        ("a15 x8", "ram", 8, False),
        ("AED 3,890 x6", "price", 3890, True),
        ("295573-001", "model", "295573001", True),
        ("4/64", "model", "464", False),
        ("全新黑色手机", "colour", "黑色", True),
    ],
)
def test_each_value_is_checked_for_support_and_kept(excerpt, name, value, supported):
    [item] = extract(excerpt, {name: value})
    assert item.values == {name: value}
    assert item.unsupported == (() if supported else (name,))


def test_a_boolean_is_supported_by_its_fields_name():
    fields = [Field(name="warranty", type=FieldType.BOOLEAN)]
    stated, denied = extract(
        "no warranty", {"warranty": "false"}, {"warranty": True}, fields=fields
    )
    assert (stated.values, stated.unsupported) == ({"warranty": False}, ())
    assert denied.unsupported == ("warranty",)


def test_both_arms_send_the_same_but_for_the_examples():
    model = FakeModel(lambda request: '{"items": []}')
    example = Example(id="t", version="1", excerpt="taught", answer='{"items":[]}')
    for examples in ((), (example,)):
        extract_offers("$fields {0}", model=model, fields=PHONES, examples=examples)
    baseline, assisted = model.requests
    assert baseline.messages == (assisted.messages[0], assisted.messages[-1])
    assert [m.content for m in assisted.messages[1:]] == ["taught", example.answer, "$fields {0}"]
    assert baseline.schema == assisted.schema
    assert "\\d" not in json.dumps(baseline.schema), "it crashes Ollama's runner"


def test_too_long_an_excerpt_or_no_field_is_refused_before_any_request():
    for excerpt, fields in (("x" * 70_000, PHONES), ("x", [])):
        with pytest.raises(InputError):
            extract_offers(excerpt, model=FakeModel(), fields=fields)


def test_threads_do_not_mix_their_answers():
    model = FakeModel(lambda r: json.dumps({"items": [{"price": r.messages[-1].content}]}))
    with ThreadPoolExecutor(8) as pool:
        found = pool.map(lambda n: extract_offers(f"{n}k", model=model, fields=PHONES), range(300))
    assert [one.items[0].values["price"] for one in found] == [n * 1000 for n in range(300)]


NEAR_NUMBERS = st.text("0123456789.,' -kKlacx@/Rs$²½۴", max_size=14)
SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | NEAR_NUMBERS


@given(st.text() | NEAR_NUMBERS, st.sampled_from(PHONES), SCALARS)
def test_any_answer_gives_a_value_of_the_fields_type_or_a_documented_error(excerpt, field, value):
    try:
        items = extract(excerpt, {field.name: value})
    except ServiceError as error:
        assert error.cause is Cause.INVALID_OUTPUT
    else:
        types = {"text": (str,), "integer": (int,), "number": (int, float)}[field.type]
        assert all(type(one) in types for item in items for one in item.values.values())
