"""The reader that a profile builds. Every model here is a scripted fake."""

import pytest

from crossfoot.core import Cause, InputError, Profile, ServiceError
from crossfoot.invoices import InvoiceReader, Reason, chat_request
from support.fake_model import FakeModel

TEXT = "Elm Tools Ltd\nInvoice E-41\nDate 03/04/2026\nSubtotal  €10.00\nVAT  €2.00\nTotal  €12.00"


class FakeServer:
    def __init__(self, model):
        self.model, self.opened = model, []

    def open(self, profile):
        self.opened.append(profile.model)
        return self.model


def test_a_saved_reader_loads_with_its_prompt_and_options(tmp_path):
    options = {"locale": "en_US", "require": ["vat_rate"]}
    path = InvoiceReader(Profile(model="fake:1b", prompt="Copy.", options=options)).save(tmp_path)
    server = FakeServer(FakeModel('{"vendor": null}'))

    invoice = InvoiceReader.load(path, server)(TEXT)

    assert invoice.values()["issue_date"] == "2026-03-04"
    assert (invoice.reasons, invoice.model_failure) == ((Reason.MISSING_VAT_RATE,), None)
    assert server.opened == ["fake:1b"]
    assert server.model.requests == [chat_request(TEXT, "Copy.")] != [chat_request(TEXT)]


def test_a_profile_with_a_model_needs_its_server(tmp_path):
    path = InvoiceReader(Profile(model="fake:1b")).save(tmp_path)

    with pytest.raises(InputError, match="pass the server"):
        InvoiceReader.load(path)


@pytest.mark.parametrize("options", [{"locales": "en_GB"}, {"locale": "xx"}, {"require": ["sum"]}])
def test_a_wrong_option_is_refused_before_any_document(options):
    with pytest.raises(InputError):
        InvoiceReader(Profile(options=options))


@pytest.mark.parametrize(
    ("reply", "cause"),
    [(ServiceError("slow", Cause.TIMEOUT), Cause.TIMEOUT), ("not JSON", Cause.INVALID_OUTPUT)],
)
def test_a_failed_call_keeps_its_cause(reply, cause):
    invoice = InvoiceReader(Profile(), FakeModel(reply))(TEXT)

    assert (invoice.model_failure, invoice.review) == (cause, True)
