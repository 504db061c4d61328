"""One message in, checked items out. A long one is asked about in parts."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from attrs import define, field

from crossfoot.core import (
    MAX_EXCERPT_CHARACTERS,
    MAX_ITEMS,
    Cause,
    InputError,
    Model,
    ServiceError,
    Usage,
    parse_json,
)

from ._checking import check_answers
from ._completing import Completion
from ._conventions import Conventions, declared_conventions
from ._draft import Draft
from ._examples import Example
from ._fields import Field, field_key
from ._parts import SHORT_ROWS, Part, halves, part_of, rows_in_a_part, split_message
from ._prompt import Prompt, build_prompt
from ._records import Extraction, Span
from ._rows import Layout, OfferRow, read_layout

_FEWEST_LINES_OF_A_PLAIN_LIST = 12
_FEWEST_ROWS_TO_ASK_AGAIN = 6
_OUTAGES = (Cause.SERVER_ERROR, Cause.SERVER_UNREACHABLE, Cause.TIMEOUT, Cause.REPLY_TOO_LARGE)
_MOST_OUTAGES = 2
_MOST_FAILURES_BEFORE_AN_ANSWER = 3


def extract_offers(
    excerpt: str, *, model: Model, fields: Sequence[Field], examples: Sequence[Example] = ()
) -> Extraction:
    """Extract an excerpt's items. An unsupported value is kept, and flagged.

    Raises `ServiceError` when the call fails or its answer is no list of items, and `InputError`
    for bad arguments or too long an excerpt. `OfferExtractor` also learns from approved rows.
    """
    if not isinstance(examples, list | tuple) or not all(isinstance(e, Example) for e in examples):
        raise InputError("The examples must be those that ExampleBank.choose gives.")
    check_model(model)
    prompt = build_prompt(fields)
    return MessageReading(
        model=model,
        prompt=prompt,
        conventions=declared_conventions(fields),
        choose=lambda text: examples,
        part_size=rows_in_a_part(fields, model.limits.output_tokens),
    ).read(excerpt)


def check_model(model: object) -> None:
    if not hasattr(model, "chat"):
        raise InputError("The model must be one that a ModelServer has opened, not its name.")


def layout_of(message: str, conventions: Conventions, *, every_line: bool = False) -> Layout:
    if not isinstance(message, str):
        raise InputError(f"A message must be text, not {type(message).__name__}.")
    if len(message) > MAX_EXCERPT_CHARACTERS:
        raise InputError(f"A message may have at most {MAX_EXCERPT_CHARACTERS:,} characters.")
    return read_layout(message, list(conventions.fields.values()), every_line=every_line)


@define(kw_only=True)
class MessageReading:
    """The requests for one message, and what they have given so far."""

    model: Model
    prompt: Prompt
    conventions: Conventions
    choose: Callable[[str], Sequence[Example]]
    part_size: int | None
    """The most rows in a request. With None, any message is one request."""
    completion: Completion | None = None
    withhold: bool = False

    _usage: Usage = field(init=False, default=Usage())
    _requests: int = field(init=False, default=0)
    _sent: list[str] = field(init=False, factory=list)
    _drafts: list[Draft] = field(init=False, factory=list)
    _failures: list[tuple[Part, ServiceError]] = field(init=False, factory=list)
    _answered: bool = field(init=False, default=False)

    def read(self, message: str) -> Extraction:
        layout = layout_of(message, self.conventions)
        parts = split_message(layout, self.part_size)
        if len(parts) == 1:
            try:
                self._drafts = self._ask(layout, whole := parts.pop())
            except ServiceError as error:
                layout, parts = self._smaller(layout, error)
            else:
                if self.part_size and len(layout.rows) >= _FEWEST_ROWS_TO_ASK_AGAIN:
                    self._ask_for_missed_rows(layout, whole, self._drafts, is_first=True)
        for part in parts:
            self._read_part(layout, part, is_first=True)
        # A failed call comes first, since it says nothing of how good the model is.
        self._failures.sort(key=lambda failure: not failure[1].cause.is_no_answer)
        if not self._answered:
            raise self._failures[0][1]
        drafts = list(_in_order(self._drafts)) if self._requests > 1 else self._drafts
        if len(layout.rows) > SHORT_ROWS:
            drafts = list(_without_repeats(drafts))
        if self.completion:
            self.completion.apply(drafts, is_list=len(layout.rows) > 1)
        items = [draft.finished(self.conventions, withhold=self.withhold) for draft in drafts]
        return Extraction(
            items=tuple(items),
            usage=self._usage,
            unread=unread_lines(layout, self._taken(drafts), [part for part, _ in self._failures]),
            examples=tuple(dict.fromkeys(self._sent)),
            failures=tuple(error.cause for _, error in self._failures),
        )

    def _taken(self, drafts: Sequence[Draft]) -> Iterator[Span]:
        """Where the items' values are printed. A derived price stands for its row's."""
        derived = {one.name for one in self.conventions.prices} & self.conventions.derived
        for draft in drafts:
            yield from draft.spans.values()
            if not derived.isdisjoint(draft.values):
                yield from draft.place.prices

    def _smaller(self, layout: Layout, error: ServiceError) -> tuple[Layout, list[Part]]:
        """Parts for a message that did not fit in one request, unless it is a short one."""
        if self.part_size is None or not error.cause.is_too_long:
            raise error
        if len(layout.rows) <= SHORT_ROWS and len(layout.lines) >= _FEWEST_LINES_OF_A_PLAIN_LIST:
            layout = layout_of(layout.message, self.conventions, every_line=True)
        if len(layout.rows) <= SHORT_ROWS:
            raise error
        return layout, split_message(layout, min(self.part_size, (len(layout.rows) + 1) // 2))

    def _read_part(self, layout: Layout, part: Part, *, is_first: bool) -> None:
        outages = [error for _, error in self._failures if error.cause in _OUTAGES]
        if len(outages) >= _MOST_OUTAGES:
            self._failures.append((part, outages[-1]))
            return
        try:
            drafts = self._ask(layout, part)
        except ServiceError as error:
            if error.cause.is_no_answer and not (self._answered and error.cause in _OUTAGES):
                raise
            if error.cause.is_too_long and len(part.rows) > 1:
                for half in halves(layout, part.rows):
                    self._read_part(layout, half, is_first=is_first)
                return
            self._failures.append((part, error))
            if not self._answered and len(self._failures) >= _MOST_FAILURES_BEFORE_AN_ANSWER:
                raise
            return
        # Asked again, a model may repeat what it has said; only the missed rows are wanted.
        drafts = drafts if is_first else list(filter(_has_its_rows_price, drafts))
        self._drafts += drafts
        self._ask_for_missed_rows(layout, part, drafts, is_first=is_first)

    def _ask_for_missed_rows(
        self, layout: Layout, part: Part, drafts: Sequence[Draft], *, is_first: bool
    ) -> None:
        """For as long as that gains a row. A first answer with none is asked for in halves."""
        taken = {row for draft in drafts for row in draft.place.rows}
        missed = [row for row in part.rows if row.line.prices and row not in taken]
        if missed and taken:
            self._read_part(layout, part_of(layout, missed), is_first=False)
        elif missed and is_first and len(part.rows) > 1:
            for half in halves(layout, missed):
                self._read_part(layout, half, is_first=False)

    def _ask(self, layout: Layout, part: Part) -> list[Draft]:
        self._requests += 1
        examples = self.choose(part.text)
        self._sent += [example.id for example in examples]
        try:
            reply = self.model.chat(self.prompt.request(part.text, examples))
        except ServiceError as error:
            self._usage += Usage(calls=1, seconds=error.seconds)
            raise
        self._usage += reply.usage
        if reply.cut_off:
            raise ServiceError("The model's answer was cut off.", Cause.OUTPUT_CUT_OFF)
        answers = _answers(reply.text, list(self.conventions.fields))
        self._answered = True
        return check_answers(answers, layout, part.rows, self.conventions)


def _answers(text: str, names: Sequence[str]) -> list[dict[str, object]]:
    """Each item's values under their fields' names. Any other key is passed over."""
    try:
        answer = parse_json(text, "")
    except InputError:
        raise _invalid("it is not JSON") from None
    items = answer.get("items") if isinstance(answer, dict) and len(answer) == 1 else None
    if not isinstance(items, list) or len(items) > MAX_ITEMS:
        raise _invalid(f"it must be just a list of at most {MAX_ITEMS} items")
    if not all(isinstance(item, dict) for item in items):
        raise _invalid("an item must be an object")
    by_key = {field_key(name): name for name in names}
    known = [
        {by_key[k]: item[key] for key in item if (k := field_key(key)) in by_key} for item in items
    ]
    if any(items) and not any(known):
        raise _invalid("it uses none of the fields")
    return known


def _invalid(reason: str) -> ServiceError:
    return ServiceError(f"The model's answer is invalid: {reason}.", Cause.INVALID_OUTPUT)


def _has_its_rows_price(draft: Draft) -> bool:
    return any(
        price.overlaps(span) for price in draft.place.prices for span in draft.spans.values()
    )


def _without_repeats(drafts: Sequence[Draft]) -> Iterator[Draft]:
    """A model that loses its place in a list gives a row again, with nothing new from it."""
    given: dict[OfferRow, list[Draft]] = defaultdict(list)
    for draft in drafts:
        earlier = given[draft.place.rows[0]] if draft.place.rows else []
        printed = {(name, draft.values[name]) for name in draft.spans}
        if not any(printed <= other.values.items() for other in earlier):
            earlier.append(draft)
            yield draft


def _in_order(drafts: Sequence[Draft]) -> Iterator[Draft]:
    """By their rows. An item with no row stays after the one that it followed."""
    starts, start = [], 0
    for draft in drafts:
        start = draft.place.rows[0].line.wording.span.start if draft.place.rows else start
        starts.append(start)
    return (drafts[number] for number in sorted(range(len(drafts)), key=starts.__getitem__))


def unread_lines(
    layout: Layout, spans: Iterable[Span] = (), failed: Sequence[Part] = ()
) -> tuple[str, ...]:
    """The lines with a price outside `spans`, or with a row of a part that failed."""
    taken = {at for span in spans for at in range(span.start, span.end)}
    lost = {row for part in failed for row in part.rows}
    missed = [
        row.line.wording.span
        for row in layout.rows
        if row in lost or any(taken.isdisjoint(range(p.start, p.end)) for p in row.line.prices)
    ]
    lines = {layout.message.rfind("\n", 0, span.start) + 1 for span in missed}
    text = layout.message + "\n"
    return tuple(text[start : text.index("\n", start)].strip() for start in sorted(lines))
