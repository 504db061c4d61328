"""The flags that every evaluation takes."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from typer import Option

from . import options

DEFAULT_OUTPUT = Path(".model-evals")

_RUN = "a folder, a run's id or 'latest'"
Baseline = Annotated[str | None, Option(metavar="ARM", help="The model or .toml profile in use.")]
Candidates = Annotated[
    list[str] | None,
    Option("--candidate", metavar="ARM", help="One that might replace it; repeatable."),
]
Probe = Annotated[bool, Option("--probe", help="Also make one tiny request of each model.")]


class Flags(NamedTuple):
    baseline: Baseline = None
    candidates: Candidates = None
    repeats: Annotated[
        int | None, Option(min=1, max=100, help="Ask each case this often, with other seeds.")
    ] = None
    unlabelled: Annotated[
        bool,
        Option("--unlabelled", help="Also run the cases with no label, to say which need one."),
    ] = False
    until_decided: Annotated[
        bool,
        Option("--until-decided", help="Drop beaten arms, and stop once the advice is settled."),
    ] = False
    seed: Annotated[
        int | None, Option(help="Seeds the order of cases and of labelling; 0 unless set.")
    ] = None
    margin: Annotated[
        float | None, Option(min=0, max=0.99, help="The margin of equivalence; 0.02 unless set.")
    ] = None
    against: Annotated[str | None, Option(metavar="RUN", help=f"Compare with {_RUN}.")] = None
    resume: Annotated[str | None, Option(metavar="RUN", help=f"Finish {_RUN}.")] = None
    replay: Annotated[
        str | None, Option(metavar="RUN", help=f"Score again, with no network, {_RUN}.")
    ] = None
    save_profile: Annotated[
        Path | None, Option(metavar="FOLDER", help="Write the advised arm here, for production.")
    ] = None
    fail_if_worse: Annotated[
        bool, Option("--fail-if-worse", help="Exit 1 if any verdict is 'worse'.")
    ] = False
    backend: options.Backend = None
    context_size: options.ContextSize = None
    output_limit: options.OutputLimit = None
    timeout: options.Timeout = 300
    concurrency: Annotated[
        int, Option(min=1, max=64, help="Requests at once, if the server batches.")
    ] = 1
    env_file: options.EnvFile = None
    output: Annotated[
        Path | None, Option(metavar="FOLDER", help="Save the run under this folder.")
    ] = None
    as_json: options.Json = False


def with_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command all of `Flags`, which it receives together as its first argument."""

    def expanded(**values: Any) -> None:
        command(Flags(*(values.pop(name) for name in Flags._fields)), **values)

    _, *own = inspect.signature(command).parameters.values()
    parameters = [*own, *inspect.signature(Flags).parameters.values()]
    expanded.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    expanded.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    expanded.__doc__ = command.__doc__
    return expanded
