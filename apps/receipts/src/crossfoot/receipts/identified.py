"""What `identify` prints."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from crossfoot.collaboration import Candidate, Identification, LineStatus
from crossfoot.core import printable

Results = Sequence[tuple[str, Identification]]

_SHOWN_ALTERNATIVES = 5


def render_json(results: Results) -> str:
    return json.dumps([_row(line, found) for line, found in results], indent=2)


def render_text(results: Results, catalog: Path) -> str:
    counts = Counter(found.status for _, found in results)
    rows = [
        *(text for line, found in results for text in _describe(line, found)),
        "",
        f"{counts[LineStatus.PRODUCT]}/{len(results)} verified, {counts[LineStatus.FAMILY]} named "
        f"by family, {counts[LineStatus.REVIEW]} for review.",
        f"Searched only the catalogue {catalog}. Confidence is a lexical heuristic.",
    ]
    return "\n".join(map(printable, rows))


def describe_failures(results: Results) -> Iterator[str]:
    causes = Counter(failure.cause for _, found in results for failure in found.failures)
    for cause, count in causes.items():
        yield f"{count}/{len(results)} lines are incomplete ({cause}). {cause.remedy}"


def _row(line: str, found: Identification) -> dict[str, object]:
    best = found.product or next(iter(found.candidates), None)
    return {
        "line": line,
        "status": found.status,
        "name": found.name,
        "title": best.title if best else None,
        "url": (best.url or None) if best else None,
        "confidence": best.confidence if best else 0.0,
        "verified": found.product is not None,
        "reasons": found.reasons,
        "ambiguous": [_listed(candidate) for candidate in found.ambiguous],
        "members": [_listed(candidate) for candidate in found.members],
        "suggestion": found.suggestion and _listed(found.suggestion),
        "category": found.category,
        "subcategory": found.subcategory,
        "provider": "catalogue",
    }


def _listed(candidate: Candidate) -> dict[str, str | None]:
    return {"title": candidate.title, "url": candidate.url or None}


def _describe(line: str, found: Identification) -> Iterator[str]:
    category = " > ".join(filter(None, (found.category, found.subcategory)))
    shown: Sequence[Candidate]
    if found.product:
        label, shown = "verified", (found.product,)
    elif found.status is LineStatus.FAMILY:
        label, shown = f"family: {found.name}", found.members
    else:
        label = ", ".join(found.reasons).replace("_", " ")
        shown = found.ambiguous or found.candidates[:1]
    yield f"{line}  [{label}]  {category}".rstrip()
    for candidate in shown[:_SHOWN_ALTERNATIVES]:
        yield f"  {candidate.confidence:.2f}  {candidate.title}  {candidate.url}".rstrip()
    if (more := len(shown) - _SHOWN_ALTERNATIVES) > 0:
        yield f"  and {more} more, which --json lists"
    if found.suggestion and found.suggestion != found.product:
        yield f"  The model suggests {found.suggestion.title}"
