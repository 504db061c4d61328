"""`crossfoot-receipts cases`"""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def command(
    database: Annotated[Path, Argument(help="A file made by ingest.")] = Path("evidence.sqlite"),
    output: Annotated[Path, Option(help="A new file.")] = Path(".receipt-test/cases.json"),
) -> None:
    """Write a starter case file from ingested items. You fill in the expected products."""
    import json

    from crossfoot.core import InputError, printable, write_private
    from crossfoot.snapshots import load_receipts

    from ..starter import starter_cases

    if os.path.lexists(output):
        raise InputError(f"{output} exists, and may hold your labels. Name a new --output.")
    if not database.is_file():
        raise InputError(f"{database}: no such file. Make it with crossfoot-receipts ingest.")
    cases = starter_cases(load_receipts(f"sqlite:///{database}"))
    if not cases:
        raise InputError(f"{database}: its receipts have no products.")
    write_private(output, json.dumps({"cases": cases}, indent=2, ensure_ascii=False) + "\n")
    print(f"Cases written to {printable(str(output))}: {len(cases)}.")
    print("Fill in expected_product_url or expected_product_name, and delete what you don't need.")
