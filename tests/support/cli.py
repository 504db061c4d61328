import contextlib
import io
import json
import os
import sys
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from unittest import mock

ROOT = Path(__file__).parents[2]


@dataclass
class Result:
    status: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout)


def run_cli(app, *arguments, **environment):
    """Run `crossfoot-<app>` in this process. Keyword arguments are exported variables."""
    main = import_module(f"crossfoot.{app}.cli").main
    stdout, stderr = io.StringIO(), io.StringIO()
    status = 0
    with (
        mock.patch.object(sys, "argv", [f"crossfoot-{app}", *map(str, arguments)]),
        mock.patch.dict(os.environ, {key: str(value) for key, value in environment.items()}),
        contextlib.redirect_stdout(stdout),
        contextlib.redirect_stderr(stderr),
    ):
        try:
            main()
        except SystemExit as stop:
            status = stop.code or 0
    return Result(status, stdout.getvalue(), stderr.getvalue())
