"""`just bench NAME [ARGUMENTS]` runs one benchmark; `just bench` runs those that need nothing."""

import ast
import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).parent
SELF_CONTAINED = ("commands", "offers_overhead")


def benchmarks():
    sources = {path.stem: path.read_text() for path in sorted(FOLDER.glob("[a-z]*.py"))}
    return {
        name: ast.get_docstring(ast.parse(source)).partition("\n")[0]
        for name, source in sources.items()
        if '__name__ == "__main__"' in source
    }


def run(name, *arguments):
    return subprocess.run([sys.executable, FOLDER / f"{name}.py", *arguments]).returncode


if len(sys.argv) == 1:
    sys.exit(max(map(run, SELF_CONTAINED)))
if sys.argv[1] in benchmarks():
    sys.exit(run(*sys.argv[1:]))
print(__doc__, *(f"  {name:<16} {about}" for name, about in benchmarks().items()), sep="\n")
sys.exit(0 if sys.argv[1] in ("-h", "--help") else 2)
