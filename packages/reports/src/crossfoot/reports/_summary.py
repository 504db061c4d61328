"""What every suite's report comes down to. The terminal, Markdown and HTML all show this."""

from collections import Counter
from collections.abc import Iterable, Mapping

from attrs import frozen

from crossfoot.core import Cause, ModelIdentity, Usage
from crossfoot.scoring import Outcome, Verdict


@frozen(kw_only=True)
class Table:
    title: str
    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    """A label, then one cell for each column."""


@frozen(kw_only=True)
class CaseSummary:
    id: str
    fingerprint: str
    """A digest of the case's input and labels, so that only the same case is compared later."""
    scores: tuple[float | None, ...]
    """One for each arm, the arm under test last. None is incomplete."""
    notes: tuple[str, ...] = ()
    """A few words for each arm."""
    disagreement: bool = False
    incomplete: bool = False

    @property
    def regression(self) -> bool:
        first, second = self.scores[0], self.scores[-1]
        return first is not None and second is not None and second < first


@frozen(kw_only=True)
class Against:
    """This run's arm under test, against the same arm in an earlier report."""

    run_id: str
    verdict: Verdict
    fixed: tuple[str, ...]
    broke: tuple[str, ...]
    unmatched: int
    """Cases that only one of the runs has, or whose input or labels differ."""


@frozen(kw_only=True)
class Summary:
    suite: str
    title: str
    arms: tuple[str, ...]
    verdict: Verdict | None
    notices: tuple[str, ...] = ()
    """What a reader must know before any figure: a replay, a failure and its remedy."""
    headline: Table | None = None
    details: tuple[Table, ...] = ()
    """Left off the terminal's one screen."""
    cases: tuple[CaseSummary, ...] = ()
    notes: tuple[str, ...] = ()
    against: Against | None = None


def share(count: int, total: int) -> str:
    """A count with its denominator, which is the only way that a rate is shown."""
    # Rounded down, so that 1999/2000 never reads as 100%.
    return f"{count}/{total} ({count * 1000 // total / 10:g}%)" if total else "0/0"


def describe_model(model: ModelIdentity) -> str:
    server = f"{model.backend} {model.server_version}".strip()
    if model.weights_proven:
        return f"{model.name}: digest {model.digest.removeprefix('sha256:')[:12]}, on {server}."
    return (
        f"{model.name}: {server} gives no digest of the weights, so the fingerprint "
        f"{model.digest[:12]} covers only what the server reports."
    )


def describe_failures(arm: str, causes: Iterable[Cause]) -> list[str]:
    return [
        f"{arm}: {count} × {cause}. {cause.remedy}"
        for cause, count in Counter(causes).most_common()
    ]


def time_table(title: str, usage: Mapping[str, Usage]) -> Table:
    """Model time with one row for each arm or stage. Loading is shown, but charged to none."""
    return Table(
        title=title,
        columns=("Calls", "Time", "Prompt", "Generation", "Tokens in/out", "Load (not charged)"),
        rows=tuple(
            (
                label,
                str(used.calls),
                f"{max(used.seconds - used.load_seconds, 0):.1f} s",
                f"{used.prompt_seconds:.1f} s",
                f"{used.generation_seconds:.1f} s",
                f"{used.prompt_tokens}/{used.output_tokens}",
                f"{used.load_seconds:.1f} s",
            )
            for label, used in usage.items()
        ),
    )


def verdict_sentence(verdict: Verdict, first: str, second: str) -> str:
    if verdict.outcome is Outcome.EQUIVALENT:
        return f"Equivalent: {second} is within {verdict.margin:g} of {first}."
    if verdict.outcome is not Outcome.INCONCLUSIVE:
        return f"{verdict.outcome.capitalize()}: {second} is {verdict.outcome} than {first}."
    if verdict.difference is None:
        return f"Inconclusive: no case has a score for both {first} and {second}."
    if verdict.withheld:
        return (
            f"Inconclusive: {_cases(verdict.incomplete, 'incomplete ')} could overturn "
            f"the result between {second} and {first}."
        )
    more = f"; roughly {verdict.more_cases} more would settle it" if verdict.more_cases else ""
    return f"Inconclusive: too few cases to tell {second} from {first}{more}."


def verdict_figures(verdict: Verdict) -> str:
    if verdict.difference is None:
        return f"{_cases(verdict.incomplete)} incomplete."
    kind = "anytime-valid 95%" if verdict.anytime else "95%"
    tied = verdict.cases - verdict.won - verdict.lost
    incomplete = f", {verdict.incomplete} more incomplete" if verdict.incomplete else ""
    return (
        f"Difference {verdict.difference:+.3f} ({kind} interval {verdict.low:+.3f} to "
        f"{verdict.high:+.3f}) over {_cases(verdict.cases)}: "
        f"{verdict.won} won, {verdict.lost} lost, {tied} tied{incomplete}."
    )


def _cases(count: int, adjective: str = "") -> str:
    return f"{count} {adjective}case{'' if count == 1 else 's'}"
