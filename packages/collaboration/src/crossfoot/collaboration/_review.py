"""Citation review: a model picks one of the candidates, or abstains, and cites its sources."""

import json
from collections.abc import Iterable, Sequence

from attrs import frozen

from crossfoot.core import Image, ItemEvidence

from ._alignment import Match
from ._asking import COLLABORATION_PROMPT, Form, Interview, preamble
from ._identification import CitationReview, Stage
from ._tokens import MAX_CHARACTERS

UNCITED = "it cites no OCR reading that supports the title"

_STAGE = Stage.CITATION_REVIEW
_TITLES = 4
_MAX_CITATIONS = 3
_OUTPUT_TOKENS = 160
_RETRY_TOKENS = 256
_BYTES_A_TOKEN = 2
"""Fewer than in prose, because abbreviations take many tokens."""


@frozen(kw_only=True)
class Shortlist:
    """What one model is shown, and how much did not fit its context."""

    sources: dict[str, str]
    matches: dict[str, Match]
    """By title."""
    images: tuple[Image, ...]
    omitted_sources: int
    omitted_candidates: int

    @property
    def is_whole(self) -> bool:
        return not self.omitted_sources and not self.omitted_candidates


@frozen(kw_only=True)
class _Choice:
    title: str | None
    sources: tuple[str, ...]


def pack(
    evidence: ItemEvidence, ranked: Sequence[Match], images: Sequence[Image], interview: Interview
) -> Shortlist:
    """The best titles and the line's sources, as far as they fit the model's context."""
    prompt = preamble(COLLABORATION_PROMPT, interview.instructions)
    room = interview.model.limits.text_room(images) - _OUTPUT_TOKENS - _RETRY_TOKENS
    room -= sum(len(message.content) for message in prompt) // 3
    best: dict[str, Match] = {}
    for match in ranked:
        if len(best) < _TITLES:
            best.setdefault(match.candidate.title, match)
    sources = _sources(evidence)
    kept = set()
    for text in (*list(best)[:1], *sources.values(), *list(best)[1:]):
        if (room := room - _tokens(text) - 8) >= 0:
            kept.add(text)
    return Shortlist(
        sources={source: text for source, text in sources.items() if text in kept},
        # In alphabetical order, so that the model cannot just echo the matcher's first choice.
        matches={title: best[title] for title in sorted(best) if title in kept},
        images=tuple(images),
        omitted_sources=sum(text not in kept for text in sources.values()),
        omitted_candidates=sum(title not in kept for title in best),
    )


def review_form(titles: Iterable[str], source_ids: Iterable[str]) -> Form:
    cited = {"type": "string", "enum": list(source_ids)}
    properties = {
        "title": {"enum": [*titles, None]},
        "sources": {"type": "array", "items": cited, "maxItems": _MAX_CITATIONS},
    }
    return Form(
        prompt_file=COLLABORATION_PROMPT, properties=properties, output_tokens=_OUTPUT_TOKENS
    )


def review(shortlist: Shortlist, interview: Interview) -> CitationReview | None:
    """None when the model failed or gave no valid answer."""
    facts = {"candidates": list(shortlist.matches), "sources": shortlist.sources}
    request = review_form(shortlist.matches, shortlist.sources).request(
        _STAGE, facts, interview.instructions, shortlist.images
    )
    choice = interview.ask(_STAGE, request, _Choice, problem=lambda c: _problem(c, shortlist))
    if choice is None:
        return None
    return CitationReview(
        model=interview.model.name,
        url=None if choice.title is None else shortlist.matches[choice.title].candidate.url,
        title=choice.title,
        citations=tuple(dict.fromkeys(choice.sources)),
    )


def _sources(evidence: ItemEvidence) -> dict[str, str]:
    """Each distinct reading under its first id, and the facts that came with the line."""
    first_ids: dict[str, str] = {}
    for reading in evidence.readings:
        first_ids.setdefault(" ".join(reading.text[:MAX_CHARACTERS].split()), reading.id)
    sources = {source: f"OCR reading: {text}" for text, source in first_ids.items() if text}
    if evidence.merchant:
        sources.setdefault("shop", evidence.merchant[:MAX_CHARACTERS])
    if evidence.line_total:
        amounts = (
            f"{evidence.quantity} x {evidence.unit_cost} = {evidence.line_total}; "
            f"line check: {evidence.line_check}; receipt check: {evidence.receipt_check}"
        )
        sources.setdefault("amounts", amounts if evidence.unit_cost else evidence.line_total)
    return sources


def _problem(choice: _Choice, shortlist: Shortlist) -> str | None:
    if not set(choice.sources) <= shortlist.sources.keys():
        return "it cites an id that is not among the sources"
    if choice.title is None:
        return None
    if choice.title not in shortlist.matches:
        return "the title is not exactly one of the candidates"
    if not set(choice.sources) & set(shortlist.matches[choice.title].candidate.source_ids):
        return UNCITED
    return None


def _tokens(text: str) -> int:
    return len(json.dumps(text)) // _BYTES_A_TOKEN
