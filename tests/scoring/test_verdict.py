import random
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from crossfoot.core import InputError
from crossfoot.scoring import Outcome, PairedTest, judge

WINNERS = (Outcome.BETTER, Outcome.WORSE)
scores = st.integers(0, 10).map(lambda tenths: tenths / 10)
pairs = st.lists(st.tuples(scores, scores), min_size=2, max_size=60)

# Ways to draw one case on which the arms are equal on average.
EQUAL_ARMS = {
    "coin": lambda r: (r.random() < 0.5, r.random() < 0.5),
    "opposed": lambda r: r.choice([(0, 1), (1, 0)]),
    "fields": lambda r: tuple(sum(r.random() < 0.8 for _ in range(6)) / 6 for _ in range(2)),
    "mostly tied": lambda r: r.choice([(1, 1)] * 8 + [(0, 1), (1, 0)]),
    "small wins, rare collapse": lambda r: (0.9, 0 if r.random() < 0.1 else 1),
}


@given(pairs)
def test_the_interval_is_the_tighter_of_scipy_s_widened_t_interval_and_the_anytime_one(cases):
    differences = [second - first for first, second in cases]
    count = len(cases)
    error = (stats.sem(differences) ** 2 + 2 / count / (count - 1)) ** 0.5
    low, high = stats.t.interval(0.95, count - 1, loc=stats.tmean(differences), scale=error)
    step = max(map(abs, differences)) / count
    verdict, anytime = judge(cases), judge(cases, anytime=True)
    assert verdict.low == pytest.approx(max(low - step, anytime.low), abs=5e-3)
    assert verdict.high == pytest.approx(min(high + step, anytime.high), abs=5e-3)


@given(pairs)
def test_a_fixed_run_is_decided_whenever_one_that_stops_early_is(cases):
    if judge(cases, anytime=True).outcome is not Outcome.INCONCLUSIVE:
        assert judge(cases).outcome is not Outcome.INCONCLUSIVE


def test_with_many_cases_it_is_the_plain_paired_t_interval():
    draw = random.Random(1)
    cases = [(draw.random(), draw.random() ** 0.8) for _ in range(2000)]
    first, second = zip(*cases, strict=True)
    verdict = judge(cases)
    expected = stats.ttest_rel(second, first).confidence_interval()
    assert (verdict.low, verdict.high) == pytest.approx(tuple(expected), abs=1e-3)


@pytest.mark.parametrize("count", [5, 6, 10, 20, 40])
def test_the_exact_chance_of_a_false_winner_is_at_most_five_percent(count):
    @cache
    def wins(won, lost):
        cases = [(0, 1)] * won + [(1, 0)] * lost + [(1, 1)] * (count - won - lost)
        return judge(cases).outcome in WINNERS

    tallies = [(w, n, count - w - n) for w in range(count + 1) for n in range(count + 1 - w)]
    false_winners = [tally for tally in tallies if wins(*tally[:2])] or [(0, 0, 0)]
    for differing in (0.1, 0.3, 0.6, 0.999):
        chances = [differing / 2, differing / 2, 1 - differing]
        assert stats.multinomial.pmf(false_winners, count, chances).sum() <= 0.05


@pytest.mark.parametrize("kind", EQUAL_ARMS)
@pytest.mark.parametrize("count", [5, 20, 100])
def test_equal_arms_rarely_get_a_winner(kind, count):
    draw = random.Random(7)
    runs = [judge(EQUAL_ARMS[kind](draw) for _ in range(count)) for _ in range(400)]
    assert sum(verdict.outcome in WINNERS for verdict in runs) <= 0.05 * len(runs)


@pytest.mark.parametrize("kind", EQUAL_ARMS)
def test_looking_after_every_case_costs_no_validity(kind):
    draw = random.Random(11)

    def ever_names_a_winner():
        tally = PairedTest(anytime=True)
        for _ in range(60):
            tally.add(*EQUAL_ARMS[kind](draw))
            if tally.outcome in WINNERS:
                return True
        return False

    assert sum(ever_names_a_winner() for _ in range(100)) <= 5


@pytest.mark.parametrize("anytime", [False, True])
def test_a_real_difference_is_found_either_way_round(anytime):
    cases = [(0.5, 0.9), (0.6, 0.8), (1, 1), (0.2, 0.7), (0.9, 0.8)] * 8
    verdict = judge(cases, anytime=anytime)
    assert (verdict.outcome, verdict.won, verdict.lost) == (Outcome.BETTER, 24, 8)
    assert 0 < verdict.low < verdict.difference < verdict.high
    assert judge([pair[::-1] for pair in cases], anytime=anytime).outcome is Outcome.WORSE


@given(pairs, st.booleans())
def test_the_outcome_agrees_with_the_interval(cases, anytime):
    verdict = judge(cases, anytime=anytime)
    assert verdict.low <= verdict.difference <= verdict.high
    assert (verdict.outcome is Outcome.BETTER) == (verdict.low > 0)
    assert (verdict.outcome is Outcome.WORSE) == (verdict.high < 0)


@pytest.mark.parametrize("gain", [0, 0.05, 0.1, 0.2])
def test_the_forecast_holds_four_times_in_five_whatever_the_true_gain(gain):
    draw, held = random.Random(4), []

    def cases(count):
        return [(draw.random() < 0.7, draw.random() < 0.7 + gain) for _ in range(count)]

    while len(held) < 40:
        seen = cases(30)
        if more := judge(seen, margin=0.1).more_cases:
            held.append(judge(seen + cases(more), margin=0.1).outcome is not Outcome.INCONCLUSIVE)
    assert sum(held) >= 0.75 * len(held)


def test_a_handful_of_cases_gives_no_forecast():
    assert judge([(0, 1), (1, 1), (1, 1)]).more_cases is None


def test_a_winner_is_withheld_only_if_incomplete_cases_could_overturn_it():
    complete = [(0, 1)] * 20
    assert judge([*complete, (0, None)], scale=(-1, 1)).outcome is Outcome.BETTER
    verdict = judge(complete + [(1, None)] * 6, scale=(-1, 1))
    assert (verdict.outcome, verdict.withheld, verdict.incomplete) == ("inconclusive", True, 6)


def test_no_complete_case_gives_no_difference():
    assert judge([(None, 1)]).difference is None


def test_a_score_off_the_scale_is_refused():
    with pytest.raises(InputError, match="between 0 and 1"):
        judge([(0, 1.5)])
