"""`crossfoot-extraction extract`."""

import io
import json
import os
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from crossfoot.commandline import options


def command(
    files: Annotated[
        list[Path], Argument(metavar="FILE...", help="Each is one message, or a WhatsApp export.")
    ],
    model: Annotated[str, Option(help="A model on your server, or a .toml profile.")],
    fields: Annotated[str | None, Option(help="A TOML file of fields, or 'phones'.")] = None,
    dataset: Annotated[Path | None, Option(help="Learn from its teaching rows.")] = None,
    backend: options.Backend = None,
    timeout: options.Timeout = 300,
    context_size: options.ContextSize = None,
    output_limit: options.OutputLimit = None,
    env_file: options.EnvFile = None,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
) -> None:
    """Extract the offers in suppliers' messages. With --csv, draft a sheet of labels."""
    from crossfoot.commandline.models import open_server, profile_from
    from crossfoot.core import InputError, printable
    from crossfoot.offers import OfferExtractor
    from crossfoot.runner import load_settings, progress

    from .. import extracting

    if as_json and as_csv:
        raise InputError("Give --json or --csv, not both.")
    profile = profile_from(model, context_size=context_size, output_limit=output_limit)
    if not profile.model:
        raise InputError("Name the model, with --model or in the profile.")
    declared, teaching = extracting.fields_and_teaching(profile, fields, dataset)
    messages = extracting.messages_in(files)
    settings = load_settings(os.environ, env_file=env_file)
    with open_server(settings, backend=backend, timeout=timeout) as server:
        live = server.open(profile)
        extractor = OfferExtractor(profile, live, fields=declared, teaching=teaching)
        if as_csv:
            extracting.as_sheet([], extractor.fields)  # A clash of names costs no request.
        with progress("Messages", len(messages), sys.stderr) as advance:
            results, interrupted = extracting.extract_all(messages, extractor, advance)

    if as_json:
        print(json.dumps([extracting.as_data(result) for result in results]))
    elif as_csv:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        sys.stdout.write(extracting.as_sheet(results, extractor.fields))
    else:
        print(*map(extracting.as_text, results), sep="\n\n", end="\n\n")
    sys.stdout.flush()
    causes = dict.fromkeys(cause for result in results for cause in result.failures)
    for note in (*live.notices, *(f"Failed ({cause}). {cause.remedy}" for cause in causes)):
        print(printable(note), file=sys.stderr)
    summary = extracting.last_line(results, len(messages))
    print(summary, file=sys.stderr if as_json or as_csv else sys.stdout)
    raise Exit(130 if interrupted else 1 if causes else 0)
