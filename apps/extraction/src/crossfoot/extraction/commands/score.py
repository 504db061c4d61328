"""`crossfoot-extraction score`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Option

from crossfoot.commandline import options


def command(
    expected: Annotated[Path, Option(help='Labels, as {"id", "items"} lines.')],
    predicted: Annotated[Path, Option(help="Predictions, in the same form.")],
    exact: Annotated[bool, Option("--exact", help="Turn all normalisation off.")] = False,
    as_json: options.Json = False,
) -> None:
    """Score anyone's predictions. A case with no prediction counts as a failure."""
    from crossfoot.core import InputError, unstructure
    from crossfoot.offers import unsupported_fields
    from crossfoot.reports import render_table
    from crossfoot.scoring import score_case, total_metrics
    from crossfoot.snapshots import read_expectations, read_predictions

    from ..offers_suite.tables import field_table, metrics_table

    labels, answers = read_expectations(expected), read_predictions(predicted)
    if not labels:
        raise InputError(f"{expected}: there is no case to score")
    if unknown := [name for name in answers if name not in labels]:
        raise InputError(f"{predicted}: the id {unknown[0]} is not in {expected}")
    scores = []
    for name, label in labels.items():
        items = answers.get(name)
        unsupported = unsupported_fields(label.excerpt, items) if label.excerpt and items else ()
        scores.append(score_case(label.items, items, unsupported=unsupported, exact=exact))
    metrics = total_metrics(scores)
    tables = metrics_table({"predicted": metrics}), field_table("Fields", metrics)
    print(json.dumps(unstructure(metrics)) if as_json else "\n\n".join(map(render_table, tables)))
    if not as_json and not all(label.excerpt for label in labels.values()):
        print("\nSupport is checked only where an expected line has an excerpt.")
