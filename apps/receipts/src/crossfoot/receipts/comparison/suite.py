"""The receipts suite. A failure makes a case incomplete, never a loss."""

import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from attrs import evolve

from crossfoot import collaboration
from crossfoot.collaboration import (
    Identification,
    IdentifierOptions,
    LineStatus,
    ProductIdentifier,
    Workflow,
)
from crossfoot.core import (
    Capture,
    Cause,
    CrossfootError,
    InputError,
    Journal,
    Profile,
    Search,
    ServiceError,
    column_key,
    digest,
    read_bytes,
    structure,
    unstructure,
)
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
    Settings,
    Suite,
    code_digest,
    progress,
)
from crossfoot.scoring import PRODUCT_SCALE, Lineup, ProductGrade, ProductReference
from crossfoot.search import CapturedSearch

from ..providers import open_provider
from ..scans import ScanFolder
from .case_file import LineCase, read_case_file
from .format1 import SEARCH_ALONE
from .inputs import CaseInput, KeptInputs, read_inputs, reference_of, typed_inputs, with_images
from .job import ReceiptsJob
from .tables import report_on

SEARCH_SECONDS = 30.0
_SEARCHES_FILE = "searches.jsonl"

ReceiptsCase = Case[CaseInput, ProductReference]


class ReceiptsSuite(Suite[CaseInput, ProductReference, Identification, ProductGrade]):
    """With `relabels`, a replay takes its cases and labels from the job's case file alone."""

    # In production an invalid answer sends the line to review, which is worth 0.
    policy = Policy(
        scale=PRODUCT_SCALE, failed_score=0, stored=Identification, group_noun="receipt"
    )

    def __init__(
        self, session: Session, job: ReceiptsJob, settings: Settings, *, relabels: bool = False
    ) -> None:
        self._session, self._job = session, job
        earlier = session.earlier
        self._is_replay = bool(earlier and session.replay_of)
        folder = earlier.path if earlier else session.folder
        assert folder is not None
        self.folder = folder
        self._searches: dict[str, CapturedSearch] = {}
        self._search: Search | None = None
        kept = structure(earlier.plan.inputs, KeptInputs, PLAN_FILE) if earlier else None
        if kept and self._is_replay:
            self._kept = self._with_new_labels(kept, replace=relabels)
        else:
            self._kept = self._read(settings, kept)

    def arms(self) -> tuple[Lineup, Mapping[str, Profile]]:
        return self._session.design.arms(SEARCH_ALONE, **self._job.options)

    def cases(self) -> list[ReceiptsCase]:
        if not (self._is_replay or self._is_paired):
            scans, prepared = ScanFolder(Path(self._job.receipt_root)), []
            crops = {options.crop for options in self._options if options.sends_images}
            with progress("Checking receipts", len(self._kept.inputs), sys.stderr) as advance:
                for case in self._kept.inputs:
                    prepared.append(with_images(case, scans, crops, self.folder))
                    advance()
            self._kept = evolve(self._kept, inputs=tuple(prepared))
            failures = [case.failure for case in prepared if case.failure]
            if self._session.earlier and len(failures) == len(prepared):
                raise ServiceError(failures[0].detail, failures[0].cause)
        return [_case(case, self._kept.references[case.id]) for case in self._kept.inputs]

    def build(
        self, arm: str, profile: Profile, model: ArmModel | None
    ) -> Production[CaseInput, Identification]:
        identifier = ProductIdentifier(profile, model)
        options = identifier.options
        if model and options.sends_images and model.identity.vision is False:
            raise InputError(f"{model.name} cannot see images.", Cause.NO_VISION)

        def run(case: CaseInput) -> Identification:
            assert case.evidence is not None
            shown = (case.crops if options.crop else case.images) if options.sends_images else ()
            images = [image.load(self.folder) for image in shown if model]
            search = self._captured(case.id, self._search)
            return identifier(case.evidence, search=search, images=images, as_unseen=True)

        known = identifier.known.to_csv() if identifier.known else None
        prompt = digest([identifier.digest, identifier.rules, known])
        return Production(run=run, prompt_digest=prompt, save=identifier.save)

    def gist(self, output: Identification) -> Gist:
        product, is_review = output.product, output.status is LineStatus.REVIEW
        return Gist(
            answer=[
                output.name,
                product and product.url,
                [member.url for member in output.members],
            ],
            failure=next(iter(output.failures), None),
            reasons=tuple(map(str, output.reasons)) if is_review else (),
        )

    def score(self, case: ReceiptsCase, output: Identification | None) -> ProductGrade:
        assert case.label is not None
        return case.label.grade(output, case.input.evidence.name if case.input.evidence else "")

    def provenance(self) -> dict[str, str]:
        search = self._kept.search_digest
        return {THE_CODE: code_digest(collaboration), "the search provider or catalogue": search}

    def kept_inputs(self) -> KeptInputs:
        return self._kept

    def report(
        self, run: Run, results: Results[CaseInput, ProductReference, Identification, ProductGrade]
    ) -> Report:
        captures = {case: self._captures(case, results) for case in results.attempts}
        return report_on(run, results, self._kept, captures, self._session, self.folder)

    @cached_property
    def _options(self) -> list[IdentifierOptions]:
        lineup, profiles = self.arms()
        return [profiles[arm].read_options(IdentifierOptions) for arm in lineup.contestants]

    @property
    def _is_paired(self) -> bool:
        return all(options.workflow is Workflow.PAIRED for options in self._options)

    @cached_property
    def _journal(self) -> Journal:
        return Journal(self.folder / _SEARCHES_FILE)

    def _captured(self, case: str, live: Search | None) -> CapturedSearch:
        return self._searches.setdefault(case, CapturedSearch(live, self._journal, case))

    def _captures(
        self, case: str, results: Results[CaseInput, ProductReference, Identification, ProductGrade]
    ) -> tuple[Capture, ...]:
        if self._session.earlier is None:
            return self._captured(case, None).captures
        # A stored decision made no search this time, so its responses come from the folder.
        recorded = CapturedSearch(None, self._journal, case)
        for attempts in results.attempts[case].values():
            for search in attempts[0].result.searches if attempts[0].result else ():
                with suppress(CrossfootError):
                    recorded.search(search.query)
        return recorded.captures

    def _read(self, settings: Settings, resumed: KeptInputs | None) -> KeptInputs:
        job = self._job
        case_file = read_case_file(Path(job.cases))
        cases = [case for case in case_file.cases if not case.cannot_tell]
        if resumed:
            cases = [case for case in cases if case.id in resumed.references]
        if not cases:
            raise InputError(f"{job.cases}: there is no case to run")
        catalog = Path(job.catalog) if job.catalog else None
        self._search, provider = open_provider(catalog, settings, SEARCH_SECONDS, job.search)
        inputs = (
            typed_inputs(cases)
            if self._is_paired
            else read_inputs(job, cases, settings.database_url)
        )
        kind = type(self._search).__name__
        return KeptInputs(
            inputs=tuple(inputs),
            references={case.id: reference_of(case) for case in cases},
            reference_note=case_file.reference_note,
            search=provider,
            lines={case.id: _lines_named(case) for case in cases},
            search_digest=digest([kind, catalog and digest(read_bytes(catalog))]),
        )

    def _with_new_labels(self, kept: KeptInputs, *, replace: bool) -> KeptInputs:
        """Unless told to `replace` them, a run keeps the labels that it started with."""
        path = Path(self._job.cases)
        unlabelled = (case for case, reference in kept.references.items() if not reference.labelled)
        lacking = {*unlabelled, *kept.once_unlabelled}
        if not (replace or (lacking and path.exists())):
            return kept
        case_file = read_case_file(path)
        typed = {case.id: case for case in case_file.cases}
        for case in typed.keys() & kept.lines.keys():
            lines = _lines_named(typed[case])
            if (replace or case in lacking) and not set(lines) & set(kept.lines[case]):
                raise InputError(f"{path}: the case '{case}' is another line than in that run")
        references = {
            case: reference_of(typed[case]) if case in typed else reference
            for case, reference in kept.references.items()
            if replace or case in lacking
        }
        gone = {c for c in references if (typed[c].cannot_tell if c in typed else replace)}
        inputs = tuple(case for case in kept.inputs if case.id not in gone)
        if not inputs:
            raise InputError(f"{path}: none of these is a case of that run")
        references = {c.id: references.get(c.id, kept.references[c.id]) for c in inputs}
        note = case_file.reference_note if replace else kept.reference_note
        kept = evolve(kept, inputs=inputs, references=references, reference_note=note)
        return evolve(kept, once_unlabelled=tuple(sorted(lacking & references.keys())))


def _lines_named(case: LineCase) -> tuple[str, ...]:
    return tuple(f"{case.receipt_filename}: {column_key(text)}" for text in case.spellings)


def _case(case: CaseInput, reference: ProductReference) -> ReceiptsCase:
    evidence = case.evidence
    label = {
        k: v for k, v in unstructure(reference).items() if v or k in ("urls", "name", "category")
    }
    return Case(
        id=case.id,
        input=case,
        label=reference if reference.labelled else None,
        group=(evidence.source_sha256 or evidence.source_reference) if evidence else None,
        key="" if case.failure else digest(evidence),
        # Not the OCR: whether better OCR helps on the same receipt is a fair question.
        fingerprint=digest([evidence and (evidence.source_sha256 or evidence.name), label]),
        wording=f"{column_key(evidence.merchant)} {column_key(evidence.name)}"
        if evidence
        else None,
        failure=case.failure,
    )
