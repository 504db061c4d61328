"""A fake suite whose arms answer from a script, for simulating many runs through the engine."""

from dataclasses import dataclass

from crossfoot.core import Cause, Profile, ServiceError
from crossfoot.reports import Report, View
from crossfoot.runner import Case, Design, Gist, Policy, Production, Session, Suite, evaluate
from crossfoot.scoring import Lineup


@dataclass
class FakeGrade:
    score: float


class FakeSuite(Suite):
    """Each arm has a list: for every case, 1 if it is right, 0 if wrong, or a `Cause`."""

    policy = Policy()

    def __init__(self, script, *, free=None, groups=None, labelled=None):
        self.script, self.free, self.groups, self.labelled = script, free, groups, labelled
        self.calls = []

    def arms(self):
        baseline, *candidates = (arm for arm in self.script if arm != self.free)
        lineup = Lineup(free=self.free, baseline=baseline, candidates=tuple(candidates))
        return lineup, dict.fromkeys(lineup.arms, Profile())

    def cases(self):
        return [
            Case(
                id=f"c{number}",
                input=number,
                label=1 if self.labelled is None or number in self.labelled else None,
                group=self.groups and str(self.groups[number]),
                key=f"k{number}",
            )
            for number in range(len(next(iter(self.script.values()))))
        ]

    def build(self, arm, profile, model):
        def run(number):
            self.calls.append(arm)
            if isinstance(answer := self.script[arm][number], Cause):
                raise ServiceError("scripted", answer)
            return [answer]

        return Production(run=run)

    def gist(self, output):
        return Gist(answer=output)

    def score(self, case, output):
        return FakeGrade(float(output[0]) if output else 0.0)

    def report(self, run, results):
        return Report(run=run, view=View(title="Fake"))

    def run(self, **design):
        return evaluate(self, Session(suite="fake", run_id="", design=Design(**design)))


def conclude(script, *, until_decided=False, seed=0, **options):
    return FakeSuite(script, **options).run(until_decided=until_decided, seed=seed).report().run
