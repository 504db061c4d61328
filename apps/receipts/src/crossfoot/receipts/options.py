"""Options that several commands take."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Assignments = Annotated[
    list[str] | None, Argument(metavar="[NAME=VALUE]...", help="Settings, such as OLLAMA_HOST=box.")
]
EnvFile = Annotated[Path | None, Option("--env-file", help="A file of settings; never executed.")]
Json = Annotated[bool, Option("--json", help="Print JSON and nothing else.")]
Queries = Annotated[Path | None, Option("--queries", help="SELECT statements for your own schema.")]
Scheduler = Annotated[str | None, Option(help="A Dask scheduler, in place of local processes.")]

Backend = Annotated[str | None, Option(help="ollama (default), or openai for vLLM, llama-server.")]
Timeout = Annotated[float, Option(min=0.001, max=86400, help="Seconds to wait for one request.")]
ContextSize = Annotated[int, Option(min=256, help="The model's context, in tokens.")]
Concurrency = Annotated[int, Option(min=1, max=64, help="Requests at once, if the server batches.")]

UntilDecided = Annotated[bool, Option("--until-decided", help="Stop once the verdict is clear.")]
AgainstReport = Annotated[Path | None, Option("--against", help="An earlier run to compare with.")]

DEFAULT_ENV_FILE = Path(".env.dev")
Baseline = Annotated[str | None, Option(help="The model in production.")]
Candidate = Annotated[str | None, Option(help="The model that might replace it.")]
Cases = Annotated[Path | None, Option(help="The case file; .receipt-test/cases.json unless set.")]
ReceiptRoot = Annotated[Path | None, Option(help="The receipts; .receipt-test/inbox unless set.")]
Catalog = Annotated[Path | None, Option(help="A CSV of titles and URLs, in place of web search.")]
Rules = Annotated[Path | None, Option(help="A TOML file of more retailers and categories.")]
TextOnly = Annotated[bool, Option("--text-only", help="Send no images, to either model.")]


class Provider(StrEnum):
    CATALOG = "catalog"
    WEB = "web"


Search = Annotated[
    Provider | None, Option(help="web: use the web provider even if there is a catalogue.")
]
Known = Annotated[Path | None, Option(help="A CSV of lines that a person confirmed.")]
Source = Annotated[
    str | None,
    Argument(help="A folder, an evidence file or a URL; else evidence.sqlite or DATABASE_URL."),
]
Locale = Annotated[str | None, Option(help="Such as en-US, for a date that can be read two ways.")]
Jobs = Annotated[int | None, Option(min=1, help="Files read at once; one a core unless set.")]
