import os
import uuid

import attrs
import pytest
from hypothesis import HealthCheck, settings

from crossfoot.runner import Settings
from support import postgres
from support.fake_ollama import FakeOllama

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated(request, monkeypatch, tmp_path):
    """No test sees the developer's settings or folder, so none reaches a real model by accident."""
    monkeypatch.chdir(tmp_path)
    if not request.node.get_closest_marker("live"):
        for name in ("eval_env_file", *attrs.fields_dict(Settings)):
            monkeypatch.delenv(name.upper(), raising=False)
        monkeypatch.setenv("OLLAMA_HOST", "tests-must-name-a-fake://")


@pytest.fixture
def fake_ollama():
    with FakeOllama() as server:
        yield server


@pytest.fixture(scope="session")
def postgres_server():
    binaries = postgres.find_binaries()
    if binaries is None:
        pytest.skip("PostgreSQL's server binaries (initdb, pg_ctl) are not installed")
    with postgres.running_server(binaries) as url:
        yield url


@pytest.fixture
def postgres_url(postgres_server):
    """An empty database of this test's own."""
    import psycopg

    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(postgres_server.format("postgres"), autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return postgres_server.format(name)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"A skip fails in CI: {report.longrepr}"
    return report
