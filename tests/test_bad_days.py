"""A full disk, two runs at once and a narrow terminal, through the real commands."""

import json
import os
import resource
import subprocess
import sys
from pathlib import Path

import pytest

COMMANDS = [("receipts", "eval"), ("extraction", "offers"), ("extraction", "invoices")]


def start(app, command, **options):
    program = Path(sys.executable).with_name(f"crossfoot-{app}")
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    return subprocess.Popen([program, command, "--output", "runs"], **options)


@pytest.mark.parametrize(("app", "command"), COMMANDS)
def test_a_disk_that_fills_is_an_error_and_leaves_no_report(app, command):
    process = start(
        app, command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))
    )
    stdout, stderr = process.communicate()
    assert process.returncode == 2
    assert "Cannot write" in stderr
    assert "Traceback" not in stderr
    assert "Report:" not in stdout
    assert not [*Path().glob("runs/*/report.*"), *Path().glob("runs/*/.*")]


@pytest.mark.parametrize(("app", "command"), COMMANDS)
def test_two_runs_at_once_keep_two_whole_reports_even_on_an_ascii_terminal(app, command):
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    processes = [start(app, command, env=environment) for _ in range(2)]
    for process in processes:
        _, stderr = process.communicate()
        assert process.returncode == 0, stderr
    first, second = (json.loads(path.read_text()) for path in Path().glob("runs/*/report.json"))
    assert first["scores"] == second["scores"]
