"""The errors that Crossfoot raises, and the codes that reports count them by."""

from enum import StrEnum
from importlib.util import find_spec

from attrs import field, frozen


class Cause(StrEnum):
    BAD_INPUT = "bad_input"
    MISSING_EXTRA = "missing_extra"
    UNWRITABLE = "unwritable"
    DESTINATION_REFUSED = "destination_refused"
    CLOUD_MODEL = "cloud_model"
    SERVER_UNREACHABLE = "server_unreachable"
    SERVER_ERROR = "server_error"
    WRONG_BACKEND = "wrong_backend"
    MODEL_KEY_REFUSED = "model_key_refused"
    TIMEOUT = "timeout"
    REPLY_TOO_LARGE = "reply_too_large"
    MODEL_NOT_INSTALLED = "model_not_installed"
    MODEL_CHANGED = "model_changed"
    NO_VISION = "no_vision"
    NO_THINKING = "no_thinking"
    CONTEXT_OVERFLOW = "context_overflow"
    OUTPUT_CUT_OFF = "output_cut_off"
    INVALID_OUTPUT = "invalid_output"
    NOT_RECORDED = "not_recorded"
    SEARCH_FAILED = "search_failed"
    SEARCH_KEY_REFUSED = "search_key_refused"
    SEARCH_WRONG_PLAN = "search_wrong_plan"
    SEARCH_LIMITER_ON = "search_limiter_on"
    SEARCH_RATE_LIMITED = "search_rate_limited"
    SEARCH_QUOTA_SPENT = "search_quota_spent"
    DATABASE_UNREACHABLE = "database_unreachable"
    DATABASE_LOGIN_REFUSED = "database_login_refused"
    DATABASE_CLIENT_REFUSED = "database_client_refused"
    DATABASE_MISSING = "database_missing"
    DATABASE_NOT_GRANTED = "database_not_granted"
    DATABASE_BUSY = "database_busy"
    QUERY_FAILED = "query_failed"
    QUERY_TOO_SLOW = "query_too_slow"
    DATA_CHANGED = "data_changed"
    SOURCE_MISSING = "source_missing"
    SOURCE_OUTSIDE_ROOT = "source_outside_root"
    SOURCE_CHANGED = "source_changed"
    SOURCE_UNREADABLE = "source_unreadable"
    SOURCE_UNSUPPORTED = "source_unsupported"
    SOURCE_TOO_LARGE = "source_too_large"
    TOO_MANY_PAGES = "too_many_pages"
    ARM_FAILED = "arm_failed"

    @property
    def remedy(self) -> str:
        """What an operator should do. It is fixed text, so it is safe in any report."""
        return _REMEDIES[self]

    @property
    def is_no_answer(self) -> bool:
        """Whether a service, setting or file failed, which says nothing of how good an arm is."""
        return self not in _BAD_ANSWERS

    @property
    def is_too_long(self) -> bool:
        """Whether the request or its answer ran into a limit on tokens."""
        return self in (Cause.OUTPUT_CUT_OFF, Cause.CONTEXT_OVERFLOW)


_OCR_MACHINES = ", which exists for Python up to 3.14 (3.13 on an Intel Mac)"
_BAD_ANSWERS = (
    Cause.INVALID_OUTPUT,
    Cause.OUTPUT_CUT_OFF,
    Cause.CONTEXT_OVERFLOW,
    Cause.ARM_FAILED,
)

