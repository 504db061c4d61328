"""Each way of installing Crossfoot, tried outside the checkout. Run by `just test-install`."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from pathlib import Path

import psycopg
import pytest

from support.cli import ROOT

pytestmark = pytest.mark.install

PACKAGES = sorted(path.name for path in (ROOT / "packages").iterdir() if path.is_dir())
EXAMPLES = {"receipts": ["eval"], "extraction": ["offers", "invoices"]}
WITH_EXTRAS = [f"crossfoot-{app}[ocr,postgres,review,dask]" for app in EXAMPLES]
INTEL_MAC = "x86_64-apple-darwin"
PLATFORMS = ["aarch64-apple-darwin", INTEL_MAC, "x86_64-manylinux_2_28", "aarch64-manylinux_2_28"]


def run(*command, cwd=None, status=0):
    environment = {k: v for k, v in os.environ.items() if k not in ("VIRTUAL_ENV", "PYTHONPATH")}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == status, done.stderr + done.stdout
    return done


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a repository of its own, with env files left where a build could look."""
    copy = tmp_path_factory.mktemp("repository")
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in filter(None, listed.stdout.split("\0")):
        if name != ".gitignore" and os.path.lexists(ROOT / name):
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name, follow_symlinks=False)
    for pattern in ("*/*/src/crossfoot/*/", "packages/*/", "apps/*/", "fixtures/*/"):
        for folder in copy.glob(pattern):
            for name in (".env", ".env.dev"):
                (folder / name).write_text("DATABASE_URL=secret")
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
    for step in (["init"], ["add", "."], [*identity, "commit", "-m", "Snapshot"]):
        run("git", *step, cwd=copy)
    return copy


