"""The offers suite. A failed answer stays in the metrics, and a failed check voids every score."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property

from attrs import evolve

from crossfoot import offers
from crossfoot.core import (
    Failure,
    InputError,
    Label,
    Profile,
    ReviewedExcerpt,
    digest,
    fold_text,
    structure,
)
from crossfoot.offers import Example, Extraction, Field, OfferExtractor, OfferOptions
from crossfoot.reports import Report, Run
from crossfoot.runner import (
    PLAN_FILE,
    THE_CODE,
    ArmModel,
    Case,
    Gist,
    Policy,
    Production,
    Results,
    Session,
    Suite,
    code_digest,
)
from crossfoot.scoring import CaseScore, Lineup, score_case
from crossfoot.snapshots import Reviews
from crossfoot.transport import Recordings

from .job import OffersJob
from .tables import DatasetFacts, OffersStatus, report_on

DEFAULT_LIMIT = 5
ASSISTED = "assisted"

Items = tuple[Label, ...]
OffersCase = Case[str, Items]


class OffersSuite(Suite[str, Items, Extraction, CaseScore]):
    def __init__(self, session: Session, job: OffersJob, reviews: Reviews) -> None:
        self._session, self._job, self._reviews = session, job, reviews
        design = session.design
        self._is_one_model = not (design.baseline or design.candidates)
        self.policy = Policy(
            alternates=self._is_one_model,
            strict=True,
            keeps_text=False,
            stored=CaseScore,
            group_noun="conversation",
        )
        recording = session.recording if session.replay_of else None
        self._recordings = Recordings(recording) if recording else None
        # Such a recording holds one request for each message, and may have taught from forwards.
        self._is_whole_messages = bool(self._recordings and self._recordings.lacks_profiles)
        self.holdouts = self._selected()
        self._teaching = self._independent(reviews.teaching)
        self.extractors: dict[str, OfferExtractor] = {}
        self._examples: dict[tuple[str, str], tuple[Example, ...]] = {}

    def arms(self) -> tuple[Lineup, Mapping[str, Profile]]:
        design, job = self._session.design, self._job
        options = {
            "examples": job.examples,
            "example_size": job.example_size,
            "split": False if self._is_whole_messages else None,
        }
        if not self._is_one_model:
            if job.model:
                raise InputError("Give --model, or --baseline and --candidate, but not both.")
            lineup, profiles = design.arms(None, **options)
        else:
            assisted = design.profile(job.model, **options)
            if job.model is None and self._recordings:
                assisted = evolve(self._recordings.last_profile(), options=assisted.options)
            kept = {key: v for key, v in assisted.options.items() if key != "fixed_examples"}
            bare = evolve(assisted, options=kept | {"examples": 0})
            lineup = Lineup(baseline="baseline", candidates=(ASSISTED,))
            profiles = {"baseline": bare, ASSISTED: assisted}
        if not all(profile.model for profile in profiles.values()):
            raise InputError("Name the model, with --model or in each profile.")
        return lineup, profiles

    def emptiness(self) -> OffersStatus | None:
        """Why there is nothing to measure, if that is so."""
        if not (self.holdouts and self._conformed):
            return OffersStatus.NO_HOLDOUTS
        if self._is_one_model and not self._session.earlier:
            profile = self.arms()[1][ASSISTED]
            if not (self._teaching or "teaching" in profile.options):
                return OffersStatus.NO_EXAMPLES
            extractor = self.extractors[ASSISTED] = self._extractor(profile, None)
            if not any(extractor.examples_for(row.text) for row in self.holdouts):
                return OffersStatus.NO_EXAMPLES
        return None

    def cases(self) -> list[OffersCase]:
        unlabelled = {row.id for row in self._reviews.unlabelled_holdouts}
        return [
            Case(
                id=row.id,
                input=row.text,
                label=None if row.id in unlabelled else row.items,
                group=row.conversation.strip().casefold() or None,
                key=digest(row.text.encode(errors="replace")),
                fingerprint=digest([row.text, row.items]),
                wording=" ".join(re.findall(r"\w+", fold_text(row.text))) or row.text,
            )
            for row in self._conformed
        ]

    def order(self, cases: Sequence[OffersCase]) -> Sequence[OffersCase]:
        """Cases in twos that begin with the same example, which the server then reads only once."""
        if not (self._is_one_model and self.extractors):
            return cases
        shown = {case.id: self.examples_for(ASSISTED, case.input) for case in cases}
        alike: dict[tuple[Example, ...], list[OffersCase]] = defaultdict(list)
        for case in sorted(cases, key=lambda case: [example.id for example in shown[case.id]]):
            alike[shown[case.id][:1]].append(case)
        unpaired = [group.pop() for group in alike.values() if len(group) % 2]
        return [case for group in alike.values() for case in group] + unpaired

    def examples_for(self, arm: str, message: str) -> tuple[Example, ...]:
        if (arm, message) not in self._examples and arm in self.extractors:
            self._examples[arm, message] = self.extractors[arm].examples_for(message)
        return self._examples.get((arm, message), ())

    def build(
        self, arm: str, profile: Profile, model: ArmModel | None
    ) -> Production[str, Extraction]:
        self.extractors[arm] = extractor = self._extractor(profile, model)
        prompt = extractor.prompt_digest
        if "teaching" in profile.options:
            prompt = digest([prompt, extractor.examples])
        return Production(run=extractor, prompt_digest=prompt, save=extractor.save)

    def gist(self, output: Extraction) -> Gist:
        items = (
            sorted((name, repr(fold_text(v) if isinstance(v, str) else v)) for name, v in i.items())
            for i in output.offers
        )
        failure = Failure(cause=output.failures[0]) if output.failures else None
        return Gist(answer=sorted(items), failure=failure)

    def score(self, case: OffersCase, output: Extraction | None) -> CaseScore:
        if output is None:
            return score_case(case.label or (), None)
        score = score_case(
            case.label or (),
            output.offers,
            unsupported=output.unsupported,
            withheld=output.withheld,
        )
        return evolve(score, failed=True) if output.failures else score

    def recheck(self, full: bool) -> None:
        self._reviews.recheck(full)

    def provenance(self) -> dict[str, str]:
        return {THE_CODE: code_digest(offers), "the teaching rows": self._teaching_digest}

    def kept_inputs(self) -> tuple[Field, ...]:
        return () if self._declared else self.fields

    def report(self, run: Run, results: Results[str, Items, Extraction, CaseScore]) -> Report:
        assert run.lineup is not None
        tested = run.lineup.tested
        shown = {case.id: self.examples_for(tested, case.input) for case in results.taken}
        versions = {row.id: row.version for row in self.holdouts}
        return report_on(run, results, self.facts(tested), shown, versions, self._session)

    def facts(self, arm: str = ASSISTED) -> DatasetFacts:
        reviews, extractor = self._reviews, self.extractors.get(arm)
        unscored = _label_count(self.holdouts) - _label_count(self._conformed) if extractor else 0
        return DatasetFacts(
            source=reviews.source,
            digest=reviews.fingerprint,
            examples_digest=self._teaching_digest,
            holdouts=len(reviews.holdouts),
            unlabelled_holdouts=len(reviews.unlabelled_holdouts),
            selected=len(self.holdouts),
            teaching_rows=len(reviews.teaching),
            overlapping_rows=len(reviews.teaching) - len(self._teaching),
            examples=extractor.usable_rows if extractor else 0,
            unusable_rows=extractor.unusable_rows if extractor else {},
            unscored_values=unscored,
        )

    @cached_property
    def fields(self) -> tuple[Field, ...]:
        """What is scored, and extracted by each arm whose profile names no fields of its own."""
        if self._declared:
            return self._declared
        if earlier := self._session.earlier:
            # New labels must not change what the arms were asked.
            return structure(earlier.plan.inputs, tuple[Field, ...], PLAN_FILE)
        rows = self._reviews.teaching or self._reviews.holdouts
        return (
            offers.infer_fields(rows, typed=self._reviews.typed) if rows else offers.phone_fields()
        )

    @cached_property
    def _declared(self) -> tuple[Field, ...] | None:
        own = [profile for profile in self.arms()[1].values() if "fields" in profile.options]
        if own and not self._job.fields:
            return OfferExtractor(own[0], None, teaching=()).fields
        return self._job.declared_fields()

    @cached_property
    def _conformed(self) -> list[ReviewedExcerpt]:
        rows = offers.conform_labels(self.holdouts, self.fields, declared=bool(self._declared))
        if _label_count(self.holdouts) and not _label_count(rows):
            raise InputError("The holdouts use none of the fields that --fields declares.")
        return rows

    @cached_property
    def _teaching_digest(self) -> str:
        return digest(sorted((row.id, row.version, row.text, row.items) for row in self._teaching))

    def _selected(self) -> list[ReviewedExcerpt]:
        design, earlier, job = self._session.design, self._session.earlier, self._job
        rows = [*self._reviews.holdouts, *self._reviews.unlabelled_holdouts * design.unlabelled]
        if earlier:
            return [row for row in rows if row.id in earlier.plan.cases][: job.limit]
        takes_all = job.take_all or design.until_decided or design.unlabelled
        return rows[: job.limit or (None if takes_all else DEFAULT_LIMIT)]

    def _independent(self, rows: Sequence[ReviewedExcerpt]) -> list[ReviewedExcerpt]:
        holdouts, forwarded = self._reviews.every_holdout, not self._is_whole_messages
        return offers.independent_teaching(rows, holdouts, forwarded=forwarded)

    def _extractor(self, profile: Profile, model: ArmModel | None) -> OfferExtractor:
        own = profile.read_options(OfferOptions).teaching
        if own:
            # Its file has no conversations, so rows that the dataset rules out are known by id.
            barred = {row.id for row in (*self._reviews.teaching, *self._reviews.every_holdout)}
            barred -= {row.id for row in self._teaching}
            rows = self._independent(offers.read_teaching(profile.path(own)))
            teaching = [row for row in rows if row.id not in barred]
        else:
            teaching = self._conformed_teaching
        fields = None if "fields" in profile.options else self.fields
        return OfferExtractor(profile, model, fields=fields, teaching=teaching)

    @cached_property
    def _conformed_teaching(self) -> list[ReviewedExcerpt]:
        return offers.conform_labels(self._teaching, self.fields, declared=bool(self._declared))


def _label_count(rows: Sequence[ReviewedExcerpt]) -> int:
    return sum(len(item) for row in rows for item in row.items)
