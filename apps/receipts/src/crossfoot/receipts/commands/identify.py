"""`crossfoot-receipts identify`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from crossfoot.commandline import options


def command(
    lines: Annotated[Path, Argument(help="A text file with one receipt line on each line.")],
    catalog: Annotated[Path, Option(help="A CSV or .xlsx file with title and url columns.")],
    known: Annotated[Path | None, Option(help="A table of lines that a person confirmed.")] = None,
    model: options.Model = None,
    rules: Annotated[Path | None, Option(help="A TOML file of more categories.")] = None,
    env_file: options.EnvFile = None,
    backend: options.Backend = None,
    timeout: options.Timeout = 300,
    context_size: options.ContextSize = None,
    output_limit: options.OutputLimit = None,
    as_json: options.Json = False,
) -> None:
    """Find the product, or the family of products, behind each line of a file."""
    import os
    import sys
    from contextlib import ExitStack

    from crossfoot.collaboration import ProductIdentifier, read_lines
    from crossfoot.commandline.models import open_server, profile_from
    from crossfoot.runner import load_settings, progress
    from crossfoot.search import Catalog

    from ..identified import describe_failures, render_json, render_text

    texts = read_lines(lines)
    profile = profile_from(
        model,
        context_size=context_size,
        output_limit=output_limit,
        known=known and str(known.absolute()),
        rules=rules and str(rules.absolute()),
    )
    search = Catalog.read(catalog)
    found = {}
    with ExitStack() as stack:
        opened = None
        if profile.model:
            settings = load_settings(
                os.environ, env_file=env_file, default_env_file=Path(".env.dev")
            )
            server = stack.enter_context(open_server(settings, backend=backend, timeout=timeout))
            opened = server.open(profile)
            for notice in opened.notices:
                print(notice, file=sys.stderr)
        identifier = ProductIdentifier(profile, opened)
        distinct = dict.fromkeys(texts)
        advance = stack.enter_context(progress("Identifying", len(distinct), sys.stderr))
        for text in distinct:
            found[text] = identifier.identify_line(text, search=search)
            advance()
    results = [(text, found[text]) for text in texts]
    print(render_json(results) if as_json else render_text(results, catalog))
    for message in describe_failures(results):
        print(message, file=sys.stderr)
