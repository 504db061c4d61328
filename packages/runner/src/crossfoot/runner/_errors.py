"""How both apps word an error, and which exit status it gets."""

from typing import TextIO

from crossfoot.core import Cause, CrossfootError, ServiceError, printable


def explain(error: CrossfootError) -> str:
    """An error's message, then the remedy unless the message is its own."""
    if error.cause in (Cause.BAD_INPUT, Cause.MISSING_EXTRA):
        return str(error)
    return f"{str(error).rstrip('.')}. {error.cause.remedy}"


def report_error(error: Exception, stream: TextIO) -> int:
    """Say what went wrong and give the exit status. A fault in Crossfoot is raised again."""
    if not isinstance(error, CrossfootError | OSError):
        raise error
    message = explain(error) if isinstance(error, CrossfootError) else str(error)
    stream.write(f"error: {printable(message)}\n")
    return 1 if isinstance(error, ServiceError) else 2
