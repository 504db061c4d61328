"""What importing and the bundled examples must not do, watched through audit hooks."""

import json
import subprocess
import sys

import pytest

from support.cli import ROOT

RUN_WITHOUT_SOCKETS = """
import os, sys
from importlib import import_module

def forbid(event, arguments):
    if event.startswith("socket."):
        print("opened a socket:", event, file=sys.stderr)
        os._exit(99)

sys.addaudithook(forbid)
import_module(f"crossfoot.{sys.argv.pop(1)}.cli").main()
"""

IMPORT_AND_WATCH = """
import json, logging, os, sys
from importlib import import_module

seen = []

def ours():
    frame = sys._getframe(2)
    while "importlib._bootstrap" not in frame.f_code.co_filename:
        if frame.f_globals["__name__"].startswith("crossfoot"):
            return True
        frame = frame.f_back

read = type(os.environ).__getitem__
type(os.environ).__getitem__ = lambda self, key: (ours() and seen.append(key)) or read(self, key)
sys.addaudithook(lambda event, args: event == "open" and ours() and seen.append(str(args[0])))
for name in sys.argv[1:]:
    import_module(name)
heavy = {"httpx", "psycopg", "pypdfium2", "PIL", "numpy", "babel", "jinja2", "rich", "typer"}
print(json.dumps(seen + sorted(heavy & sys.modules.keys()) + list(map(str, logging.root.handlers))))
"""


def python(script, *arguments):
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.parametrize(
    "command",
    [
        "receipts eval",
        "receipts eval --workflow paired",
        "extraction offers",
        "extraction invoices",
    ],
)
def test_a_bundled_example_opens_no_socket_and_says_what_it_is(command):
    done = python(RUN_WITHOUT_SOCKETS, *command.split(), "--json")
    assert json.loads(done.stdout)["scores"]
    assert "bundled example" in done.stderr


def test_importing_reads_no_environment_or_file_and_loads_nothing_heavy():
    packages = [f"crossfoot.{path.parent.name}" for path in ROOT.glob("packages/*/pyproject.toml")]
    packages.remove("crossfoot.review")  # It is a web server, which no API imports.
    assert json.loads(python(IMPORT_AND_WATCH, *packages).stdout) == []


def test_the_watcher_notices_a_read(tmp_path):
    (tmp_path / "crossfoot_nosy.py").write_text("import os; os.getenv('HOME'); open(__file__)")
    assert len(json.loads(python(IMPORT_AND_WATCH, "crossfoot_nosy").stdout)) == 2
