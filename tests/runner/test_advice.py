"""Verdicts and advice, on scripted arms and by seeded simulation."""

import itertools
import random
import statistics

import pytest

from crossfoot.core import Cause
from crossfoot.reports import EarlierRun
from support.scripted import FakeSuite, conclude


def right(count, total):
    return [1] * count + [0] * (total - count)


def drawn(draw, chance, total):
    return [int(draw.random() < chance) for _ in range(total)]


@pytest.mark.parametrize(
    ("counts", "action", "arm"),
    [
        ((74, 26, 53), "use", "free"),
        ((74, 26, 74), "use", "free"),
        ((74, 26, 120), "use", "new"),
        ((74, 26, 76), "collect", None),
        ((74, 73, 0), "use", "free"),
        ((72, 73, 0), "use", "old"),
        ((20, 73, 75), "collect", None),
        ((20, 100, 60), "use", "old"),
    ],
)
def test_the_advice_weighs_the_arm_with_no_model(counts, action, arm):
    script = {name: right(n, 153) for name, n in zip(("free", "old", "new"), counts, strict=True)}
    advice = conclude(script, free="free").advice
    assert (advice.action, advice.arm) == (action, arm)


def test_among_equivalent_arms_the_cheapest_is_advised():
    assert conclude(dict.fromkeys(("old", "new"), [1] * 300)).advice.arm == "old"
    assert (
        conclude(dict.fromkeys(("free", "old", "new"), [1] * 300), free="free").advice.arm == "free"
    )


def test_two_candidates_that_beat_the_baseline_need_not_be_told_apart():
    run = conclude({"old": right(20, 100), "a": right(80, 100), "b": right(82, 100)})
    assert str(run.advice) == "Use b: it is better than old; a is not shown to beat it."
    assert [verdict.confidence for verdict in run.verdicts.values()] == [0.975, 0.975]


