"""The messages that `extract` reads, and its results as text, JSON and a sheet."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from attrs import frozen

from crossfoot import offers
from crossfoot.core import (
    MAX_EXCERPT_CHARACTERS,
    Cause,
    InputError,
    Profile,
    ReviewedExcerpt,
    ServiceError,
    Usage,
    digest,
    printable,
    unstructure,
)
from crossfoot.offers import ChatMessage, ExtractedItem, Extraction, Field, OfferExtractor
from crossfoot.snapshots import DraftedExcerpt, draft_sheet, read_reviews

from .offers_suite.job import OffersJob

_MOST_FAILED_CALLS_IN_A_ROW = 3
_LONGEST_TITLE = 80


@frozen(kw_only=True)
class MessageResult:
    file: Path
    message: ChatMessage
    extraction: Extraction

    @property
    def failures(self) -> tuple[Cause, ...]:
        return self.extraction.failures


def fields_and_teaching(
    profile: Profile, fields: str | None, dataset: Path | None
) -> tuple[Sequence[Field] | None, list[ReviewedExcerpt] | None]:
    """What the flags put in place of the profile's own, chosen as `offers` chooses them."""
    declared = OffersJob(fields=fields).declared_fields()
    if dataset is None:
        return declared, None
    reviews = read_reviews(dataset)
    teaching = offers.independent_teaching(reviews.teaching, reviews.every_holdout)
    if not teaching:
        raise InputError(f"{dataset}: no teaching row is independent of the holdouts")
    if not declared and "fields" in profile.options:
        declared = OfferExtractor(profile, None, teaching=()).fields
    used = declared or offers.infer_fields(reviews.teaching, typed=reviews.typed)
    return used, offers.conform_labels(teaching, used, declared=bool(declared))


def messages_in(files: Sequence[Path]) -> list[tuple[Path, ChatMessage]]:
    """All are read first, so that a bad file costs no request."""
    messages = []
    for file in files:
        found = offers.read_messages(file)
        if not found:
            raise InputError(f"{file}: it holds no message")
        if any(len(message.text) > MAX_EXCERPT_CHARACTERS for message in found):
            raise InputError(
                f"{file}: a message may have at most {MAX_EXCERPT_CHARACTERS:,} characters"
            )
        messages += [(file, message) for message in found]
    return messages


def extract_all(
    messages: Sequence[tuple[Path, ChatMessage]],
    extractor: OfferExtractor,
    advance: Callable[[], None],
) -> tuple[list[MessageResult], bool]:
    """The results so far, and whether Ctrl-C ended them. A dead server ends them too."""
    results: list[MessageResult] = []
    known: dict[str, Extraction] = {}  # Suppliers post the same list many times.
    failed_calls = 0
    try:
        for file, message in messages:
            try:
                found = known[message.text] = known.get(message.text) or extractor(message.text)
                failed_calls = 0
            except ServiceError as error:
                unread = extractor.priced_lines(message.text)
                found = Extraction(items=(), usage=Usage(), unread=unread, failures=(error.cause,))
                failed_calls = failed_calls + 1 if error.cause.is_no_answer else 0
            results.append(MessageResult(file=file, message=message, extraction=found))
            advance()
            if failed_calls == _MOST_FAILED_CALLS_IN_A_ROW:
                break
    except KeyboardInterrupt:
        return results, True
    return results, False


def as_data(result: MessageResult) -> dict[str, object]:
    found = unstructure(result.extraction)
    shown = {key: found[key] for key in ("items", "unread", "failures", "examples")}
    return {"file": str(result.file), **unstructure(result.message), **shown}


def as_text(result: MessageResult) -> str:
    message, found = result.message, result.extraction
    source = " ".join(filter(None, (message.day, message.time, message.sender))) or result.file
    start = message.text.partition("\n")[0]
    lines = [f"{source}: {start[:_LONGEST_TITLE]}{'…' * (message.text != start[:_LONGEST_TITLE])}"]
    for item in found.items:
        values = ", ".join(f"{name} {value}" for name, value in item.values.items())
        lines += [f"  {values}"] * bool(values) + [f"    {doubt}" for doubt in _doubts(item)]
    lines += [f"  unread: {line}" for line in found.unread]
    lines += [f"  failed: {cause}" for cause in dict.fromkeys(found.failures)]
    return "\n".join(map(printable, lines + ["  no offer"] * (len(lines) == 1)))


def as_sheet(results: Sequence[MessageResult], fields: Sequence[Field]) -> str:
    """One excerpt for each text, however often it was posted."""
    drafts: dict[str, DraftedExcerpt] = {}
    for result in results:
        message, found = result.message, result.extraction
        lines = [(item.values, "; ".join(_doubts(item))) for item in found.items]
        lines += [({}, f"unread: {line}") for line in found.unread]
        lines += [({}, f"failed: {cause}") for cause in dict.fromkeys(found.failures)]
        draft = DraftedExcerpt(
            # With a letter, so that no spreadsheet takes it for a number.
            id=f"m{digest(message.text)[:10]}",
            conversation=f"{message.sender} {message.day}".strip() or str(result.file),
            text=message.text,
            suggestions=lines,
        )
        drafts.setdefault(draft.id, draft)
    return draft_sheet(drafts.values(), [field.name for field in fields])


def last_line(results: Sequence[MessageResult], messages: int) -> str:
    found = [result.extraction for result in results]
    counts = {
        "Messages": len(results) if len(results) == messages else f"{len(results)} of {messages}",
        "offers": sum(len(one.offers) for one in found),
        "values withheld": sum(len(one.withheld) for one in found),
        "lines unread": sum(len(one.unread) for one in found),
        "failed": sum(bool(one.failures) for one in found),
    }
    return ", ".join(f"{name}: {count}" for name, count in counts.items()) + "."


def _doubts(item: ExtractedItem) -> Iterator[str]:
    if flagged := [name for name in item.unsupported if name not in item.withheld]:
        yield f"check: {', '.join(flagged)}"
    if item.withheld:
        yield f"withheld: {', '.join(f'{name} {v}' for name, v in item.withheld.items())}"
