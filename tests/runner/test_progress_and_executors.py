import io
import math
import signal

import pytest

from crossfoot.core import InputError
from crossfoot.runner import in_order, open_executor, progress, surviving_crashes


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
