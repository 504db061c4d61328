import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crossfoot.core import Cause, ChatReply, Profile, ServiceError
from crossfoot.offers import Field, OfferExtractor, extract_offers, phone_fields
from support.fake_model import FakeModel
from support.price_lists import fake_items, fake_reader, price_list


def extract(message, *items):
    model = FakeModel(lambda request: json.dumps({"items": items}))
    return OfferExtractor(Profile(), model)(message)


def read(message, script, **keys):
    model = FakeModel(script)
    found = OfferExtractor(Profile(**keys), model)(message)
    return found, [request.messages[-1].content for request in model.requests]


@settings(max_examples=15)
@given(st.integers(2, 130), st.integers(1, 130), st.sampled_from([3, 7, 23]))
def test_a_list_loses_no_row_and_no_heading_wherever_answers_are_cut_off(rows, section, most):
    text, items = price_list(rows, section)
    found, sent = read(text, fake_reader(most))
    assert found.offers == items
    assert (found.unsupported, found.unread, found.failures) == ([], (), ())
    assert found.usage.calls == len(sent)


def test_the_text_sent_grows_in_step_with_the_list_and_holds_every_line():
    (short, few), (long, many) = (
        (t := price_list(n)[0], read(t, fake_reader())[1]) for n in (34, 340)
    )
    assert len(many) == 10 * len(few)
    assert sum(map(len, many)) < 1.6 * len(long)
    assert {line for text in few for line in text.split("\n")} == set(short.split("\n"))


def test_a_lower_output_limit_gives_smaller_parts_from_the_start():
    text, items = price_list(20)
    found, sent = read(text, fake_reader(4), output_limit=200)
    assert found.offers == items
    assert max(len(fake_items(part)) for part in sent) <= 4


def test_a_list_on_one_line_is_split_between_its_offers():
    text = "*VIVO*\n" + ", ".join(f"Q{n} 4/64 👉 {20 + n},500" for n in range(40))
    found, _ = read(text, fake_reader())
    assert [(one["brand"], one["price"]) for one in found.offers] == [
        ("Vivo", 20_500 + 1000 * n) for n in range(40)
    ]


def test_the_plain_function_splits_too():
    text, items = price_list(60)
    found = extract_offers(text, model=FakeModel(fake_reader()), fields=phone_fields())
    assert [one["price"] for one in found.offers] == [one["price"] for one in items]


def test_a_list_without_numbers_is_split_once_it_is_cut_off():
    names = [f"{a}{b}berry" for a in "bcdfg" for b in "aeiou"]

    def answer(request):
        lines = request.messages[-1].content.split("\n")
        items = [{"fruit": line} for line in lines if line.endswith("berry")]
        return ChatReply(text=json.dumps({"items": items}), cut_off=len(items) > 10)

    extractor = OfferExtractor(Profile(), FakeModel(answer), fields=[Field(name="fruit")])
    assert extractor("FRUIT\n" + "\n".join(names)).offers == [{"fruit": name} for name in names]


def test_a_short_message_is_one_request_even_if_it_is_cut_off():
    model = FakeModel(fake_reader(most=0))
    with pytest.raises(ServiceError) as raised:
        OfferExtractor(Profile(), model)(price_list(3)[0])
    assert (raised.value.cause, len(model.requests)) == (Cause.OUTPUT_CUT_OFF, 1)


def test_a_row_that_the_model_skips_is_asked_again_and_keeps_its_place():
    text, items = price_list(40)
    found, _ = read(text, fake_reader(keep=lambda items: items[:2] + items[3:]))
    assert found.offers == items


def test_a_row_that_never_gets_an_answer_is_unread_and_the_rest_are_kept():
    text, items = price_list(40)

    def answer(request):
        return fake_reader(0 if "Q7 " in request.messages[-1].content else 23)(request)

    found, _ = read(text, answer)
    assert found.offers == items[:6] + items[7:]
    assert (found.unread, found.failures) == (("Q7 4/64 👉 20,600",), (Cause.OUTPUT_CUT_OFF,))


@pytest.mark.parametrize("reply", ["no JSON", ChatReply(text="", cut_off=True)])
def test_a_model_that_answers_no_part_is_given_up_early(reply):
    model = FakeModel(lambda request: reply)
    with pytest.raises(ServiceError):
        OfferExtractor(Profile(), model)(price_list(120)[0])
    assert len(model.requests) < 10


