"""A summary for the terminal, and for a pull request."""

import re
from collections.abc import Callable, Iterator, Sequence

from crossfoot.core import printable
from crossfoot.scoring import Outcome

from ._summary import Against, CaseSummary, Summary, Table, verdict_figures, verdict_sentence

_MOST_LISTED = 8
_COLOURS = {Outcome.BETTER: "1;32", Outcome.WORSE: "1;31"}
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>|&~#$!]")
# GitHub links addresses and mentions even when they are escaped, but not across a word joiner.
_AUTOLINK = re.compile(r"@|:(?=//)|(?<=www)(?=\.)", re.IGNORECASE)


def render_terminal(summary: Summary, *, colour: bool = False) -> str:
    """One screen: the verdict, the arms side by side, and the regressions."""
    blocks = [[printable(notice) for notice in summary.notices]]
    if verdict := summary.verdict:
        sentence = printable(verdict_sentence(verdict, summary.arms[0], summary.arms[-1]))
        if colour:
            sentence = f"\x1b[{_COLOURS.get(verdict.outcome, '1')}m{sentence}\x1b[0m"
        blocks.append([sentence, verdict_figures(verdict)])
    if summary.headline:
        blocks.append(list(_aligned(summary.headline)))
    if regressions := _regressions(summary.cases, printable):
        blocks.append(["Regressions:", *(f"  {line}" for line in regressions)])
    if summary.against:
        blocks.append([printable(line) for line in _against_lines(summary.against)])
    blocks.append([printable(note) for note in summary.notes])
    return "\n\n".join("\n".join(block) for block in blocks if block)


def render_markdown(summary: Summary) -> str:
    blocks = [f"## {_escaped(summary.title)}", *(f"> {_escaped(n)}" for n in summary.notices)]
    if verdict := summary.verdict:
        sentence = verdict_sentence(verdict, summary.arms[0], summary.arms[-1])
        blocks.append(f"**{_escaped(sentence)}** {verdict_figures(verdict)}")
    if summary.headline:
        blocks.append(_markdown_table(summary.headline))
    if regressions := _regressions(summary.cases, _escaped):
        blocks += ["### Regressions", "\n".join(f"- {line}" for line in regressions)]
    if summary.against:
        blocks += map(_escaped, _against_lines(summary.against))
    for table in summary.details:
        blocks += [f"### {_escaped(table.title)}", _markdown_table(table)]
    blocks += map(_escaped, summary.notes)
    return "\n\n".join(blocks) + "\n"


def _aligned(table: Table) -> Iterator[str]:
    rows = [[printable(cell) for cell in row] for row in (("", *table.columns), *table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for label, *cells in rows:
        padded = (cell.rjust(width) for cell, width in zip(cells, widths[1:], strict=True))
        yield "   ".join([label.ljust(widths[0]), *padded]).rstrip()


def _markdown_table(table: Table) -> str:
    header, *rows = (
        [_escaped(cell) for cell in row] for row in (("", *table.columns), *table.rows)
    )
    rule = ["---", *["--:"] * len(table.columns)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))


def _regressions(cases: Sequence[CaseSummary], safe: Callable[[str], str]) -> list[str]:
    lines = []
    for case in cases:
        if case.regression:
            sides = case.notes or [f"{score:.2f}" for score in case.scores if score is not None]
            lines.append(safe(f"{case.id}: {sides[0]} → {sides[-1]}"))
    return _shortened(lines)


def _against_lines(against: Against) -> list[str]:
    lines = [
        f"Against run {against.run_id}:",
        verdict_sentence(against.verdict, "that run", "this run"),
        verdict_figures(against.verdict),
        f"Fixed: {', '.join(_shortened(against.fixed)) or 'none'}.",
        f"Broke: {', '.join(_shortened(against.broke)) or 'none'}.",
    ]
    if against.unmatched:
        lines.append(f"Left out, since they are not the same in both runs: {against.unmatched}.")
    return lines


def _shortened(entries: Sequence[str]) -> list[str]:
    rest = len(entries) - _MOST_LISTED
    return [*entries[:_MOST_LISTED], *([f"and {rest} more"] if rest > 0 else [])]


def _escaped(text: str) -> str:
    return _AUTOLINK.sub("\\g<0>\u2060", _MARKDOWN_SYNTAX.sub(r"\\\g<0>", printable(text)))
