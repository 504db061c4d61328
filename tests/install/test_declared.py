"""The shared environment hides an import that its package does not declare."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest

from support.cli import ROOT

pytestmark = pytest.mark.install


def normal(requirement):
    return re.match(r"[\w-]+", requirement)[0].lower().replace("_", "-")


def imported_by(folder):
    for path in folder.glob("src/**/*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_each_package_declares_what_it_imports_and_needs_what_it_declares():
    distributions, wrong = packages_distributions(), []
    for path in ROOT.glob("*/*/pyproject.toml"):
        project = tomllib.loads(path.read_text())["project"]
        required = set(map(normal, project["dependencies"]))
        extras = project.get("optional-dependencies", {}).values()
        declared = required | {normal(requirement) for extra in extras for requirement in extra}
        used = set()
        for module in imported_by(path.parent):
            top, *rest = module.split(".")
            if top == "crossfoot":
                used.add(f"crossfoot-{rest[0]}")
            elif top not in sys.stdlib_module_names:
                used.add(normal(next(iter(distributions.get(top, ())), top)))
        name = project["name"]
        wrong += [f"{name} lacks {missing}" for missing in used - declared - {name}]
        wrong += [f"{name} never uses {unused}" for unused in required - used]
    assert not wrong, "\n".join(wrong)
