"""How a model's answer is weighed. Every answer here is a scripted fake."""

import json
from datetime import date

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crossfoot.core import Cause, ChatReply, InputError, ServiceError
from crossfoot.invoices import (
    Reader,
    Reason,
    Source,
    ask_clairic,
    clairic_request,
    parse_clairic,
    read_invoice,
)
from crossfoot.transport import Clairic
from support.fake_model import FakeModel

HEAD = "Elm Tools Ltd\nInvoice number E-41\nInvoice date 14 May 2026\n"
SUMS = "Subtotal  £10.00\nVAT 20%  £2.00\nTotal  £12.00\n"
UNKNOWN_LABELS = "Labour  £10.00\nVAT 20%  £2.00\nAltogether  £12.00\nCustomer no 9900"
NAMES = list(clairic_request("")["fields"])


def fake_clairic(confidence=0.99, p_null=0.01, **values):
    answers = {
        name: {"value": value, "guess": "?", "confidence": confidence, "p_null": p_null}
        for name, value in values.items()
    }
    return parse_clairic({"answers": answers})


def with_chat(text, **values):
    return read_invoice(text, model=FakeModel(json.dumps(values)))


@pytest.mark.parametrize(
    ("confidence", "p_null", "is_settled"), [(0.9, 0.1, True), (0.89, 0, False), (1, 0.11, False)]
)
def test_clairic_alone_settles_a_value_only_when_confident(confidence, p_null, is_settled):
    answer = fake_clairic(confidence, p_null, issue_date="2026-05-14")

    invoice = read_invoice("Elm Tools Ltd\nInvoice number E-41\n" + SUMS, answer=answer)

    assert invoice.issue_date.source is Source.MODEL
    assert invoice.reasons == (() if is_settled else (Reason.UNCERTAIN_ISSUE_DATE,))


def test_a_confident_answer_that_differs_sends_it_to_review():
    invoice = read_invoice(HEAD + SUMS, answer=fake_clairic(vendor="Oak Ltd", currency="EUR"))

    assert invoice.reasons == (Reason.UNCERTAIN_VENDOR, Reason.UNCERTAIN_CURRENCY)
    assert invoice.vendor.value == "Elm Tools Ltd"


def test_sums_that_add_up_outweigh_a_confident_answer():
    invoice = read_invoice(HEAD + SUMS, answer=fake_clairic(total=99, vat_rate=5))

    assert (invoice.total_minor.value, invoice.reasons) == (1200, ())


def test_arithmetic_confirms_an_unsure_answer():
    answer = fake_clairic(0.5, total=12, net=10)

    invoice = read_invoice(HEAD + UNKNOWN_LABELS, answer=answer)

    assert (invoice.total_minor.value, invoice.reasons) == (1200, ())


def test_a_guess_is_not_a_value():
    result = {"answers": {"total": {"value": None, "guess": 12, "confidence": 1, "p_null": 0}}}

    assert read_invoice(HEAD, answer=parse_clairic(result)).total_minor is None


def test_no_model_settles_an_ambiguous_page():
    text = "Elm Ltd\nInvoice number E-41\nInvoice date 03/04/2026\nSubtotal $5.00\nTotal $5.00"
    claims = {"issue_date": "2026-04-03", "currency": "USD"}

    for invoice in (read_invoice(text, answer=fake_clairic(**claims)), with_chat(text, **claims)):
        assert invoice.reasons == (Reason.UNCERTAIN_ISSUE_DATE, Reason.UNCERTAIN_CURRENCY)


