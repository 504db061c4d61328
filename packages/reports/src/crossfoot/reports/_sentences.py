"""The sentences that the terminal, Markdown and the page share."""

from collections.abc import Iterator, Sequence

from crossfoot.core import ModelIdentity
from crossfoot.scoring import Outcome, Verdict

from ._run import Against, Run

_MOST_LISTED = 8


def verdict_sentence(verdict: Verdict, first: str, second: str) -> str:
    if verdict.outcome is Outcome.EQUIVALENT:
        return f"Equivalent: {second} is within {verdict.margin:g} of {first}."
    if verdict.outcome is not Outcome.INCONCLUSIVE:
        return f"{verdict.outcome.capitalize()}: {second} is {verdict.outcome} than {first}."
    if verdict.difference is None:
        return f"Inconclusive: no case has a score for both {first} and {second}."
    if verdict.withheld:
        cases = counted(verdict.incomplete, "incomplete case")
        return f"Inconclusive: {cases} could overturn the result between {second} and {first}."
    return f"Inconclusive: too few cases to tell {second} from {first}."


def verdict_figures(verdict: Verdict) -> str:
    if verdict.difference is None:
        return f"{counted(verdict.incomplete, 'case')} incomplete." if verdict.incomplete else ""
    kind = f"{'anytime-valid ' * verdict.anytime}{verdict.confidence * 100:.3g}%"
    groups = f" in {counted(verdict.groups, 'group')}" if verdict.groups < verdict.cases else ""
    tied = verdict.cases - verdict.won - verdict.lost
    incomplete = f", {verdict.incomplete} more incomplete" if verdict.incomplete else ""
    return (
        f"Difference {verdict.difference:+.3f} ({kind} interval {verdict.low:+.3f} to "
        f"{verdict.high:+.3f}) over {counted(verdict.cases, 'case')}{groups}: "
        f"{verdict.won} won, {verdict.lost} lost, {tied} tied{incomplete}."
    )


def against_lines(against: Against) -> Iterator[str]:
    yield f"Fixed: {', '.join(shortened(against.fixed)) or 'none'}."
    yield f"Broke: {', '.join(shortened(against.broke)) or 'none'}."
    if against.unmatched:
        yield f"Left out, since they are not the same in both runs: {against.unmatched}."
    yield from (f"The runs differ in {difference}." for difference in against.differences)


def closing_notes(run: Run) -> Iterator[str]:
    if run.to_label:
        yield f"To label, in this order: {', '.join(shortened(run.to_label))}."
    if run.unstable:
        yield f"Unstable between repeats: {', '.join(shortened(run.unstable))}."
    models = {s.identity.name: (s.identity, s.gpu_share) for s in run.setups.values() if s.identity}
    for identity, in_gpu in models.values():
        yield describe_model(identity) + (f" {in_gpu:.0%} in GPU memory." if in_gpu else "")


def describe_model(model: ModelIdentity) -> str:
    server = f"{model.backend} {model.server_version}".strip()
    if model.weights_proven:
        return f"{model.name}: digest {model.digest.removeprefix('sha256:')[:12]}, on {server}."
    return (
        f"{model.name}: {server} gives no digest of the weights, so the fingerprint "
        f"{model.digest[:12]} covers only what the server reports."
    )


def shortened(entries: Sequence[str]) -> list[str]:
    rest = len(entries) - _MOST_LISTED
    return [*entries[:_MOST_LISTED], *([f"and {rest} more"] if rest > 0 else [])]


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