@pytest.mark.parametrize("cause", [Cause.SERVER_ERROR, Cause.TIMEOUT, Cause.SERVER_UNREACHABLE])
@pytest.mark.parametrize("total", [30, 400])
def test_calls_with_no_answer_name_no_winner(cause, total):
    run = conclude({"old": [cause, cause, 1, 1, 1] * (total // 5), "new": [1] * total})
    assert (run.verdict.outcome, run.advice.action) == ("inconclusive", "repair")
    assert cause.remedy in run.advice.reason


@pytest.mark.parametrize(
    "script",
    [
        {"old": [Cause.INVALID_OUTPUT], "new": [Cause.SERVER_ERROR]},
        {"old": [Cause.SERVER_ERROR], "new": [Cause.INVALID_OUTPUT]},
        {"old": [0], "new": [1], "third": [Cause.SERVER_ERROR]},
    ],
)
def test_an_arm_that_never_answered_is_neither_advised_nor_passed_over(script):
    advice = conclude({arm: answers * 40 for arm, answers in script.items()}).advice
    assert advice.action == "repair"
    assert Cause.SERVER_ERROR.remedy in advice.reason


def test_an_arm_that_spoils_most_answers_is_advised_only_over_a_sound_one_and_with_its_count():
    spoiled = [Cause.INVALID_OUTPUT] * 120
    assert conclude({"old": spoiled + [0] * 80, "new": spoiled + [1] * 80}).advice.arm is None
    advice = conclude({"old": [0] * 200, "new": spoiled + [1] * 80}).advice
    assert advice.arm == "new"
    assert "new failed 120/200" in advice.reason


@pytest.mark.parametrize("seed", range(4))
def test_an_early_stop_waits_for_the_arm_with_no_model(seed):
    invalid = Cause.INVALID_OUTPUT
    script = {"free": [1] * 60, "old": [invalid, invalid, 1, 1, 1] * 12, "new": [invalid] * 60}
    assert conclude(script, free="free", until_decided=True, seed=seed).advice.arm == "free"


def test_an_invalid_answer_scores_nothing():
    run = conclude({"old": [Cause.INVALID_OUTPUT, 1, 1] * 20, "new": [1] * 60})
    assert (run.verdict.outcome, run.advice.arm) == ("better", "new")


@pytest.mark.parametrize("cause", [Cause.TIMEOUT, Cause.INVALID_OUTPUT, Cause.OUTPUT_CUT_OFF])
def test_when_every_call_fails_nothing_is_claimed(cause):
    run = conclude(dict.fromkeys(("old", "new"), [cause] * 300))
    assert (run.verdict.outcome, run.advice.action) == ("inconclusive", "repair")
    assert {saved.score for saved in run.scores} == {None}


def test_answers_that_a_limit_cut_off_call_for_a_repair_and_not_a_rejection():
    advice = conclude({"old": [1] * 30, "new": [Cause.OUTPUT_CUT_OFF] * 30}).advice
    assert advice.action == "repair"
    assert "--output-limit" in advice.reason


def test_a_case_lost_to_every_arm_says_nothing_of_any():
    lost = [Cause.SOURCE_MISSING] * 5
    with_lost = conclude({"old": right(15, 25) + lost, "new": [1] * 25 + lost}).verdict
    without = conclude({"old": right(15, 25), "new": [1] * 25}).verdict
    assert (with_lost.outcome, with_lost.low, with_lost.incomplete) == ("better", without.low, 5)


def test_an_early_stop_takes_from_every_group_first():
    groups = [number // 20 for number in range(200)]
    run = conclude({"old": [0] * 200, "new": [1] * 200}, groups=groups, until_decided=True)
    assert (run.verdict.outcome, run.verdict.cases, run.verdict.groups) == ("better", 8, 8)


def test_the_best_of_four_arms_is_found_with_a_fifth_of_the_grid():
    draw, calls = random.Random(1), []
    for seed, chances in enumerate(list(itertools.permutations((0.92, 0.6, 0.5, 0.35)))[::2]):
        suite = FakeSuite({str(chance): drawn(draw, chance, 300) for chance in chances})
        assert suite.run(until_decided=True, seed=seed).report().run.advice.arm == "0.92"
        swaps = sum(first != second for first, second in itertools.pairwise(suite.calls))
        assert swaps <= 0.15 * len(suite.calls)
        calls.append(len(suite.calls))
    assert statistics.mean(calls) <= 4 * 300 / 5


def label_until_decided(script, seed, **options):
    """Label what the run asks for, as a person would. Gives the count, and the last run."""
    evaluation = FakeSuite(script, **{"labelled": ()} | options).run(seed=seed)
    labels = 0
    while (run := evaluation.report().run).verdict.outcome == "inconclusive" and run.to_label:
        evaluation.results.relabel(run.to_label[0], 1)
        labels += 1
    return labels, run


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("groups", [None, [number // 10 for number in range(300)]])
def test_a_gain_on_one_case_in_twelve_takes_at_most_fifteen_labels(seed, groups):
    missed = set(random.Random(seed).sample(range(300), 24))
    script = {"old": [int(n not in missed) for n in range(300)], "new": [1] * 300}
    labels, run = label_until_decided(script, seed, groups=groups)
    assert (run.advice.arm, run.verdict.anytime) == ("new", True)
    assert labels <= 15
    assert [standing.score for standing in run.standings.values()] == [None, None]


def test_labels_given_out_of_order_do_not_count():
    evaluation = FakeSuite({"old": right(260, 300), "new": [1] * 300}, labelled=()).run()
    first, *later = evaluation.report().run.to_label
    for case in later:
        evaluation.results.relabel(case, 1)
    run = evaluation.report().run
    assert (run.verdict.outcome, run.to_label) == ("inconclusive", (first,))


def test_a_new_run_sees_which_labels_were_asked_for():
    script = {"old": right(270, 300), "new": [1] * 300}
    asked = {int(case[1:]) for case in conclude(script, labelled=()).to_label[:10]}
    run = conclude(script, labelled=asked)
    assert (run.verdict.outcome, run.verdict.anytime) == ("better", True)
    assert run.verdict.difference < 0.3
    assert run.standings["new"].score is None


def test_cases_labelled_beforehand_keep_their_verdict():
    old = [1, 0] * 100
    whole = conclude({"old": old[:40], "new": [1] * 40})
    mixed = conclude({"old": old, "new": [1] * 200}, labelled=range(40))
    assert (mixed.verdict, mixed.standings["old"].score) == (whole.verdict, 0.5)
    assert len(mixed.to_label) == 80


def test_a_new_run_claims_nothing_from_disagreements_that_were_picked_by_hand():
    script = {"old": [0, 1] * 20 + [1] * 160, "new": [1, 0] * 20 + [1] * 160}
    run = conclude(script, labelled=range(0, 40, 2))
    assert run.advice.action == "collect"
    assert [standing.score for standing in run.standings.values()] == [None, None]


def test_against_an_earlier_run_unlabelled_cases_with_the_same_answer_tie():
    def run(tested):
        return conclude({"old": [0] * 25 + [1] * 125, "new": tested}, labelled=range(25))

    earlier = EarlierRun(run_id="", scores=run([1] * 150).scores)
    against = earlier.against(run([0] * 25 + [1] * 125), 0.02)
    assert (against.verdict.outcome, against.verdict.cases, len(against.broke)) == (
        "worse",
        150,
        25,
    )
    assert earlier.against(run([1] * 25 + [0] * 125), 0.02).verdict.outcome == "inconclusive"
