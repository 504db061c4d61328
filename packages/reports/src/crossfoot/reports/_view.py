"""What a suite adds to its run: its tables, its words for each case, and its own JSON keys."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from attrs import field, frozen

from crossfoot.core import Usage
from crossfoot.scoring import CaseTrials

from ._run import Run


@frozen(kw_only=True)
class Table:
    title: str
    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    """A label, then one cell for each column."""


@frozen(kw_only=True)
class CaseView:
    notes: Mapping[str, str] = field(factory=dict)
    """A few words for each arm that ran."""
    changes: str = ""
    """What moved between the arms, where the notes do not show it."""
    unexpected: bool = False
    """Whether the case fails by itself, whatever the other arms did."""
    evidence: object = None
    """What the suite's template shows when the case is opened."""


@frozen(kw_only=True)
class View:
    title: str
    keys: object = None
    """A record, whose fields join the keys that every report has."""
    notices: tuple[str, ...] = ()
    listing: tuple[str, ...] = ()
    """Lines for the terminal, before the figures."""
    tables: tuple[Table, ...] = ()
    details: tuple[Table, ...] = ()
    """Left off the terminal's one screen."""
    cases: Mapping[str, CaseView] = field(factory=dict)
    reasons: Mapping[str, str] = field(factory=dict)
    """Each reason for review, in plain words."""
    notes: tuple[str, ...] = ()
    template: Path | None = None
    """A template that extends `page.html`, and fills its block `evidence`."""


@frozen(kw_only=True)
class Report:
    run: Run
    view: View

    @property
    def notices(self) -> tuple[str, ...]:
        return *self.run.notices, *self.view.notices

    def case_view(self, case: CaseTrials) -> CaseView:
        return self.view.cases.get(case.id) or CaseView()

    def regressions(self) -> dict[str, str]:
        """How each case that got worse did so."""
        broke = set(self.run.against.broke if self.run.against else ())
        found = {case.id: "; ".join(self._losses(case, broke)) for case in self.run.cases}
        return {case: how for case, how in found.items() if how}

    def _losses(self, case: CaseTrials, broke: set[str]) -> Iterator[str]:
        lineup, view = self.run.lineup, self.case_view(case)
        assert lineup is not None
        for arm in filter(case.by_arm.__contains__, lineup.candidates):
            rivals = (rival for rival in (lineup.baseline, lineup.free) if rival in case.by_arm)
            if rival := next((r for r in rivals if r and _is_worse(case, arm, r)), None):
                first = "" if rival == lineup.baseline else f"{rival} "
                second = f"{arm} " if first or len(lineup.candidates) > 1 else ""
                notes = f"{first}{view.notes.get(rival, '')} → {second}{view.notes.get(arm, '')}"
                yield f"{notes} ({view.changes})" if view.changes else notes
        if case.id in broke:
            yield f"worse than in the earlier run, now {view.notes.get(lineup.tested, '')}"
        elif view.unexpected and not lineup.candidates:
            yield view.notes.get(lineup.tested, "not as expected")


def _is_worse(case: CaseTrials, arm: str, rival: str) -> bool:
    if case.failed(arm) and not case.failed(rival):
        return True
    score, other = case.score(arm), case.score(rival)
    return score is not None and other is not None and score < other


def share(count: int, total: int) -> str:
    """A count with its denominator, which is the only way that a rate is shown."""
    # Rounded down, so that 1999/2000 never reads as 100%.
    return f"{count}/{total} ({count * 1000 // total / 10:g}%)" if total else "0/0"


def charged_time(usage: Usage) -> str:
    """A model's time without its loading, which depends on the order of the arms."""
    return f"{max(usage.seconds - usage.load_seconds, 0):.1f} s"


def time_table(title: str, usage: Mapping[str, Usage]) -> Table:
    """Model time, with one row for each arm or stage."""
    return Table(
        title=title,
        columns=("Calls", "Time", "Prompt", "Generation", "Tokens in/out", "Load (not charged)"),
        rows=tuple(
            (
                label,
                str(used.calls),
                charged_time(used),
                f"{used.prompt_seconds:.1f} s",
                f"{used.generation_seconds:.1f} s",
                f"{used.prompt_tokens}/{used.output_tokens}",
                f"{used.load_seconds:.1f} s",
            )
            for label, used in usage.items()
        ),
    )
