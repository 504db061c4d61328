import json
import stat

import pytest

from crossfoot.core import InputError, Profile, ReviewedExcerpt, structure, unstructure
from crossfoot.offers import (
    ExampleBank,
    Extraction,
    Field,
    FieldType,
    OfferExtractor,
    extract_offers,
    phone_fields,
)
from crossfoot.scoring import score_case, total_metrics
from support.fake_model import FakeModel
from support.price_lists import fake_items, price_list

PHONES = phone_fields()
TEACHING = [
    {"id": f"t{n}", "excerpt": f"{said} {name} {colour} {n + 20}k", "items": [item]}
    for n, (said, name, colour) in enumerate(
        (said, f"a{n}", ["kesri", "blk", "red"][n % 3])
        for n in range(30)
        for said in ("sam", "vivo")
    )
    for item in [
        {
            "brand": {"sam": "Samsung", "vivo": "Vivo"}[said],
            "model": ("Galaxy " if said == "sam" else "") + name.upper(),
            "colour": {"kesri": "orange", "blk": "black", "red": "red"}[colour]
            if n < 12 or colour != "kesri"
            else None,
            "price": (n + 20) * 1000,
        }
    ]
    if item["colour"]
] + [{"excerpt": f"oppo f{n} pta x{n} 30k", "items": [{"approval": "PTA"}]} for n in range(8)]
MESSAGES = ("sam a55 navy 118k", "salam", price_list(30)[0])
DESKS = [Field(name="wood"), Field(name="maker"), Field(name="cm", type=FieldType.NUMBER)]
DESK_ROWS = [
    {
        "excerpt": f'HP {wood} desk {n}"',
        "items": [{"wood": wood, "maker": "Hewlett-Packard", "cm": round(2.54 * n, 1)}],
    }
    for n, wood in enumerate(["oak", "ash", "elm", "oak"], 20)
]


def extract(message, *items, fields=None, teaching=TEACHING, **options):
    model = FakeModel(json.dumps({"items": items}))
    return OfferExtractor(Profile(options=options), model, fields=fields, teaching=teaching)(
        message
    )


def requests_of(build, messages=MESSAGES):
    model = FakeModel(lambda request: '{"items": []}')
    extractor = build(model)
    for message in messages:
        extractor(message)
    return [(request.messages, json.dumps(request.schema)) for request in model.requests]


@pytest.mark.parametrize("examples", [0, 2])
def test_a_printed_field_is_withheld_and_a_derived_one_is_kept_in_both_arms(examples):
    given = {"wood": "teak", "maker": "International Business Machines", "cm": 101.6}
    found = extract('IBM desk 40"', given, fields=DESKS, teaching=DESK_ROWS, examples=examples)
    [item] = found.items
    assert item.values == {"maker": given["maker"], "cm": 101.6}
    assert (item.unsupported, item.withheld) == (("wood",), {"wood": "teak"})
    assert len(found.examples) == examples
    score = score_case(
        [{"wood": (None,)}], found.offers, unsupported=found.unsupported, withheld=found.withheld
    )
    total = total_metrics([score])
    assert (total.spurious, total.unsupported, total.withheld, total.predicted_values) == (
        0,
        1,
        1,
        3,
    )


def test_with_nothing_to_learn_from_a_value_is_kept_and_flagged():
    [item] = extract("oak desk", {"wood": "oak", "cm": 90}, fields=DESKS, teaching=()).items
    assert (item.values, item.unsupported) == ({"wood": "oak", "cm": 90}, ("cm",))


def test_values_are_spelled_as_the_approved_rows_spell_them():
    found = extract("sam a77 blk", {"brand": "sam", "model": "A77", "colour": "BLK"})
    assert found.offers == [{"brand": "Samsung", "model": "Galaxy A77", "colour": "black"}]
    found = extract("HP oak desk", {"maker": "HP"}, fields=DESKS, teaching=DESK_ROWS)
    assert found.offers == [{"maker": "Hewlett-Packard"}]


def test_a_word_that_only_the_approved_rows_explain_supports_its_value():
    found = extract("vivo y1 kesri", {"model": "Y1", "colour": "orange"})
    assert (found.offers[0]["colour"], found.unsupported) == ("orange", [])


def test_a_maker_may_go_unprinted_unless_another_is_printed():
    item = {"brand": "Samsung", "model": "Galaxy A77"}
    assert extract("a77 30k", item).offers == [item]
    assert "brand" in extract("vivo a77 30k", item).withheld


