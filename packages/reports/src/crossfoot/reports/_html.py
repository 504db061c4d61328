"""A summary as one page that runs no script and makes no request."""

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from crossfoot.scoring import Verdict

from ._summary import Summary, verdict_figures, verdict_sentence

if TYPE_CHECKING:
    from jinja2 import Environment


def render_html(summary: Summary, template: str = "page.html", **context: object) -> Iterator[str]:
    """The page in pieces, so that its images are never all in memory."""
    return _environment().get_template(template).generate(summary=summary, **context)


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {
        "sentence": verdict_sentence,
        "figures": verdict_figures,
        "plot": _plot_positions,
    }
    environment.tests["web_address"] = lambda url: url.lower().startswith(("http://", "https://"))
    return environment


def _plot_positions(verdict: Verdict) -> dict[str, float]:
    """Percentages along an axis that has zero in its middle."""
    reach = max(abs(verdict.low), abs(verdict.high), 2 * verdict.margin, 0.01) * 1.35
    marks = {
        "low": verdict.low,
        "high": verdict.high,
        "difference": verdict.difference or 0,
        "margin": -verdict.margin,
    }
    return {name: round(50 + 50 * value / reach, 2) for name, value in marks.items()}
