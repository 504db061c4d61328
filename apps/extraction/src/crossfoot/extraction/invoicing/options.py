"""Options that the invoice commands share."""

from typing import Annotated

from typer import Option

Locale = Annotated[
    str | None, Option(help="Such as en_GB: the order of day and month when a page has no clue.")
]
ModelName = Annotated[str | None, Option("--model", help="A model on your own server.")]
UseClairic = Annotated[
    bool, Option("--clairic", help="Ask Clairic. This sends the document's text to Cloudflare.")
]