def test_a_chat_models_amounts_count_when_printed_and_adding_up():
    assert with_chat(HEAD + UNKNOWN_LABELS, total=12, net="£10.00").reasons == ()
    assert with_chat(HEAD + UNKNOWN_LABELS, total=12).review
    assert with_chat(HEAD + UNKNOWN_LABELS, total=22, net=20).total_minor is None


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("vendor", "Oak Homes Ltd"),
        ("vendor", "Invented Ltd"),
        ("invoice_number", "9900"),
        ("invoice_number", "77-1"),
        ("issue_date", "2026-06-30"),
        ("issue_date", "2026-01-01"),
        ("currency", "USD"),
    ],
)
def test_a_chat_models_value_needs_the_pages_support(field, value):
    text = "Bill to\nOak Homes Ltd\nCustomer no 9900\nDue date 30 June 2026\n" + SUMS

    assert with_chat(text, **{field: value}) == read_invoice(text)


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("Sure!", Reason.INVALID_MODEL_OUTPUT),
        ('{"total": [12]}', Reason.INVALID_MODEL_OUTPUT),
        ('{"total": 1e999}', Reason.INVALID_MODEL_OUTPUT),
        (ChatReply(text='{"total', cut_off=True), Reason.MODEL_TRUNCATED),
        (ServiceError("", Cause.CONTEXT_OVERFLOW), Reason.INPUT_TRUNCATED),
        (ServiceError("", Cause.TIMEOUT), Reason.MODEL_FAILED),
    ],
)
def test_a_failed_call_is_a_reason_and_is_not_retried(reply, reason):
    invoice = read_invoice(HEAD + SUMS, model=FakeModel(reply))

    assert (invoice.reasons, invoice.total_minor.value) == ((reason,), 1200)


def test_each_witness_can_be_heard_alone():
    answer = fake_clairic(vendor="Oak Ltd")

    rules = read_invoice(HEAD + SUMS, answer=answer, reader=Reader.RULES)
    model = read_invoice(HEAD + SUMS, answer=answer, reader=Reader.MODEL)

    assert (rules.vendor.value, rules.reasons) == ("Elm Tools Ltd", ())
    assert (model.vendor.value, model.total_minor) == ("Oak Ltd", None)


SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=12)


@given(st.dictionaries(st.sampled_from(NAMES), SCALARS | st.lists(SCALARS, max_size=1)))
def test_no_answer_changes_sums_that_add_up(values):
    for invoice in (
        with_chat(HEAD + SUMS, **values),
        read_invoice(HEAD + SUMS, answer=fake_clairic(**values)),
    ):
        assert list(invoice.values().values())[4:] == [1200, 1000, 200, 2000]


def clairic_answering(respond):
    return Clairic(account_id="acct", token="secret", transport=httpx.MockTransport(respond))


def test_clairic_is_sent_the_text_and_the_fields():
    sent = []

    def respond(request):
        sent.append(request)
        return httpx.Response(200, json={"success": True, "result": {"answers": {}}})

    result = clairic_answering(respond).fill(clairic_request("A page"), date(2026, 5, 14))

    [request] = sent
    body = json.loads(request.content)
    assert result == {"answers": {}}
    assert request.url.path == "/client/v4/accounts/acct/ai/run/@cf/cloudflare/clairic"
    assert request.headers["authorization"] == "Bearer secret"
    assert (body["state"], body["reference_date"]) == ("A page", "2026-05-14")
    assert body["fields"]["total"]["type"] == "number"


@pytest.mark.parametrize(
    ("response", "reason"),
    [
        (httpx.Response(307, headers={"Location": "https://other.example"}), Reason.MODEL_FAILED),
        (httpx.Response(200, json={"success": False, "result": None}), Reason.MODEL_FAILED),
        (httpx.Response(200, text="<html>"), Reason.INVALID_MODEL_OUTPUT),
        (
            httpx.Response(
                200, json={"success": True, "result": {"answers": {}, "truncated": True}}
            ),
            Reason.MODEL_TRUNCATED,
        ),
    ],
)
def test_a_failure_of_clairic_is_a_reason_after_one_request(response, reason):
    responses = [response]
    clairic = clairic_answering(lambda request: responses.pop())

    answer = ask_clairic(lambda request: clairic.fill(request, date.today()), "A page")

    assert answer.problem is reason


def test_a_refused_token_is_an_error_that_does_not_show_it():
    clairic = clairic_answering(lambda request: httpx.Response(403, text="secret"))

    with pytest.raises(InputError, match="CLOUDFLARE_API_TOKEN") as refusal:
        clairic.fill({}, date.today())

    assert "secret" not in f"{refusal.value} {clairic!r}"


def test_an_account_id_cannot_change_the_path():
    with pytest.raises(InputError, match="CLOUDFLARE_ACCOUNT_ID"):
        Clairic(account_id="../other", token="secret")
