"""Options that commands of both apps take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Assignments = Annotated[
    list[str] | None, Argument(metavar="[NAME=VALUE]...", help="Settings, such as OLLAMA_HOST=box.")
]
EnvFile = Annotated[Path | None, Option("--env-file", help="A file of settings; never executed.")]
Json = Annotated[bool, Option("--json", help="Print JSON and nothing else.")]
Csv = Annotated[bool, Option("--csv", help="Print CSV and nothing else.")]
Queries = Annotated[Path | None, Option("--queries", help="SELECT statements for your own schema.")]
Scheduler = Annotated[str | None, Option(help="A Dask scheduler, in place of local processes.")]

Model = Annotated[str | None, Option("--model", help="A model on your server, or a .toml profile.")]
Backend = Annotated[str | None, Option(help="ollama (default), or openai for vLLM, llama-server.")]
Timeout = Annotated[float, Option(min=0.001, max=86400, help="Seconds to wait for one request.")]
ContextSize = Annotated[
    int | None, Option(min=256, help="The model's context in tokens; one that fits unless set.")
]
OutputLimit = Annotated[int | None, Option(min=1, help="The most tokens in one answer.")]
