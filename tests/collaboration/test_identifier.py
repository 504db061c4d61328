import json
import shutil
from pathlib import Path

import pytest

from crossfoot.collaboration import (
    KnownLines,
    LineStatus,
    ProductIdentifier,
    ReviewReason,
    collaborate_item,
    identify_line,
)
from crossfoot.core import Image, InputError, Profile
from crossfoot.search import Catalog
from support.fake_model import FakeModel
from support.products import CAT_FOODS, SALSA, TITLES, catalog, choose, evidence, suggest

SHOP = catalog([*TITLES, *CAT_FOODS])
PAGE = Image(key="page", data=b"jpeg")
LABELS = {
    "PRRFLD CAT FOOD": CAT_FOODS[2],
    "RDFLD KTCHP": TITLES[4],
    "NRTHVL MILK": TITLES[7],
    "MDWBRK BUTTER": TITLES[5],
    "Oep Pic Med": SALSA,
}


def identifier(model=None, **options):
    return ProductIdentifier(Profile(options=options), model)


def fake_picker(pick):
    """A scripted model that reviews by `pick(line)`, and has no useful expansion."""

    def answer(request):
        question = json.loads(request.messages[-1].content)
        if question["task"] != "citation_review":
            return suggest("nothing")
        return choose(pick(question["sources"]["r1"].removeprefix("OCR reading: ")), "r1")

    return FakeModel(answer)


def matchers_choice(line):
    return identify_line(line, search=SHOP).candidates[0].title


def test_a_model_is_asked_about_a_doubtful_line_with_the_image_and_only_suggests():
    model = fake_picker(LABELS.get)
    found = identifier(model)(evidence("RDFLD KTCHP"), search=SHOP, images=[PAGE])
    assert (found.status, found.product) == (LineStatus.FAMILY, None)
    assert found.suggestion.title == LABELS["RDFLD KTCHP"]
    assert model.requests[0].messages[-1].images == (PAGE,)


def test_a_model_that_knows_the_labels_beats_one_that_echoes_the_matcher():
    def right(model, kept, **options):
        found = {line: identifier(model, **options)(evidence(line), search=SHOP) for line in LABELS}
        return sum(getattr(found[line], kept).title == title for line, title in LABELS.items())

    knowing, echoing = fake_picker(LABELS.get), fake_picker(matchers_choice)
    assert right(knowing, "suggestion") == len(LABELS) > right(echoing, "suggestion")
    assert right(knowing, "product", decides=True) == len(LABELS)
    assert right(echoing, "product", decides=True) < len(LABELS)


def test_a_deciding_model_cannot_settle_a_line_that_its_title_does_not_explain():
    found = identifier(fake_picker(lambda _: "Bananas"), decides=True)(
        evidence("BANANA BREAD"), search=SHOP
    )
    assert (found.status, found.suggestion.title) == (LineStatus.REVIEW, "Bananas")


@pytest.mark.parametrize("decides", [False, True])
def test_abstaining_leaves_a_family_as_it_is(decides):
    found = identifier(FakeModel(choose(None)), decides=decides)(
        evidence("RDFLD KTCHP"), search=SHOP
    )
    assert (found.status, found.reasons) == (LineStatus.FAMILY, (ReviewReason.AMBIGUOUS,))


def test_a_panel_decides_only_when_it_agrees():
    def name(*titles):
        models = [FakeModel(choose(title, "r1")) for title in titles]
        return collaborate_item(
            evidence("RDFLD KTCHP"), search=SHOP, models=models, decides=True
        ).name

    assert name(TITLES[3], TITLES[3]) == TITLES[3]
    assert name(TITLES[3], TITLES[4]) == "Redfield Tomato Ketchup"


def test_suggestions_and_images_can_be_switched_off():
    assert not identifier(FakeModel(), suggests=False)(
        evidence("RDFLD KTCHP"), search=SHOP
    ).attempts
    model = FakeModel(choose(SALSA, "r1"))
    identifier(model, text_only=True)(evidence("Oep Pic Med"), search=SHOP, images=[PAGE])
    assert model.requests[0].messages[-1].images == ()


class FakeServer:
    def open(self, profile):
        self.model = fake_picker(LABELS.get)
        return self.model


def write_profile():
    Path("own").mkdir()
    files = {
        "p.toml": 'model="m"\nprompt="p.txt"\nknown="k.csv"\nrules="r.toml"\ndecides=true',
        "p.txt": "Pick {one} title.",
        "k.csv": "line,title,url\nDEPT 7,Stall Plum Jam,https://stall.example/1",
        "r.toml": '[[categories]]\nname = "Treats"\nkeywords = ["jam"]',
    }
    for name, text in files.items():
        Path("own", name).write_text(text)
    return Path("own/p.toml")


def test_a_saved_identifier_is_whole_and_sends_the_same_requests():
    first, second = FakeServer(), FakeServer()
    measured = ProductIdentifier.load(write_profile(), first)
    shutil.rmtree("own")
    deployed = ProductIdentifier.load(measured.save(Path("saved")), second)
    for line in (*LABELS, "DEPT 7"):
        assert deployed(evidence(line), search=SHOP) == measured(evidence(line), search=SHOP)
    assert deployed.identify_line("DEPT 7", search=SHOP).category == "Treats"
    assert second.model.requests == first.model.requests
    assert second.model.requests[0].messages[0].content == "Pick {one} title."
    assert deployed.digest == measured.digest != identifier().digest


def test_an_evaluation_never_learns_from_the_line_at_hand():
    loaded = ProductIdentifier.load(write_profile(), FakeServer())
    assert loaded(evidence("DEPT 7"), search=SHOP).product
    assert loaded(evidence("DEPT 7"), search=SHOP, as_unseen=True).name is None


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ProductIdentifier(Profile(model="m")), "needs a server"),
        (lambda: ProductIdentifier("p.toml"), "must be a Profile"),
        (lambda: identifier("m"), "server opened"),
        (lambda: identifier(decide=True), "decide"),
        (lambda: identifier(workflow="other"), "workflow"),
        (lambda: identifier()("TEA", search=SHOP), "ItemEvidence"),
        (lambda: identifier()(evidence("TEA"), search="c.csv"), "search provider"),
        (lambda: identifier()(evidence("TEA"), search=SHOP, images=[b"jpeg"]), "Image"),
        (lambda: identifier()(evidence(readings=["TEA"]), search=SHOP), "Reading"),
        (lambda: identify_line(["TEA"], search=SHOP), "must be text"),
        (lambda: identify_line("TEA", search=SHOP, models=FakeModel()), "list of models"),
        (lambda: identify_line("TEA", search=SHOP, known="k.csv"), "read_known"),
        (lambda: KnownLines([("TEA", "Tea")]), "Confirmation"),
        (lambda: Catalog([{"title": "Tea"}]), "Product"),
    ],
)
def test_a_wrong_shape_is_an_input_error(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
