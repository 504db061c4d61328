"""What a reader must know of a run before any of its figures."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from crossfoot.reports import Run, counted

from ._arms import Arms
from ._folder import PLAN_FILE
from ._results import Results
from ._session import Session

_FEW_GROUPS = 5


def notices_on(
    run: Run, session: Session, arms: Arms[Any, Any], results: Results[Any, Any, Any, Any]
) -> Iterator[str]:
    if session.replay_of:
        yield f"This is a replay of {session.replay_of}: recorded answers, and no network."
    elif reused := sum(setup.reused_calls for setup in run.setups.values()):
        yield f"{reused} answers and their times come from the recording."
    for model in arms.models.values():
        yield from model.first.notices
    yield from _on_the_sample(run, results)
    lost = [case.failure for case in results.taken if case.failure]
    for cause, failure in {failure.cause: failure for failure in reversed(lost)}.items():
        if failure.detail:
            cases = counted(sum(other.cause is cause for other in lost), "case")
            yield f"No arm could be given {cases}. {failure.detail.rstrip('.')}. {cause.remedy}"
    lost_to_all = Counter(failure.cause for failure in lost * session.design.repeats)
    for arm, standing in () if arms.missing_model else run.standings.items():
        for cause, count in (Counter(standing.failures) - lost_to_all).items():
            yield f"{arm}: {count} × {cause}. {cause.remedy}"
    causes = (cause for standing in run.standings.values() for cause in standing.failures)
    if any(cause.is_no_answer for cause in causes) and (arms.models or arms.missing_model):
        yield from filter(None, [how_to_resume(session)])


def how_to_resume(session: Session) -> str | None:
    if session.replay_of:
        return None
    if session.folder:
        has_begun = (session.folder / PLAN_FILE).exists()
        return f"To ask for what is missing, use: --resume {session.folder}" if has_begun else None
    if session.recording:
        return "To resume, run the same command again: the recorded answers are reused."
    return "To be able to resume a run (--resume), give it --output FOLDER."


def _on_the_sample(run: Run, results: Results[Any, Any, Any, Any]) -> Iterator[str]:
    table = run.cases
    if results.design.until_decided:
        if len(table) < len(results.cases):
            yield f"Stopped once decided, after {len(table)} of {len(results.cases)} cases."
        for arm in results.lineup.arms:
            if (cases := sum(arm in row.by_arm for row in table)) < len(table):
                yield f"{arm} was dropped after {cases} cases, once it could not be the best."
    if not results.lineup.candidates:
        return
    if copies := sum(row.is_copy for row in table):
        yield f"Copies of another case, which count once in the verdict: {copies}."
    groups = len({row.group or row.id for row in table})
    if groups < _FEW_GROUPS < len(table) - copies:
        sources = counted(groups, results.suite.policy.group_noun)
        yield f"All the cases come from {sources}, so the verdict says little about others."
    if results.walked:
        yield (
            f"{counted(len(results.walked), 'case')} ran without a label. Those on which the arms "
            "agree count as ties, and no accuracy is claimed for any of them."
        )