@pytest.fixture(scope="module")
def dist(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run("uv", "build", "--all-packages", "--out-dir", folder, cwd=repository)
    return folder


def install(*requirements):
    run("uv", "venv", "--python", sys.executable, "env")
    run("uv", "pip", "install", "--python", "env/bin/python", *requirements)
    [site] = Path("env/lib").glob("*/site-packages")
    return site


def install_app(app, extras, route, dist, repository):
    name = f"crossfoot-{app}{extras}"
    if route == "wheel":
        install("--find-links", dist, name)
    else:
        install(f"{name} @ git+{repository.as_uri()}#subdirectory=apps/{app}")


def names_in(site):
    return {path.name.lower() for path in site.iterdir()}


def test_no_build_holds_an_env_file(dist):
    names = [name for file in dist.glob("*.whl") for name in zipfile.ZipFile(file).namelist()]
    for file in dist.glob("*.tar.gz"):
        with tarfile.open(file) as archive:
            names += archive.getnames()
    assert any(name.endswith("cases.json") for name in names)
    assert [name for name in names if Path(name).name.startswith(".env")] == []


@pytest.mark.parametrize("package", PACKAGES)
def test_a_package_installs_alone_with_its_types(dist, package):
    site = install("--find-links", dist, f"crossfoot-{package}")
    run("env/bin/python", "-c", f"from crossfoot.{package} import *")
    assert (site / "crossfoot" / package / "py.typed").exists()


@pytest.mark.parametrize("route", ["wheel", "git"])
@pytest.mark.parametrize("app", EXAMPLES)
def test_an_app_runs_its_bundled_examples(dist, repository, app, route):
    install_app(app, "[pdf]" if app == "extraction" else "", route, dist, repository)
    for command in EXAMPLES[app]:
        assert json.loads(run(f"env/bin/crossfoot-{app}", command, "--json").stdout)["scores"]


def test_the_offers_library_is_small_and_plain(dist):
    site = install("--find-links", dist, "crossfoot-offers", "crossfoot-transport")
    assert sum(file.stat().st_size for file in site.rglob("*")) < 10 * 2**20
    assert not names_in(site) & {"psycopg", "pypdfium2", "pil", "typer", "click", "rich"}
    assert not list(Path("env/bin").glob("crossfoot*"))


def test_the_extraction_app_compares_from_postgresql_with_no_pdf_code(
    dist, postgres_url, fake_ollama
):
    site = install("--find-links", dist, "crossfoot-extraction[postgres]")
    assert not names_in(site) & {"pypdfium2", "pil", "rapidocr", "onnxruntime", "numpy"}
    with psycopg.connect(postgres_url) as database:
        database.execute((site / "crossfoot/snapshots/sql/review_schema.sql").read_text())
        database.execute("INSERT INTO administrators VALUES ('admin', true)")
        for part in ("teaching", "holdout"):
            database.execute(
                "INSERT INTO supplier_reviews VALUES (%s, 1, %s, %s, %s, %s, 'admin')",
                [part, part, part, f"acme phone for {part}", '[{"brand": "Acme"}]'],
            )
    fake_ollama.answer = lambda body: '{"items": [{"brand": "Acme"}]}'
    command = "env/bin/crossfoot-extraction", "offers", "--run", "--model", "fake:1b", "--json"
    settings = f"DATABASE_URL={postgres_url}", f"OLLAMA_HOST={fake_ollama.host}"
    assert json.loads(run(*command, *settings).stdout)["status"] == "completed"


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_a_missing_extra_gives_a_command_that_adds_it(dist, repository, route):
    install_app("extraction", "", route, dist, repository)
    pdf = next((ROOT / "fixtures" / "invoices").glob("*.pdf"))
    message = run("env/bin/crossfoot-extraction", "read", pdf, status=2).stderr
    run(*shlex.split(message.partition("run: ")[2].splitlines()[0]), "--python", "env/bin/python")
    assert "total" in run("env/bin/crossfoot-extraction", "read", pdf).stdout


def wheels_for(python, platform, *requirements):
    """What uv would install on another machine, where nothing may be compiled."""
    machine = "--python-version", python, "--python-platform", platform, "--only-binary", ":all:"
    return run(
        "uv", "pip", "install", "--dry-run", "--target", "dry", *machine, *requirements
    ).stderr


@pytest.mark.parametrize("platform", PLATFORMS)
@pytest.mark.parametrize("python", ["3.11", "3.13", "3.14", "3.15"])
def test_another_machine_finds_wheels_and_ocr_where_it_exists(dist, monkeypatch, python, platform):
    monkeypatch.setenv("MACOSX_DEPLOYMENT_TARGET", "13.0" if python < "3.14" else "14.0")
    has_ocr = python < ("3.14" if platform == INTEL_MAC else "3.15")
    assert ("rapidocr" in wheels_for(python, platform, "-f", dist, *WITH_EXTRAS)) == has_ocr
    if python < "3.15":  # In a clone, uv picks a Python below the workspace's bound.
        run(
            "uv", "export", "--frozen", "--no-emit-workspace", "--project", ROOT, "-o", "locked.txt"
        )
        assert ("rapidocr" in wheels_for(python, platform, "-r", "locked.txt")) == has_ocr


def test_the_lowest_versions_that_we_declare_work(dist):
    declared = set()
    for path in ROOT.glob("*/*/pyproject.toml"):
        project = tomllib.loads(path.read_text())["project"]
        declared.update(project["dependencies"], *project.get("optional-dependencies", {}).values())
    tools = "pytest>=8", "hypothesis>=6.130", "openpyxl>=3.1", "psutil>=6"
    install("--resolution", "lowest-direct", "-f", dist, *WITH_EXTRAS, *declared, *tools)
    for app, commands in EXAMPLES.items():
        for command in commands:
            assert "Usage" in run(f"env/bin/crossfoot-{app}", command, "--help").stdout
            assert json.loads(run(f"env/bin/crossfoot-{app}", command, "--json").stdout)["suite"]
    # Between them, these use every library that we declare.
    tests = "core", "transport", "snapshots", "documents/test_text.py", "documents/test_scans.py"
    run("env/bin/pytest", "-q", "-p", "no:cacheprovider", *(ROOT / "tests" / t for t in tests))
