"""What the two apps share of their command lines. It imports little, so that they start soon."""

import sys


def start(app: str) -> None:
    """Run the program `crossfoot-<app>`. Ctrl-C ends it quietly, even while it is loading."""
    try:
        from .program import run

        run(app)
    except KeyboardInterrupt:
        sys.exit(130)
