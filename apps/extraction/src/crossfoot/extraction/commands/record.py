"""`crossfoot-extraction record`."""

import os
import sys
from datetime import date
from pathlib import Path
from typing import Annotated

from typer import Argument

from crossfoot.commandline.options import Backend, ContextSize, EnvFile, Model, Timeout

from ..invoicing.options import UseClairic


def command(
    fixtures: Annotated[
        list[Path], Argument(metavar="FIXTURE...", help="A fixture's document or JSON file.")
    ],
    model: Model = None,
    clairic: UseClairic = False,
    backend: Backend = None,
    timeout: Timeout = 300,
    context_size: ContextSize = None,
    env_file: EnvFile = None,
) -> None:
    """Store a real model's answer in a fixture. It never writes `expected`."""
    from crossfoot.commandline.models import open_server, profile_from
    from crossfoot.core import InputError, Profile, printable, unstructure
    from crossfoot.documents import read_document
    from crossfoot.invoices import chat_request, clairic_request
    from crossfoot.runner import load_settings

    from ..invoicing.fixtures import FORMAT, Recording, add_keys, locate, read_keys, request_hash
    from ..invoicing.reading import open_clairic

    if bool(model) == clairic:
        raise InputError("Name one witness: --model NAME, or --clairic to use Cloudflare's.")
    profile = profile_from(model, context_size=context_size)
    if model and not profile.model:
        raise InputError(f"{model}: this profile names no model, so there is no answer to record")
    defaults = Profile(
        model=profile.model, digest=profile.digest, options=profile.options
    ).settings()
    asked_with = {
        key: value for key, value in profile.settings().items() if defaults.get(key) != value
    }
    settings = load_settings(os.environ, env_file=env_file)
    located = [locate(fixture) for fixture in fixtures]
    for _, path in located:  # Before any request, so that none is wasted.
        if path.exists() and "recorded" in read_keys(path) and clairic:
            raise InputError(f"{path}: remove `recorded` first, or it is replayed instead")
    for source, path in located:
        document = read_document(source)
        text = document.text.text
        tie = request_hash(document, clairic=clairic, prompt=profile.prompt)
        if not text:
            raise InputError(f"{source}: it has no text to ask about")
        if model:
            with open_server(settings, backend=backend, timeout=timeout) as server:
                live = server.open(profile)
                reply = live.chat(chat_request(text, profile.prompt))
                live.recheck()
            recording = Recording(
                format=FORMAT,
                model=live.identity,
                request_sha256=tie,
                reply=reply,
                settings=asked_with,
            )
            add_keys(path, {"recorded": unstructure(recording)})
        else:
            result = open_clairic(settings, timeout).fill(clairic_request(text), date.today())
            add_keys(path, {"clairic": result, "clairic_request_sha256": tie})
        print(printable(f"Recorded {model or 'Clairic'} in {path}"), file=sys.stderr)
