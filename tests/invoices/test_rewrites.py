"""A rewrite that keeps a document's meaning gives the same values, or a review."""

import random
import re
from functools import cache

import pytest

from crossfoot.invoices import read_invoice
from support.cli import ROOT

TEXTS = {p.stem: p.read_text() for p in sorted((ROOT / "fixtures/invoices").glob("*.txt"))}
LOOK_ALIKES = dict(zip("aceopxABCEHKMOPTX", "асеорхАВСЕНКМОРТХ", strict=True))
SEEDS = range(2)


def sometimes(pattern, *choices, chance=0.5):
    """A rewrite of some of a pattern's matches, each to one of the choices."""

    def rewrite(text, draw):
        def replace(match):
            choice = draw.choice(choices)
            changed = choice(match[0]) if callable(choice) else match.expand(choice)
            return changed if draw.random() < chance else match[0]

        return re.sub(pattern, replace, text)

    return rewrite


def swap_header_lines(text, draw):
    """Labelled numbers and dates may come in any order."""
    lines = text.splitlines()
    labelled = re.compile(r"(Invoice|Receipt|Due|Order) (number|no|date)\W.*\d|Date\W.*\d", re.I)
    places = [n for n, line in enumerate(lines) if labelled.match(line)]
    for place, line in zip(
        places, draw.sample([lines[n] for n in places], len(places)), strict=True
    ):
        lines[place] = line
    return "\n".join(lines)


REWRITES = {
    "gaps": sometimes(r" {2,}", "\t", "      ", " \t "),
    "spaces": sometimes(r"(?<=\S) (?=\S)", "\u00a0", "\u202f", "\u2009", chance=0.3),
    "line ends": sometimes(r"\n", "\r\n", "\n\n", "  \n   "),
    "leaders": sometimes(r"(?<=[a-z]) {2}(?=[£€$]?\d+[.,]\d\d\n)", " ........ ", ": ", ":  "),
    "dashes": sometimes("-", "‐", "‑", "–", "−"),
    "invisible marks": sometimes(r"(?<=\w)(?=\w)", "\u200b", "\u00ad", "\u2060", chance=0.05),
    "emphasis": sometimes(r"(?m)^\S[^\n]*$", r"**\g<0>**", r"*** \g<0> ***", chance=0.3),
    "table rules": sometimes(r"(?m)^(\S[^\n]*?) {2,}(\S+)$", r"| \1 | \2 |"),
    "capitals": sometimes(r"[^\n]+", str.upper),
    "look-alike letters": sometimes("[aceopxABCEHKMOPTX]", LOOK_ALIKES.get, chance=0.05),
    "raised cents": sometimes(
        r"(?<=\d)[.,]\d\d(?=\n)",
        lambda c: c[1:].translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")),
    ),
    "order": swap_header_lines,
}


@cache
def as_printed(name):
    return read_invoice(TEXTS[name])


def plain(invoice):
    """The values, without the rewrites that a name or a number keeps as they are printed."""
    back = str.maketrans(dict.fromkeys("‐‑–−", "-"))
    return {
        name: " ".join(value.translate(back).upper().split()) if isinstance(value, str) else value
        for name, value in invoice.values().items()
    }


@pytest.mark.parametrize("kind", REWRITES)
def test_a_rewrite_gives_the_same_values_or_a_review(kind):
    changed, kept_ready = [], 0
    for name, text in TEXTS.items():
        before = as_printed(name)
        for seed in SEEDS:
            after = read_invoice(REWRITES[kind](text, random.Random(f"{name} {seed}")))
            kept_ready += not after.review
            if not after.review and (before.review or plain(after) != plain(before)):
                differing = plain(after).items() - plain(before).items()
                changed.append((name, seed, before.reasons, differing))

    assert changed == []
    assert kept_ready > len(TEXTS) / 2  # So that reviewing everything does not pass.
