"""Another checkout of Crossfoot as an arm."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from attrs import frozen

from crossfoot.core import InputError, parse_json, structure
from crossfoot.scoring import InvoiceGrade

from ..invoicing.fixtures import BrokenFixture

# These would make another checkout run this one's code.
_OUR_ENVIRONMENT = ("VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT", "UV_NO_SYNC", "PYTHONPATH")


@frozen(kw_only=True)
class ReportedRows:
    """What one run takes from another's report."""

    rows: tuple[InvoiceGrade, ...]
    broken: tuple[BrokenFixture, ...] = ()


def checkout_at(path: Path) -> Path:
    """The checkout that a path names: its root, its `src`, or a package's `src` in it."""
    above = [path.parent, path.parent.parent.parent] if path.name == "src" else []
    for root in (path, *above):
        if (root / "packages" / "invoices" / "pyproject.toml").is_file():
            return root
    raise InputError(f"{path}: not a checkout of Crossfoot")


def evaluate_checkout(checkout: Path, arguments: Sequence[str]) -> ReportedRows:
    """Run another checkout's own `invoices` command, in that checkout's environment."""
    uv = os.environ.get("UV") or shutil.which("uv")
    if uv is None:
        raise InputError("--src needs uv, to set up the other checkout's environment.")
    # Not its console script: in a copied folder, that still names the original's Python.
    start = "from crossfoot.extraction.cli import main; main()"
    command = [uv, "run", "--no-dev", "--project", str(checkout.resolve()), "python", "-Ic", start]
    done = subprocess.run(
        [*command, "invoices", "--json", *arguments],
        env={key: value for key, value in os.environ.items() if key not in _OUR_ENVIRONMENT},
        capture_output=True,
        check=False,
    )
    if not done.stdout:
        last_words = done.stderr.decode(errors="replace").strip()[-500:]
        raise InputError(f"{checkout}: its evaluation did not run: {last_words}")
    where = f"The report of {checkout}"
    return structure(parse_json(done.stdout, where), ReportedRows, where, extra_keys=True)
