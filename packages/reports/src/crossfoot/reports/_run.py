"""A finished run, in the terms that every suite shares. It holds ids, numbers and codes."""

import os
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from attrs import field, frozen

from crossfoot.core import Failure, ModelIdentity, ModelLimits
from crossfoot.scoring import Advice, ArmStanding, CaseTrials, Lineup, PairedTest, Verdict


@frozen(kw_only=True)
class ArmSetup:
    """What one arm was, when it ran."""

    settings: dict[str, Any] = field(factory=dict)
    """Its profile's keys, with digests in place of the prompt and the weights."""
    identity: ModelIdentity | None = None
    limits: ModelLimits | None = None
    gpu_share: float | None = None
    reused_calls: int = 0
    failure: Failure | None = None
    """What went wrong with its model as a whole. It leaves all its cases incomplete."""


@frozen(kw_only=True)
class SavedScore:
    """One case's score for the arm under test, which a later run is compared with."""

    case: str
    fingerprint: str
    """A digest of the case's input and label, so that only the same case is compared."""
    score: float | None
    answer: str | None = None
    """For a case with no label, a digest of the answer, or nothing if there was no one answer."""


@frozen(kw_only=True)
class Against:
    """This run's arm under test, against that of an earlier run."""

    run_id: str
    verdict: Verdict
    fixed: tuple[str, ...]
    broke: tuple[str, ...]
    unmatched: int
    """Cases that only one of the runs has, or whose input or labels differ."""
    differences: tuple[str, ...]


@frozen(kw_only=True)
class Run:
    suite: str
    run_id: str
    advice: Advice
    lineup: Lineup | None = None
    """None when the run ended before any arm did."""
    scale: tuple[float, float] = (0.0, 1.0)
    setups: dict[str, ArmSetup] = field(factory=dict)
    standings: dict[str, ArmStanding] = field(factory=dict)
    verdicts: dict[str, Verdict] = field(factory=dict)
    """Each candidate against the baseline."""
    provenance: dict[str, str] = field(factory=dict)
    """A digest of each thing that the arms share, such as the code or the catalogue."""
    cases: tuple[CaseTrials, ...] = ()
    scores: tuple[SavedScore, ...] = ()
    to_label: tuple[str, ...] = ()
    unstable: tuple[str, ...] = ()
    """The cases on which an arm's repeats gave different answers."""
    against: Against | None = None
    notices: tuple[str, ...] = ()
    """What a reader must know before any figure."""

    @property
    def verdict(self) -> Verdict | None:
        return next(iter(self.verdicts.values()), None)

    @property
    def differences(self) -> list[str]:
        """Each setting that is not the same for all the arms that were named."""
        named = self.lineup.contestants if self.lineup else ()
        return describe_differences({arm: self.setups[arm].settings for arm in named})


@frozen(kw_only=True)
class EarlierRun:
    """What a run takes from another's report."""

    run_id: str
    scores: tuple[SavedScore, ...]
    tested: dict[str, Any] = field(factory=dict)
    """The settings of its arm under test, and its provenance."""

    def against(self, run: Run, margin: float) -> Against:
        """Compare on the cases that are the same in both."""
        earlier = {(saved.case, saved.fingerprint): saved.score for saved in self.scores}
        pairs = {
            saved.case: (earlier[saved.case, saved.fingerprint], saved.score)
            for saved in run.scores
            if (saved.case, saved.fingerprint) in earlier
        }
        test = PairedTest(margin=margin, scale=run.scale)
        before, now = ({s.case: s.answer for s in side.scores} for side in (self, run))
        for case in run.cases:
            if case.is_copy or case.id not in before:
                continue
            if before[case.id] is None and now[case.id] is None:
                if case.id in pairs:
                    test.add(*pairs[case.id], case.group)
            elif now[case.id] and now[case.id] == before[case.id]:
                # One answer has one score, whatever the label.
                test.add(run.scale[0], run.scale[0], case.group)
            else:
                test.add_unknown(case.group)
        moves = {case: b - a for case, (a, b) in pairs.items() if a is not None and b is not None}
        sides = {"that run": self.tested, "this run": tested_settings(run)}
        return Against(
            run_id=self.run_id,
            verdict=test.verdict(),
            fixed=tuple(case for case, move in moves.items() if round(move, 9) > 0),
            broke=tuple(case for case, move in moves.items() if round(move, 9) < 0),
            unmatched=len({saved.case for saved in (*self.scores, *run.scores)}) - len(pairs),
            differences=tuple(describe_differences(sides)) if self.tested else (),
        )


def new_run_id() -> str:
    """An id that sorts by time, and differs between two runs that start together."""
    now = datetime.now(UTC)
    return f"{now:%Y%m%d-%H%M%S}-{now.microsecond // 250:03x}{os.urandom(2).hex()[:3]}"


def started_at(run_id: str) -> str:
    """The time that a run's id begins with, or nothing if its folder was renamed."""
    if not (run_id[:8] + run_id[9:15]).isdigit():
        return ""
    return f"{run_id[:4]}-{run_id[4:6]}-{run_id[6:8]} {run_id[9:11]}:{run_id[11:13]} UTC"


def tested_settings(run: Run) -> dict[str, Any]:
    own = run.setups[run.lineup.tested].settings if run.lineup else {}
    return own | {what: digest[:12] for what, digest in run.provenance.items()}


def describe_differences(sides: Mapping[str, Mapping[str, Any]]) -> list[str]:
    def shown(value: object) -> str:
        return (
            "default"
            if value is None
            else str(value).lower()
            if type(value) is bool
            else f"{value}"
        )

    lines = []
    for key in dict.fromkeys(key for settings in sides.values() for key in settings):
        values = {side: shown(settings.get(key)) for side, settings in sides.items()}
        # Another model has another digest, of course.
        is_implied = key == "digest" and len({s.get("model") for s in sides.values()}) > 1
        if len(set(values.values())) > 1 and not is_implied:
            parts = (
                value if value == side else f"{value} ({side})" for side, value in values.items()
            )
            lines.append(f"{key}: {', '.join(parts)}")
    return lines
