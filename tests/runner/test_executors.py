import signal
from functools import partial

from crossfoot.runner import open_executor, surviving_crashes


def test_an_input_that_makes_dask_lose_its_worker_costs_only_itself():
    import dask
    from distributed import LocalCluster

    options = {"n_workers": 1, "threads_per_worker": 1, "dashboard_address": None}
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        LocalCluster(host="127.0.0.1", **options) as cluster,
    ):
        start = partial(open_executor, cluster.scheduler_address)
        signals = [signal.SIGCONT, signal.SIGKILL, signal.SIGCONT]
        results = list(surviving_crashes(start, signal.raise_signal, signals, lambda _: "crashed"))
    assert results == [None, "crashed", None]