def test_what_the_model_left_out_is_completed_only_from_enough_rows():
    message, item = "vivo y1 red pta 30k", {"model": "Y1"}
    [found] = extract(message, item).items
    assert found.values == {"brand": "Vivo", "model": "Y1", "colour": "red", "approval": "PTA"}
    assert set(found.completed) == {"brand", "colour", "approval"}
    assert extract(message, item, complete=False).offers == [item]
    assert extract(message, item, teaching=TEACHING[:20]).offers == [item]
    assert extract("not red y1", item).offers == [item]
    assert extract(message).offers == []


def test_a_name_that_runs_on_into_the_details_is_cut():
    found = extract("vivo y1 256 red", {"model": "Y1 256 red", "storage": 256, "colour": "red"})
    assert found.offers[0]["model"] == "Y1"


def test_an_extraction_survives_json():
    found = extract("sam a1 30k\nvivo y1 40k", {"model": "A1", "price": 30000, "ram": 1.5})
    assert found.unread and found.withheld
    assert structure(json.loads(json.dumps(unstructure(found))), Extraction, "") == found


@pytest.mark.parametrize(
    "profile",
    [
        Profile(model="m"),
        Profile(model="m", prompt="Costs $5. $fields", options={"examples": 0}),
        Profile(model="m", output_limit=300, options={"examples": 5, "fixed_examples": 4}),
    ],
)
@pytest.mark.parametrize(("fields", "teaching"), [(PHONES, TEACHING), (DESKS, DESK_ROWS)])
def test_a_saved_profile_sends_the_very_same_requests(tmp_path, profile, fields, teaching):
    def measured(model):
        return OfferExtractor(profile, model, fields=fields, teaching=teaching)

    path = measured(None).save(tmp_path / "saved")

    def loaded(model):
        return OfferExtractor.load(path, type("Source", (), {"open": lambda *_: model})())

    assert requests_of(loaded) == requests_of(measured)
    assert {stat.S_IMODE(file.stat().st_mode) for file in path.parent.iterdir()} == {0o600}


def test_the_default_profile_sends_what_the_plain_function_does():
    bank = ExampleBank(TEACHING, PHONES)

    def plain(model):
        return lambda text: extract_offers(
            text, model=model, fields=PHONES, examples=bank.choose(text)
        )

    short = ["sam a55 navy 118k", " salam "]
    default = requests_of(lambda model: OfferExtractor(Profile(), model, teaching=TEACHING), short)
    assert default == requests_of(plain, short)


@pytest.mark.parametrize("prompt", ["Costs $5, $$ or ${x}.\n$fields", "Costs $5, $$ or ${x}."])
def test_a_prompt_is_plain_text_and_always_gets_the_fields(prompt):
    [(messages, _)] = requests_of(lambda m: OfferExtractor(Profile(prompt=prompt), m), ["hi"])
    assert messages[0].content.startswith("Costs $5, $$ or ${x}.\n")
    assert messages[0].content.count("- brand (text)") == 1
    digests = {OfferExtractor(Profile(prompt=one), None).prompt_digest for one in (prompt, None)}
    assert len(digests) == 2


def test_fixed_examples_begin_every_request_and_cover_the_fields():
    profile = Profile(options={"fixed_examples": 4, "examples": 5})
    sent = requests_of(
        lambda m: OfferExtractor(profile, m, teaching=TEACHING), ["sam a7", "vivo a8"]
    )
    (first, _), (second, _) = sent
    assert first[:9] == second[:9]
    assert (len(first), first[9].content[:6], second[9].content[:7]) == (12, "sam a7", "vivo a8")
    assert any("approval" in message.content for message in first[1:9])


def test_fixed_examples_bring_the_printed_order_and_typical_values():
    profile = Profile(options={"fixed_examples": 2})
    fields = [Field(name="colour"), Field(name="brand")]
    [(messages, schema)] = requests_of(
        lambda model: OfferExtractor(profile, model, fields=fields, teaching=TEACHING), ["hi"]
    )
    assert schema.index("brand") < schema.index("colour")
    assert "Samsung" in messages[0].content