_REMEDIES = {
    Cause.BAD_INPUT: "Correct the setting or file.",
    Cause.MISSING_EXTRA: "Install the missing extra.",
    Cause.UNWRITABLE: "Free some space, or name a folder that you can write to.",
    Cause.DESTINATION_REFUSED: "Point OLLAMA_HOST straight at a loopback or private address.",
    Cause.CLOUD_MODEL: "Name a model whose weights are on your own server.",
    Cause.SERVER_UNREACHABLE: "Start the model server, or correct OLLAMA_HOST.",
    Cause.SERVER_ERROR: "Read the model server's log.",
    Cause.WRONG_BACKEND: (
        "For Ollama, use --backend ollama and an OLLAMA_HOST without /v1. "
        "For vLLM or llama-server, use --backend openai."
    ),
    Cause.MODEL_KEY_REFUSED: "Set MODEL_API_KEY to a key that the model server accepts.",
    Cause.TIMEOUT: "Check that the server responds, or raise --timeout.",
    Cause.REPLY_TOO_LARGE: "Check that the address is the service that you meant.",
    Cause.MODEL_NOT_INSTALLED: "Install the model (ollama pull NAME), or correct its name.",
    Cause.MODEL_CHANGED: "Put the model back, or evaluate the one that is there now.",
    Cause.NO_VISION: "Name a vision model, or pass --text-only.",
    Cause.NO_THINKING: "Take think = true out of the profile, or name a model that can think.",
    Cause.CONTEXT_OVERFLOW: "Raise --context-size, if the model and its server allow a larger one.",
    Cause.OUTPUT_CUT_OFF: "Raise --output-limit, unless the model is repeating itself.",
    Cause.INVALID_OUTPUT: "The model does not keep to the answer format; try another.",
    Cause.NOT_RECORDED: (
        "Finish the run with --resume if it was interrupted. Otherwise the prompt, data or "
        "settings differ from the recording; record again."
    ),
    Cause.SEARCH_FAILED: "Check the search provider.",
    Cause.SEARCH_KEY_REFUSED: "Correct BRAVE_SEARCH_API_KEY.",
    Cause.SEARCH_WRONG_PLAN: "Set BRAVE_SEARCH_API_KEY to a key whose plan includes web search.",
    Cause.SEARCH_LIMITER_ON: (
        "Set limiter: false in SearXNG's settings.yml, "
        "or add this machine to pass_ip in its limiter.toml."
    ),
    Cause.SEARCH_RATE_LIMITED: "Wait for the search provider's limit to reset.",
    Cause.SEARCH_QUOTA_SPENT: "Raise the search plan's cap, or use --catalog.",
    Cause.DATABASE_UNREACHABLE: "Start the database, or correct DATABASE_URL.",
    Cause.DATABASE_LOGIN_REFUSED: "Correct the user and password in the database URL.",
    Cause.DATABASE_CLIENT_REFUSED: (
        "Allow this machine, user and database in pg_hba.conf, or set sslmode as it asks."
    ),
    Cause.DATABASE_MISSING: "Correct the name of the database at the end of its URL.",
    Cause.DATABASE_NOT_GRANTED: (
        "Grant the user CONNECT on the database, USAGE on the schema and SELECT on the tables."
    ),
    Cause.DATABASE_BUSY: "Run again when the database has a free connection.",
    Cause.QUERY_TOO_SLOW: (
        "Add an index, narrow the query with --queries, "
        "or end the transaction that locks its tables."
    ),
    Cause.QUERY_FAILED: "Check the tables and their grants, or pass your own with --queries.",
    Cause.DATA_CHANGED: "Run again while nobody edits the data or its reviewers.",
    Cause.SOURCE_MISSING: "Put the file under RECEIPT_ROOT, or correct that setting.",
    Cause.SOURCE_OUTSIDE_ROOT: "Move the file itself under RECEIPT_ROOT.",
    Cause.SOURCE_CHANGED: "Restore the file that was read by OCR, or ingest it again.",
    Cause.SOURCE_UNREADABLE: "Save the document again, without a password.",
    Cause.SOURCE_UNSUPPORTED: "Convert the document to PDF, JPEG, PNG or plain text.",
    Cause.SOURCE_TOO_LARGE: "Save the document at a smaller size.",
    Cause.TOO_MANY_PAGES: "Split the document.",
    Cause.ARM_FAILED: "Fix the function that was given as an arm.",
}


@frozen(kw_only=True)
class Failure:
    """An error kept as a value. `detail` may quote private text; `cause` never does."""

    cause: Cause
    detail: str = ""
    seconds: float = field(default=0.0, eq=False)
    """The wall time of the call that failed, if it was a model's."""


class CrossfootError(Exception):
    """The base of every error that Crossfoot raises on purpose."""

    def __init__(self, message: str, cause: Cause = Cause.BAD_INPUT, seconds: float = 0.0) -> None:
        super().__init__(message)
        self.cause = cause
        self.seconds = seconds

    @property
    def failure(self) -> Failure:
        return Failure(cause=self.cause, detail=str(self), seconds=self.seconds)


class InputError(CrossfootError):
    """A setting, argument or file is wrong, so trying again cannot help."""


class ServiceError(CrossfootError):
    """A model server, search provider or database failed, or changed during the work."""


class DocumentError(CrossfootError):
    """One document cannot be read."""


def require_extra(module: str, *, package: str, extra: str) -> None:
    """Say how to install `crossfoot-<package>[<extra>]` unless `module` can be imported."""
    if find_spec(module) is None:
        from importlib.metadata import version

        # With the installed version, the installer keeps our package and fetches only the extra.
        name = f"crossfoot-{package}"
        where = _OCR_MACHINES if extra == "ocr" else ""
        raise InputError(
            f"This needs the '{extra}' extra{where}. To add it, run: "
            f"uv pip install '{name}[{extra}]=={version(name)}'",
            Cause.MISSING_EXTRA,
        )
