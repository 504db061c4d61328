"""`crossfoot-extraction samples`"""

from pathlib import Path
from typing import Annotated

from typer import Option


def command(
    output: Annotated[Path, Option(help="The folder to write them to.")] = Path("samples"),
) -> None:
    """Write synthetic sample documents, a bank statement and their true values."""
    from crossfoot.core import printable, write_private

    from ..sample_documents import sample_files

    for name, content in sample_files().items():
        write_private(output / name, content, for_git=True)
        print(printable(str(output / name)))
