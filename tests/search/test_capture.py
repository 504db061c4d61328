from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from crossfoot.collaboration import collaborate_item
from crossfoot.core import Cause, Hit, InputError, Journal, Query, ServiceError
from crossfoot.search import CapturedSearch
from support.products import FakeSearch, catalog, evidence

QUERY = Query(text="tea")
HIT = Hit(title="Tea", url="https://a.example/1")


def captured(live, case="one"):
    return CapturedSearch(live, Journal(Path("searches.jsonl")), case)


def test_an_identical_query_is_asked_once_however_many_threads_want_it():
    live = FakeSearch(HIT)
    search = CapturedSearch(live, None, "one")
    with ThreadPoolExecutor(8) as threads:
        assert set(threads.map(search.search, [QUERY] * 50)) == {(HIT,)}
    search.search(Query(text="tea", site="a.example"))
    assert [capture.query for capture in search.captures] == live.queries
    assert len(live.queries) == 2


def test_a_failure_is_shared_and_replayed_but_a_resumed_run_tries_again():
    broken = FakeSearch(error=ServiceError("limit", Cause.SEARCH_RATE_LIMITED))
    first = captured(broken)
    for search in (first, first, None):
        with pytest.raises(ServiceError) as raised:
            (search or captured(None)).search(QUERY)
        assert raised.value.cause is Cause.SEARCH_RATE_LIMITED
    assert len(broken.queries) == 1
    assert captured(FakeSearch(HIT)).search(QUERY) == (HIT,)
    assert captured(broken).search(QUERY) == (HIT,)


def test_a_replay_needs_no_catalogue_to_reach_the_same_result():
    live, replayed = (
        collaborate_item(evidence("Cep Pic Med"), search=captured(source), models=())
        for source in (catalog(), None)
    )
    assert live.product and live == replayed


def test_a_replay_never_borrows_another_cases_search():
    captured(FakeSearch(HIT)).search(QUERY)
    with pytest.raises(InputError) as raised:
        captured(None, "two").search(QUERY)
    assert raised.value.cause is Cause.NOT_RECORDED


def test_a_replay_knows_that_the_search_was_a_catalogue():
    path = Path("searches.jsonl")
    assert not CapturedSearch(None, Journal(path), "case").is_catalog
    assert CapturedSearch(catalog(), Journal(path), "case").is_catalog
    assert CapturedSearch(None, Journal(path), "case").is_catalog