@pytest.mark.parametrize(
    ("message", "first", "second"),
    [
        ("A15 4/64 28,300\nA25 8/256 61k", "A15", "A25"),
        ("A15 28,300, A25 61k", "A15", "A25"),
        ("A15 28,300 aur A25 61k", "A15", "A25"),
        ("S21 28,300\nS21 Ultra 61k", "S21", "S21 Ultra"),
        ("*A15*\n4/64 28,300\n*A25*\n4/64 61k", "A15", "A25"),
        ("A15\nblack\nRs 28300\n\nA25\nblue\nRs 61000", "A15", "A25"),
    ],
)
def test_prices_swapped_between_rows_are_withheld_and_their_lines_unread(message, first, second):
    right = extract(message, {"model": first, "price": 28300}, {"model": second, "price": 61000})
    assert (right.unsupported, right.unread) == ([], ())
    found = extract(message, {"model": first, "price": 61000}, {"model": second, "price": 28300})
    assert found.offers == [{"model": first}, {"model": second}]
    assert [item.withheld for item in found.items] == [{"price": 61000}, {"price": 28300}]
    assert "61" in found.unread[-1]


NESTED = """Ali Traders
*SAMSUNG PTA*
_Box pack_
A15 4/64 28k
A16 4/64 non pta 29k
_Used_
A25 8/256 41k
A35 8/256 sold out
Vivo:
Y18 6/128 33k
Y28 8/128 35k

All black"""


@pytest.mark.parametrize(
    ("model", "name", "value", "supported"),
    [
        ("A15", "condition", "new", True),
        ("A15", "approval", "PTA", True),
        ("A15", "colour", "black", True),
        ("A15", "storage", 256, False),
        ("A16", "approval", "PTA", False),
        ("A25", "brand", "Samsung", True),
        ("A25", "condition", "new", False),
        ("A35", "condition", "used", True),
        ("Y28", "brand", "Samsung", False),
        ("Y28", "approval", "PTA", False),
    ],
)
def test_a_value_needs_its_own_row_or_a_heading_that_governs_it(model, name, value, supported):
    [item] = extract(NESTED, {"model": model, name: value}).items
    assert (name not in item.unsupported) == supported


def test_a_heading_gives_what_the_model_left_out_unless_the_row_differs():
    found = extract(NESTED, {"model": "A15"}, {"model": "A16"}, {"model": "Y18"})
    assert found.offers == [
        {"model": "A15", "condition": "new", "approval": "PTA"},
        {"model": "A16", "condition": "new"},
        {"model": "Y18"},
    ]
    titled = extract("*NEW RATE LIST*\nA15 28k\nA25 41k", {"model": "A15"})
    assert titled.offers == [{"model": "A15"}]


def test_a_row_may_go_on_from_the_name_above_it():
    found = extract(
        "Oppo A38 4/64 gold 28k\n6/128 32k\nA60 8/256 51k\nVivo Y18 6/128 33k",
        {
            "brand": "Oppo",
            "model": "A38",
            "ram": 6,
            "storage": 128,
            "colour": "gold",
            "price": 32000,
        },
        {"brand": "Oppo", "model": "A60", "price": 51000},
        {"brand": "Oppo", "model": "Y18", "price": 33000},
    )
    assert [item.unsupported for item in found.items] == [("colour",), (), ("brand",)]


def test_spans_point_into_the_message_whatever_its_characters():
    message = "*ＳＡＭＳＵＮＧ*\r\n🔥 A15  4/64 Straße blk 28,300\r\n⚡ A25 1 lakh 12 hazar"
    found = extract(
        message,
        {"brand": "Samsung", "model": "A15", "colour": "black", "price": 28300},
        {"model": "A25", "price": 112000},
    )
    assert [[message[s.start : s.end] for s in item.spans.values()] for item in found.items] == [
        ["ＳＡＭＳＵＮＧ", "A15", "blk", "28,300"],
        ["A25", "1 lakh 12 hazar"],
    ]


@pytest.mark.parametrize(
    ("line", "has_price"),
    [
        ("A25 8/256 61k", True),
        ("A25 8/256 61000", True),
        ("A25 8/256 450", True),
        ("cable $.75", True),
        ("cover 350/-", True),
        ("Rice - 450", True),
        ("S23 sawa lakh", True),
        ("Salam, kya haal hai", False),
        ("iph 13 128", False),
        ("spark go 2024 4/64 5000mah", False),
        ("call 0300-1234567 or +92 321 7654321", False),
        ("cargo no 4471, 12/05/2026 at 10:30", False),
        ("1000 pcs aa gaye", False),
    ],
)
def test_a_missed_offer_differs_from_chatter(line, has_price):
    assert extract(f"Hello\n{line}").unread == (line,) * has_price


def test_a_number_that_a_value_took_is_not_unread():
    assert extract("nokia 3310 available", {"model": "3310"}).unread == ()


def test_an_item_with_nothing_printed_is_withheld_whole():
    found = extract("Good morning", {"brand": "Apple", "model": "iPhone 13", "price": 499.99})
    assert found.offers == []
    assert found.items[0].withheld == {"brand": "Apple", "model": "iPhone 13", "price": 499.99}


