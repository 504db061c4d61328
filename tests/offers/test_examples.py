import json
import random

from crossfoot.core import ReviewedExcerpt
from crossfoot.offers import ExampleBank, independent_teaching, phone_fields

PHONES = phone_fields()


def row(name, text, conversation=None, **item):
    label = {key: value if isinstance(value, tuple) else (value,) for key, value in item.items()}
    return ReviewedExcerpt(
        id=name, version="1", conversation=conversation or name, text=text, items=(label,)
    )


ROWS = [
    row("nokia", "nokia 105 pcs"),
    row("vivo", "vivo y17 purple pcs"),
    row("vivo2", "vivo y27 purple box pcs"),
    row("sam", "sam a15 navy sealed pcs"),
    row("kit", "pixel kit cpid pcs"),
]


def chosen(excerpt, rows=ROWS, **limits):
    return [example.id for example in ExampleBank(rows, PHONES, **limits).choose(excerpt)]


def test_the_closest_example_comes_last():
    assert chosen("SAM a55 navy sealed kit x15") == ["kit", "sam"]


def test_a_second_example_shows_what_the_first_does_not():
    assert set(chosen("vivo y36 purple cpid kit")) == {"vivo", "kit"}


def test_unrelated_examples_are_better_than_none():
    assert len(chosen("✨", count=3)) == 3


def test_examples_are_whole_and_within_the_size_limit():
    long = row("long", "sam a55 navy " * 20)
    examples = ExampleBank([long, *ROWS], PHONES, count=5, characters=70).choose("sam a55 navy")
    assert examples[-1].id == "sam"
    assert sum(example.size for example in examples) <= 70
    assert chosen("sam", [long], characters=70) == []


def test_the_order_of_rows_does_not_matter_and_repeats_are_shown_once():
    rows = [*ROWS, row("sam2", "SAM a15, navy, sealed pcs")]
    choices = {tuple(chosen("sam", random.Random(n).sample(rows, 6), count=6)) for n in range(9)}
    [choice] = choices
    assert len(choice) == 5


def test_a_rare_word_is_found_among_thousands_of_examples():
    rows = [row(f"t{n}", f"sam a{n} sealed") for n in range(3000)]
    assert chosen("sam lilac sealed", [*rows, row("rare", "sam a1 lilac sealed box")])[-1] == "rare"


def test_an_answer_is_compact_in_field_order_with_shorthand_as_printed():
    taught = row("t", "sam 1.2 lac", price=120000, colour=None, brand=("Samsung", "sam"))
    [example] = ExampleBank([taught], PHONES).examples
    assert example.answer == '{"items":[{"brand":"Samsung","price":"1.2 lac"}]}'
    assert json.loads(ExampleBank([row("t", "hi")], PHONES).examples[0].answer) == {"items": []}


def test_a_holdouts_conversation_and_wording_stay_out_of_teaching():
    holdouts = [row("h", "Sam A55 8/256 @ 118k", conversation="K7")]
    teaching = [
        row("same talk", "nokia", conversation="k7"),
        row("repost", "🔥 ＳＡＭ  a55, 8 / 256\n@118K\u200b"),
        row("other", "Sam A55 8/256 @ 119k"),
    ]
    assert [kept.id for kept in independent_teaching(teaching, holdouts)] == ["other"]


def test_a_forwarded_copy_stays_out_of_teaching_whichever_side_is_the_copy():
    offer = "Sam A55 8/256 @ 118k"
    holdouts = [row("h", offer), row("h2", "Fwd: vivo y18 6/128 33k, call"), row("h3", "A55")]
    teaching = [
        row("forward", f"Forwarded\n{offer.upper()}\nrate ok?"),
        row("original", "vivo y18 6/128 33k"),
        row("other", "Sam A55 8/256 @ 1180"),
    ]
    assert [kept.id for kept in independent_teaching(teaching, holdouts)] == ["other"]
    assert independent_teaching(teaching, holdouts, forwarded=False) == teaching
