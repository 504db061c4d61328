import io
import math
import signal
import threading

import pytest

from crossfoot.core import Cause, InputError, ServiceError
from crossfoot.runner import compare, in_order, open_executor, progress, run_arms, surviving_crashes


def trace(cases, **options):
    events = []
    arms = [lambda case, arm=arm: events.append(f"{arm}{case}") for arm in "ab"]
    list(run_arms(cases, arms, check=lambda: events.append("|"), **options))
    return "".join(events)


def test_arms_alternate_with_one_check_between_turns():
    assert trace([1, 2, 3]) == "|a1|b1|b2|a2|a3|b3|"


def test_a_block_keeps_one_model_loaded():
    assert trace([1, 2, 3], block=2) == "|a1a2|b1b2|b3|a3|"


def test_trials_keep_their_arm_and_a_failure_is_a_value():
    def failing(case):
        raise ServiceError("busy", Cause.SERVER_ERROR)

    seen = [(ok.result, bad.failure.cause) for _, (ok, bad) in run_arms([1, 2], [str, failing])]
    assert seen == [("1", Cause.SERVER_ERROR), ("2", Cause.SERVER_ERROR)]


def test_a_failed_check_ends_the_run_before_more_is_sent():
    sent = []

    def check():
        if sent:
            raise ServiceError("changed", Cause.DATA_CHANGED)

    with pytest.raises(ServiceError):
        list(run_arms([1, 2], [sent.append, sent.append], check=check))
    assert sent == [1]


def test_concurrent_requests_overlap_and_keep_their_order():
    together = threading.Barrier(3, timeout=30)

    def arm(case):
        together.wait()
        return case

    assert [t.result for _, (t,) in run_arms(range(6), [arm], concurrency=3)] == [*range(6)]


def test_a_user_s_function_that_raises_stays_in_the_denominator():
    result = compare(range(20), baseline=abs, candidate=lambda n: 1 / 0, score=lambda n, got: 1)
    assert (result.verdict.outcome, result.verdict.lost) == ("worse", 20)
    assert result.trials[0][1][1].failure.cause is Cause.ARM_FAILED


def test_until_decided_stops_early_on_a_seeded_order():
    def run(seed):
        result = compare(
            range(200),
            baseline=lambda n: 0,
            candidate=lambda n: 1,
            score=lambda n, got: got,
            until_decided=True,
            seed=seed,
        )
        assert (result.verdict.outcome, result.verdict.anytime) == ("better", True)
        return [case for case, _ in result.trials]

    assert len(run(1)) < 10
    assert run(1) == run(1) != run(2)


def test_quick_work_leaves_a_pipe_silent():
    stream = io.StringIO()
    with progress("Work", 2, stream) as advance:
        advance()
    assert stream.getvalue() == ""


def test_slow_work_reports_the_time_left_in_plain_lines(monkeypatch):
    clock = iter([0, 30])
    monkeypatch.setattr("time.monotonic", lambda: next(clock, 30))
    stream = io.StringIO()
    with progress("Work", 4, stream) as advance:
        advance()
    assert stream.getvalue() == "Work: 1/4, about 0:01:30 left\n"


def test_processes_give_results_in_order():
    with open_executor() as executor:
        assert list(in_order(executor, math.isqrt, [1, 4, 9, 16], ahead=2)) == [1, 2, 3, 4]


def test_an_input_that_kills_its_worker_costs_only_itself():
    signals = [signal.SIGCONT, signal.SIGKILL, signal.SIGCONT]
    results = surviving_crashes(open_executor, signal.raise_signal, signals, lambda _: "crashed")
    assert list(results) == [None, "crashed", None]


def test_a_malformed_scheduler_is_an_error():
    with pytest.raises(InputError, match="No Dask scheduler"), open_executor("nonsense://"):
        pass