def test_a_long_teaching_row_is_used_in_parts_or_counted_with_its_reason():
    text, items = price_list(120)
    rows = [
        {"id": "list", "excerpt": text, "items": items},
        {"id": "essay", "excerpt": "word " * 2000, "items": []},
        {"id": "a", "excerpt": "salam", "items": []},
        {"id": "b", "excerpt": "Salam!", "items": []},
    ]
    extractor = OfferExtractor(Profile(), None, teaching=rows)
    assert (extractor.usable_rows, extractor.unusable_rows) == (2, {"repeated": 1, "too_long": 1})
    parts = [example for example in extractor.examples if example.id == "list"]
    shown = [json.loads(example.answer)["items"] for example in parts]
    assert [item for part in shown for item in part] == items
    for example, taught in zip(parts, shown, strict=True):
        printed = [(one["brand"], one["model"]) for one in fake_items(example.excerpt)]
        assert printed == [(one["brand"], one["model"]) for one in taught]


def test_plain_rows_teach_whole_values_and_never_a_holdout_or_a_pending_row():
    row = {"excerpt": "sam a1 sealed", "items": [{"Brand": "Samsung", "condition": "sealed"}]}
    others = [
        row | {"excerpt": "h", "partition": "holdout"},
        row | {"excerpt": "p", "reviewed": ""},
    ]
    record = ReviewedExcerpt(id="r", version="", conversation="", text="a2", items=row["items"])
    answers = [example.answer for example in ExampleBank([row, record, *others], PHONES).examples]
    assert answers == ['{"items":[{"brand":"Samsung","condition":"new"}]}'] * 2


@pytest.mark.parametrize(
    "call",
    [
        lambda: ExampleBank("rows", PHONES),
        lambda: ExampleBank(None, PHONES),
        lambda: ExampleBank([("text", [])], PHONES),
        lambda: ExampleBank([{"excerpt": "x"}], PHONES),
        lambda: ExampleBank([{"excerpt": "x", "items": {"brand": "S"}}], PHONES),
        lambda: ExampleBank([{"excerpt": "x", "items": [{"price": "dear"}]}], PHONES),
        lambda: ExampleBank(DESK_ROWS, PHONES),
        lambda: ExampleBank([], ["brand"]),
        lambda: ExampleBank([], PHONES).choose(None),
        lambda: extract_offers(b"x", model=FakeModel(), fields=PHONES),
        lambda: extract_offers("x", model="granite", fields=PHONES),
        lambda: extract_offers("x", model=FakeModel(), fields="phones"),
        lambda: extract_offers("x", model=FakeModel(), fields=PHONES, examples=TEACHING),
        lambda: OfferExtractor("profile.toml", None),
        lambda: OfferExtractor(Profile(), "granite"),
        lambda: OfferExtractor(Profile(), None)("x"),
        lambda: OfferExtractor(Profile(options={"examples": -1}), None),
        lambda: OfferExtractor(Profile(options={"exampels": 1}), None),
    ],
)
def test_a_wrong_shape_is_an_input_error(call):
    with pytest.raises(InputError):
        call()


@pytest.mark.parametrize(
    ("message", "item"),
    [
        ("sam tab a9 20k", {"brand": "Samsung", "model": "Tab A9"}),
        ("NEW RATE LIST\nvivo y1 20k", {"brand": "Vivo", "model": "Y1"}),
        ("viv y1 ora", {"brand": "Viv", "model": "Y1", "colour": "ora"}),
    ],
)
def test_a_right_answer_is_left_alone(message, item):
    assert extract(message, item).offers == [item]


def test_a_short_form_is_learned_from_one_approved_row():
    rows = [{"excerpt": "wal desk", "items": [{"wood": "walnut"}]}]
    found = extract("wal chair", {"wood": "wal"}, fields=DESKS, teaching=rows)
    assert found.offers == [{"wood": "walnut"}]


def test_one_slip_among_few_labels_does_not_make_a_field_derived():
    rows = [{"excerpt": f"desk {n}", "items": [{"cm": n or 7}]} for n in range(4)]
    assert extract("desk", {"cm": 9}, fields=DESKS, teaching=rows).unsupported == ["cm"]


def test_a_derived_price_leaves_only_the_missed_line_unread():
    fields = [Field(name="wood"), Field(name="price_cents", type=FieldType.INTEGER)]
    rows = [{"excerpt": f"${n}", "items": [{"price_cents": 100 * n}]} for n in (1, 2, 3)]
    item = {"wood": "oak", "price_cents": 500}
    found = extract("oak $5\nash $6", item, fields=fields, teaching=rows)
    assert (found.offers, found.unread) == ([item], ("ash $6",))


def test_words_of_a_value_that_stand_apart_do_not_claim_the_numbers_between():
    item = {"model": "Galaxy Note 9", "ram": 6}
    assert extract("note 9 6/128 sam", item, teaching=()).offers == [item]
