"""`crossfoot-receipts identify`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .. import options


def command(
    lines: Annotated[Path, Argument(help="A text file with one receipt line on each line.")],
    catalog: Annotated[Path, Option(help="A CSV with title and url columns.")],
    model: Annotated[str | None, Option(help="Also ask this model to expand and review.")] = None,
    rules: options.Rules = None,
    env_file: options.EnvFile = None,
    backend: options.Backend = None,
    timeout: options.Timeout = 300,
    context_size: options.ContextSize = 4096,
    as_json: options.Json = False,
) -> None:
    """Find the product behind each line of a file in a catalogue."""
    import os
    import sys
    from contextlib import ExitStack

    from crossfoot.collaboration import identify_line, load_rules, read_lines
    from crossfoot.core import Model, ModelLimits
    from crossfoot.runner import load_settings, progress
    from crossfoot.search import Catalog

    from ..identified import describe_failures, render_json, render_text

    texts = read_lines(lines)
    own_rules = load_rules(rules)
    search = Catalog.read(catalog)
    found = {}
    with ExitStack() as stack:
        models: list[Model] = []
        if model:
            from ..wiring import open_server

            settings = load_settings(
                os.environ, env_file=env_file, default_env_file=options.DEFAULT_ENV_FILE
            )
            server = stack.enter_context(open_server(settings, backend=backend, timeout=timeout))
            models.append(server.model(model, ModelLimits(context_tokens=context_size)))
        distinct = dict.fromkeys(texts)
        advance = stack.enter_context(progress("Identifying", len(distinct), sys.stderr))
        for text in distinct:
            found[text] = identify_line(text, search=search, models=models, rules=own_rules)
            advance()
    results = [(text, found[text]) for text in texts]
    print(render_json(results) if as_json else render_text(results))
    for message in describe_failures(results):
        print(message, file=sys.stderr)
