"""What `identify` prints."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence

from crossfoot.core import Identification, printable

Results = Sequence[tuple[str, Identification]]

_SHOWN_ALTERNATIVES = 5


def render_json(results: Results) -> str:
    return json.dumps([_row(line, found) for line, found in results], indent=2)


def render_text(results: Results) -> str:
    verified = sum(found.product is not None for _, found in results)
    return "\n".join(
        [
            *(printable(text) for line, found in results for text in _describe(line, found)),
            "",
            f"{verified}/{len(results)} verified. Confidence is a lexical heuristic.",
        ]
    )


def describe_failures(results: Results) -> Iterator[str]:
    causes = Counter(failure.cause for _, found in results for failure in found.failures)
    for cause, count in causes.items():
        yield f"{count}/{len(results)} lines are incomplete ({cause}). {cause.remedy}"


def _row(line: str, found: Identification) -> dict[str, object]:
    best = found.candidates[0] if found.candidates else None
    return {
        "line": line,
        "title": best.title if best else None,
        "url": (best.url or None) if best else None,
        "confidence": best.confidence if best else 0.0,
        "verified": found.product is not None,
        "reasons": found.reasons,
        "ambiguous": [{"title": c.title, "url": c.url or None} for c in found.ambiguous],
        "category": found.category,
    }


def _describe(line: str, found: Identification) -> Iterator[str]:
    status = ", ".join(found.reasons).replace("_", " ") or "verified"
    yield f"{line}  [{status}]"
    for candidate in found.ambiguous[:_SHOWN_ALTERNATIVES] or found.candidates[:1]:
        yield f"  {candidate.confidence:.2f}  {candidate.title}  {candidate.url}"
    if (more := len(found.ambiguous) - _SHOWN_ALTERNATIVES) > 0:
        yield f"  and {more} more, which --json lists"
