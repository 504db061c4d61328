"""Options that the invoice commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

Locale = Annotated[
    str | None, Option(help="Such as en_GB: the order of day and month when a page has no clue.")
]
UseClairic = Annotated[
    bool, Option("--clairic", help="Ask Clairic. This sends the document's text to Cloudflare.")
]
Known = Annotated[
    Path | None, Option(metavar="FOLDER", help="Fixtures that a person confirmed, to learn from.")
]
Buyer = Annotated[str | None, Option(metavar="NAME", help="Your own name, never the vendor.")]
Require = Annotated[
    str | None, Option(metavar="FIELD,...", help="Fields that even a till receipt must print.")
]
