"""What a receipt line was taken to be, and how."""

from enum import StrEnum

from attrs import field, frozen

from crossfoot.core import Failure, Query, Usage


class Stage(StrEnum):
    KNOWN = "known"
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


class LineStatus(StrEnum):
    """How much a line says about what was bought."""

    PRODUCT = "product"
    FAMILY = "family"
    """The kind of product, and not its flavour or size. It needs no person, and claims no URL."""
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

    @property
    def explanation(self) -> str:
        """The reason in plain words. It is fixed text, so it is safe in any report."""
        return _EXPLANATIONS[self]


_EXPLANATIONS = {
    ReviewReason.NO_CANDIDATE: "No product that was found fits the line.",
    ReviewReason.UNKNOWN_RETAILER: "The shop's website is not known; add the shop to --rules.",
    ReviewReason.ABSTAINED: "The model chose none of the products.",
    ReviewReason.DISAGREEMENT: "The model chose a different product from the best match.",
    ReviewReason.WEAK_EVIDENCE: "The best match fits the line too loosely to be sure of it.",
    ReviewReason.AMBIGUOUS: "The line does not say which of several products it is.",
    ReviewReason.MISSING_CITATION: "No OCR reading of the line was cited for the product.",
    ReviewReason.ARITHMETIC_FAILED: "The amounts on the line or the receipt do not add up.",
    ReviewReason.ARITHMETIC_MISSING: "The receipt has too few amounts to check its total.",
    ReviewReason.SOURCE_UNVERIFIED: "The receipt's file was not checked against its stored hash.",
    ReviewReason.OCR_ARTIFACT_ERROR: "OCR reported an error for this receipt.",
    ReviewReason.EVIDENCE_TRUNCATED: "The evidence does not fit the model's context.",
    ReviewReason.INCOMPLETE_CALLS: "A model call or a search failed.",
}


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
    title: str | None = None
    citations: tuple[str, ...] = ()


@frozen(kw_only=True)
class Identification:
    """What a receipt line stands for: one product, a family of products, or a matter for review."""

    decision: Decision
    """Whether one product is recommended. For a family none is, so read `status`."""
    reasons: tuple[ReviewReason, ...] = ()
    """Why no one product is recommended. A family has `ambiguous` or `weak_evidence` alone."""
    product: Candidate | None = None
    """Set only when the decision is `recommended`."""
    status: LineStatus = field()
    name: str | None = field()
    """The product's title, or the words that the family shares. None for a review."""
    members: tuple[Candidate, ...] = ()
    """The products of a family that were found, best first."""
    category: str | None = None
    subcategory: str | None = None
    """A finer category, such as Dairy beneath Groceries."""
    suggestion: Candidate | None = None
    """The model's pick, whatever the status."""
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

    @status.default
    def _status_of_product(self) -> LineStatus:
        return LineStatus.PRODUCT if self.product else LineStatus.REVIEW

    @name.default
    def _name_of_product(self) -> str | None:
        return self.product.title if self.product else None
