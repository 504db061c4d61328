import threading

from crossfoot.core import Cause
from crossfoot.runner import compare


def own_score(case, got):
    return got


def test_arms_alternate_by_case():
    events = []
    first, second = (lambda n, arm=arm: events.append(f"{arm}{n}") for arm in "ab")
    compare([1, 2, 3], baseline=first, candidate=second, score=lambda *_: 1)
    assert " ".join(events) == "a1 b1 b2 a2 a3 b3"


def test_concurrent_calls_overlap_and_keep_their_order():
    together = threading.Barrier(3, timeout=30)

    def arm(case):
        together.wait()
        return case

    result = compare(range(6), baseline=arm, candidate=arm, score=lambda *_: 1, concurrency=3)
    assert [(case, own.result) for case, (own, _) in result.trials] == [(n, n) for n in range(6)]


def test_a_function_that_raises_stays_in_the_denominator():
    result = compare(range(20), baseline=abs, candidate=lambda n: 1 / 0, score=lambda n, got: 1)
    assert (result.verdict.outcome, result.verdict.lost) == ("worse", 20)
    assert result.trials[0][1][1].failure.cause is Cause.ARM_FAILED
    assert result.advice.arm == "baseline"


def test_nothing_is_claimed_when_both_raise():
    result = compare(range(300), baseline=len, candidate=len, score=own_score)
    assert (result.verdict.outcome, result.advice.action) == ("inconclusive", "repair")


def test_copies_count_once_and_groups_count_together():
    arms = {"baseline": lambda case: 0, "candidate": lambda case: 1, "score": own_score}
    assert compare([("same", 1)] * 12, **arms).verdict.cases == 1
    assert compare(range(12), group=lambda n: n // 4, **arms).verdict.groups == 3


def test_until_decided_stops_early_on_a_seeded_order():
    def run(seed):
        arms = {"baseline": lambda n: 0, "candidate": lambda n: 1, "score": own_score}
        result = compare(range(200), until_decided=True, seed=seed, **arms)
        assert (result.verdict.outcome, result.verdict.anytime) == ("better", True)
        return [case for case, _ in result.trials]

    assert len(run(1)) < 10
    assert run(1) == run(1) != run(2)


def test_no_cases_give_no_claim():
    assert compare([], baseline=abs, candidate=abs, score=own_score).verdict.difference is None
