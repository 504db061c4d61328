"""How often equal arms get a false winner, by seeded simulation."""

import random

import pytest

from crossfoot.scoring import CaseTrials, Lineup, PairedTest, Standings, Trial, sampling_order

WINNERS = ("better", "worse")
GROUPS = {str(number): str(number // 20) for number in range(200)}


def outcome(chances, draw, *, anytime=False, groups=GROUPS):
    """`chances` has each group's chance of a right answer from either arm."""
    test, places = PairedTest(anytime=anytime), sampling_order(GROUPS, draw.randrange(10**9))
    for case in sorted(places, key=places.get):
        first, second = chances[int(GROUPS[case])]
        test.add(draw.random() < first, draw.random() < second, groups.get(case))
        if anytime and test.outcome != "inconclusive":
            break
    return test.outcome


@pytest.mark.parametrize(("anytime", "runs"), [(False, 400), (True, 150)])
@pytest.mark.parametrize("lean", [0.15, 0.5])
def test_ten_groups_that_each_lean_one_way(lean, anytime, runs):
    draw = random.Random(3)

    def leaning():
        return [draw.sample([0.5 - lean, 0.5 + lean], 2) for _ in range(10)]

    wins = sum(outcome(leaning(), draw, anytime=anytime) in WINNERS for _ in range(runs))
    assert wins <= 0.07 * runs


def test_groups_that_do_not_matter_cost_little_power():
    def found(groups):
        draw = random.Random(5)
        return sum(outcome([(0.55, 0.7)] * 10, draw, groups=groups) == "better" for _ in range(100))

    assert found(GROUPS) >= 0.85 * found({}) > 60


def row(number, scores, **kind):
    trials = {arm: [Trial(case="", arm=arm, score=s, answer=str(s))] for arm, s in scores.items()}
    return CaseTrials(id=str(number), by_arm=trials, **kind)


def test_three_candidates_share_the_five_percent():
    draw, lineup = random.Random(7), Lineup(baseline="old", candidates=("a", "b", "c"))

    def has_winner():
        standings = Standings(lineup)
        for number in range(40):
            standings.add(row(number, {arm: draw.randrange(2) for arm in lineup.arms}))
        return any(standings.test("old", arm).outcome in WINNERS for arm in lineup.candidates)

    assert sum(has_winner() for _ in range(200)) <= 0.05 * 200


def test_looking_after_every_label():
    draw, lineup = random.Random(2), Lineup(baseline="old", candidates=("new",))

    def has_winner():
        standings = Standings(lineup, walks=True)
        for number in range(80):
            scores = {arm: int(draw.random() < 0.8) for arm in lineup.arms}
            is_disputed = len(set(scores.values())) > 1
            standings.add(row(number, scores, walked=True, labelled=is_disputed))
            if is_disputed and standings.test("old", "new").outcome in WINNERS:
                return True
        return False

    assert sum(has_winner() for _ in range(300)) <= 0.05 * 300
