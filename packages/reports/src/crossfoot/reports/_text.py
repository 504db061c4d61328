"""A report for the terminal, and for a pull request."""

import re
from collections.abc import Iterator

from crossfoot.core import printable
from crossfoot.scoring import Action

from ._run import Run
from ._sentences import against_lines, closing_notes, shortened, verdict_figures, verdict_sentence
from ._view import Report, Table

_COLOURS = {Action.USE: "1;32", Action.COLLECT: "1", Action.REPAIR: "1;31"}
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>|&~#$!]")
# GitHub links addresses and mentions even when they are escaped, but not across a word joiner.
_AUTOLINK = re.compile(r"@|:(?=//)|(?<=www)(?=\.)", re.IGNORECASE)


def render_terminal(report: Report, *, colour: bool = False) -> str:
    """One screen: the advice, the verdicts, the arms side by side, and the regressions."""
    run, view = report.run, report.view
    advice = printable(str(run.advice))
    regressions = [] if view.listing else _regressions(report)
    blocks = [
        report.notices,
        view.listing,
        [line for lines in _verdicts(run) for line in lines if line],
        *(render_table(table, titled=bool(n)).splitlines() for n, table in enumerate(view.tables)),
        regressions and ["Regressions:", *(f"  {line}" for line in regressions)],
        _against(run),
        _notes(report),
    ]
    texts = ("\n".join(map(printable, block)) for block in blocks if block)
    first = f"\x1b[{_COLOURS[run.advice.action]}m{advice}\x1b[0m" if colour else advice
    return "\n\n".join([first, *texts])


def render_table(table: Table, *, titled: bool = False) -> str:
    header = (table.title if titled else "", *table.columns)
    rows = [[printable(cell) for cell in row] for row in (header, *table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "   ".join([label.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip()
        for label, *cells in rows
    )


def render_markdown(report: Report) -> str:
    run, view = report.run, report.view
    blocks = [f"**{_escaped(str(run.advice))}**", f"## {_escaped(view.title)}"]
    blocks += (f"> {_escaped(notice)}" for notice in report.notices)
    blocks += (f"**{_escaped(sentence)}** {figures}" for sentence, figures in _verdicts(run))
    blocks += map(_markdown_table, view.tables)
    if regressions := _regressions(report):
        blocks += ["### Regressions", "\n".join(f"- {_escaped(line)}" for line in regressions)]
    blocks += map(_escaped, _against(run))
    blocks += map(_markdown_table, view.details)
    blocks += map(_escaped, _notes(report))
    return "\n\n".join(blocks) + "\n"


def _verdicts(run: Run) -> Iterator[tuple[str, str]]:
    for arm, verdict in run.verdicts.items() if run.lineup else ():
        assert run.lineup is not None
        yield verdict_sentence(verdict, run.lineup.baseline, arm), verdict_figures(verdict)


def _regressions(report: Report) -> list[str]:
    return shortened([f"{case}: {how}" for case, how in report.regressions().items()])


def _against(run: Run) -> list[str]:
    if run.against is None:
        return []
    verdict = run.against.verdict
    return [
        f"Against run {run.against.run_id}:",
        verdict_sentence(verdict, "that run", "this run"),
        *filter(None, [verdict_figures(verdict)]),
        *against_lines(run.against),
    ]


def _notes(report: Report) -> list[str]:
    differences = (f"The arms differ in {line}." for line in report.run.differences)
    return [*differences, *closing_notes(report.run), *report.view.notes]


def _markdown_table(table: Table) -> str:
    header, *rows = ([*map(_escaped, row)] for row in (("", *table.columns), *table.rows))
    rule = ["---", *["--:"] * len(table.columns)]
    lines = (f"| {' | '.join(row)} |" for row in (header, rule, *rows))
    return f"### {_escaped(table.title)}\n\n" + "\n".join(lines)


def _escaped(text: str) -> str:
    return _AUTOLINK.sub("\\g<0>\u2060", _MARKDOWN_SYNTAX.sub(r"\\\g<0>", printable(text)))
