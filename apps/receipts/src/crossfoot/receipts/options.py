"""Options that several of this app's commands take."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

DEFAULT_ENV_FILE = Path(".env.dev")
Cases = Annotated[Path | None, Option(help="The case file; .receipt-test/cases.json unless set.")]
ReceiptRoot = Annotated[Path | None, Option(help="The receipts; .receipt-test/inbox unless set.")]
Catalog = Annotated[Path | None, Option(help="A CSV of titles and URLs, in place of web search.")]
Rules = Annotated[Path | None, Option(help="A TOML file of more retailers and categories.")]
TextOnly = Annotated[bool, Option("--text-only", help="Send no images, to any model.")]


class Provider(StrEnum):
    CATALOG = "catalog"
    WEB = "web"
    WORDS = "words"


Search = Annotated[
    Provider | None,
    Option(help="web: the web provider, even with a catalogue. words: a stand-in for the web."),
]
Known = Annotated[Path | None, Option(help="A CSV of lines that a person confirmed.")]
Source = Annotated[
    str | None,
    Argument(help="A folder, an evidence file or a URL; else evidence.sqlite or DATABASE_URL."),
]
Locale = Annotated[str | None, Option(help="Such as en-US, for a date that can be read two ways.")]
Jobs = Annotated[int | None, Option(min=1, help="Files read at once; one a core unless set.")]