@pytest.mark.parametrize(
    ("printed", "given", "price"), [("27.2k", 27.2, 27200), ("1 lakh 12 hazar", "1 lakh", 112000)]
)
def test_a_miscopied_price_is_taken_from_the_print_and_flagged(printed, given, price):
    [item] = extract(f"A15 {printed}", {"model": "A15", "price": given}).items
    assert (item.values["price"], item.unsupported, item.completed) == (
        price,
        ("price",),
        ("price",),
    )


def test_an_item_given_in_two_pieces_is_one():
    found = extract("A15 Rs 28,300", {"model": "A15", "currency": "PKR"}, {"price": 28300})
    assert found.offers == [{"model": "A15", "price": 28300, "currency": "PKR"}]


PIECES = [
    "\n",
    "\n\n",
    "*VIVO*",
    "A15 ",
    "4/64 ",
    "28k",
    ", ",
    "non ",
    "pta ",
    "x5 ",
    "ﬁ",
    "½",
    "1 lakh ",
]
ITEMS = st.fixed_dictionaries(
    {},
    optional={
        "brand": st.sampled_from(["Vivo", "½", "+"]),
        "model": st.sampled_from(["A15", "A15 4/64", "fi"]),
        "storage": st.just(64),
        "price": st.sampled_from([28, 28000, "1 lakh"]),
    },
)


@given(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=60),
    st.lists(ITEMS, max_size=3),
)
def test_any_message_gives_spans_and_lines_of_its_own(pieces, items):
    message = "".join(pieces)
    model = FakeModel(lambda request: json.dumps({"items": items}))
    found = OfferExtractor(Profile(output_limit=100), model)(message)
    assert all(line in message for line in found.unread)
    for item in found.items:
        assert item.values.keys() <= item.spans.keys() | {*item.unsupported}
        assert all(0 <= span.start < span.end <= len(message) for span in item.spans.values())


@pytest.mark.parametrize(
    ("message", "lines"),
    [
        ("A15,4/64,28000\nA25 450 aed 10 pcs\nA35 3.1L", [0, 1, 2]),
        ("Cables\n1m $.75\nChargers\n20W 3.5\nSilicone 120\nLeather 450", [1, 3, 4, 5]),
        ("Honor 200\n256 98k\nHonor 400\n256 120k", [1, 3]),
    ],
)
def test_prices_are_seen_in_lists_of_other_styles(message, lines):
    assert extract(message).unread == tuple(message.split("\n")[number] for number in lines)


def test_a_row_without_a_price_is_no_heading_even_in_bold():
    rows = [f"*Q{n} 4/64 👉 {'N/A' if n == 3 else '20,000'}*" for n in range(30)]
    _, sent = read("\n".join(["*VIVO*", "━━━━━━", *rows]), fake_reader())
    assert "".join(sent).count("N/A") == 1
    assert all(text.startswith("*VIVO*") for text in sent)


def test_a_price_is_not_supported_by_the_number_of_another_field():
    found = extract("A15 128 black 43,000", {"model": "A15", "storage": 128, "price": 128})
    assert (found.withheld, found.unread) == (["price"], ("A15 128 black 43,000",))


def test_a_list_of_one_part_is_asked_again_for_as_long_as_that_gains_a_row():
    text, items = price_list(8)
    found, sent = read(text, fake_reader(keep=lambda items: items[:3]))
    assert (found.offers, len(sent)) == (items, 3)
    found, sent = read(text, fake_reader(keep=lambda items: []))
    assert (len(found.unread), len(sent)) == (8, 3)


@pytest.mark.parametrize(("printed", "price"), [("8/256 61k", 256), ("~65,000~ 61k", 65000)])
def test_a_size_or_a_struck_out_price_is_no_price(printed, price):
    assert extract(f"A15 {printed}", {"model": "A15", "price": price}).withheld == ["price"]
    right = extract(f"A15 {printed}", {"model": "A15", "price": 61000})
    assert (right.unsupported, right.unread) == ([], ())


def test_a_plain_heading_with_numbers_goes_with_every_part():
    heading = "Samsung 2026 models PTA (12 month warranty, 7 days return)"
    _, sent = read(
        "\n".join([heading, *(f"Q{n} 4/64 👉 20,000" for n in range(30))]), fake_reader()
    )
    assert [text.split("\n")[0] for text in sent] == [heading] * 3


@pytest.mark.parametrize(("failing", "calls", "unread"), [({3}, 10, 12), (range(3, 11), 4, 96)])
def test_a_server_that_fails_midway_loses_no_part_that_it_answered(failing, calls, unread):
    text, items = price_list(120, section=12)
    numbers = iter(range(1, 11))
    busy = ServiceError("busy", Cause.SERVER_ERROR)
    found, sent = read(text, lambda r: busy if next(numbers) in failing else fake_reader()(r))
    assert (len(sent), len(found.unread), len(found.offers)) == (calls, unread, 120 - unread)
    assert (found.offers[:24], found.failures[0]) == (items[:24], Cause.SERVER_ERROR)
