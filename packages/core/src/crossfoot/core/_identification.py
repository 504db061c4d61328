"""How a receipt line was identified: `collaboration` writes these, and reports keep them."""

from enum import StrEnum

from attrs import frozen

from ._errors import Failure
from ._models import Usage
from ._search import Query


class Stage(StrEnum):
    READING = "reading"
    SUFFIX = "suffix"
    FULL_WORDS = "full_words"
    DESCRIPTOR_EXPANSION = "descriptor_expansion"
    BRAND_EXPANSION = "brand_expansion"
    FULL_WORD_RETRY = "full_word_retry"
    CITATION_REVIEW = "citation_review"
    PAIRED_QUERIES = "paired_queries"


class Decision(StrEnum):
    RECOMMENDED = "recommended"
    REVIEW = "review"


class ReviewReason(StrEnum):
    NO_CANDIDATE = "no_candidate"
    UNKNOWN_RETAILER = "unknown_retailer"
    ABSTAINED = "abstained"
    DISAGREEMENT = "disagreement"
    WEAK_EVIDENCE = "weak_evidence"
    AMBIGUOUS = "ambiguous"
    MISSING_CITATION = "missing_citation"
    ARITHMETIC_FAILED = "arithmetic_failed"
    ARITHMETIC_MISSING = "arithmetic_missing"
    SOURCE_UNVERIFIED = "source_unverified"
    OCR_ARTIFACT_ERROR = "ocr_artifact_error"
    EVIDENCE_TRUNCATED = "evidence_truncated"
    INCOMPLETE_CALLS = "incomplete_calls"


@frozen(kw_only=True)
class TokenSupport:
    token: str
    words: tuple[str, ...]
    """The title's words that explain the printed token; none when it is unexplained."""
    kind: str


@frozen(kw_only=True)
class Candidate:
    title: str
    url: str
    confidence: float
    """A lexical heuristic from 0 to 1, not a probability."""
    verified: bool
    support: tuple[TokenSupport, ...] = ()
    source_ids: tuple[str, ...] = ()
    """The OCR readings that support it."""


@frozen(kw_only=True)
class SearchAttempt:
    stage: Stage
    query: Query
    hits: int = 0
    failure: Failure | None = None


@frozen(kw_only=True)
class ModelAttempt:
    stage: Stage
    model: str
    answer: str = ""
    usage: Usage = Usage(calls=1)
    failure: Failure | None = None
    """Why this attempt could not be used. A retry may still have succeeded."""


@frozen(kw_only=True)
class CitationReview:
    model: str
    url: str | None
    """The chosen candidate, or None when the model abstained."""
    citations: tuple[str, ...] = ()


@frozen(kw_only=True)
class Identification:
    decision: Decision
    reasons: tuple[ReviewReason, ...] = ()
    product: Candidate | None = None
    """Set only when the decision is `recommended`."""
    category: str | None = None
    readings: tuple[str, ...] = ()
    candidates: tuple[Candidate, ...] = ()
    """The best ones, best first."""
    ambiguous: tuple[Candidate, ...] = ()
    """Sizes or flavours that fit the line equally."""
    searches: tuple[SearchAttempt, ...] = ()
    attempts: tuple[ModelAttempt, ...] = ()
    reviews: tuple[CitationReview, ...] = ()
    omitted_sources: int = 0
    omitted_candidates: int = 0
    failures: tuple[Failure, ...] = ()
    """The model and search failures that no retry mended. Any of them makes it incomplete."""
