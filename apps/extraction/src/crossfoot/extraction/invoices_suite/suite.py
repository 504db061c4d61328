"""The invoices suite. A failed call is a reason for review, and a wrong approval scores least."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from attrs import frozen

from crossfoot import invoices
from crossfoot.core import Cause, DocumentError, Failure, InputError, Profile, ServiceError, digest
from crossfoot.documents import read_document
from crossfoot.invoices import InvoiceReader, Reader, unreadable
from crossfoot.reports import Report, Run
from crossfoot.runner import (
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
from crossfoot.scoring import InvoiceGrade, Lineup, comparable, score_invoice_field

from ..invoicing.files import map_documents
from ..invoicing.fixtures import BrokenFixture, Fixture, load_fixtures
from .checkout import checkout_at, evaluate_checkout
from .decisions import InvoiceDecision, ReadFixture, crashed, decide, read_fixture
from .tables import report_on

EXAMPLE = Path(__file__).parents[1] / "examples" / "invoices"
RULES_ALONE, THIS_CHECKOUT = "rules alone", "this checkout"
_ARMS = {Reader.BOTH: "rules with model", Reader.RULES: RULES_ALONE, Reader.MODEL: "model alone"}

InvoiceCase = Case[Path, Fixture]


@frozen(kw_only=True)
class InvoicesJob:
    folder: str | None = None
    src: str | None = None
    reader: str = Reader.BOTH.value
    locale: str | None = None
    require: str | None = None


class InvoicesSuite(Suite[Path, Fixture, InvoiceDecision, InvoiceGrade]):
    policy = Policy(stored=InvoiceDecision)

    def __init__(self, session: Session, job: InvoicesJob, scheduler: str | None = None) -> None:
        self._session, self._job, self._scheduler = session, job, scheduler
        self._has_arms = bool(session.design.baseline or session.design.candidates)
        if self._has_arms and (job.src or job.reader != Reader.BOTH):
            raise InputError("--src and --reader are comparisons of their own; name no arms.")
        self._checkout = checkout_at(Path(job.src)) if job.src else None
        self._other = f"checkout {self._checkout.name}" if self._checkout else None
        self._folder = Path(job.folder or EXAMPLE)
        self._fixtures, self.broken = load_fixtures(
            self._folder, unlabelled=session.design.unlabelled
        )
        self._offline: dict[str, InvoiceReader] = {}
        self._read: dict[Path, ReadFixture] = {}

    def arms(self) -> tuple[Lineup, Mapping[str, Profile]]:
        job, design = self._job, self._session.design
        require = list(invoices.fields_named(job.require)) if job.require else None
        if self._has_arms:
            lineup, profiles = design.arms(RULES_ALONE, locale=job.locale, require=require)
            profiles[RULES_ALONE].options.pop("reader", None)
            return lineup, profiles
        asked = Reader(job.reader)
        readers = {_ARMS[reader]: reader for reader in (Reader.BOTH, asked)}
        if self._other:
            readers = {self._other: asked, THIS_CHECKOUT: asked}
        elif asked is Reader.BOTH and not any(f.recorded or f.clairic for f in self._fixtures):
            readers = {RULES_ALONE: asked}
        first, *others = readers
        return Lineup(baseline=first, candidates=tuple(others)), {
            arm: design.profile(
                None,
                locale=job.locale,
                require=require,
                reader=None if reader is Reader.BOTH else reader.value,
            )
            for arm, reader in readers.items()
        }

    def build(
        self, arm: str, profile: Profile, model: ArmModel | None
    ) -> Production[Path, InvoiceDecision]:
        reader = InvoiceReader(profile, model)
        if model:
            request = invoices.chat_request("", profile.prompt)
            return Production(
                run=partial(_ask, reader), prompt_digest=digest(request), save=reader.save
            )
        if arm != self._other:
            self._offline[arm] = reader
        # Recorded answers and other checkouts cannot be deployed.
        is_deployable = self._has_arms or arm == RULES_ALONE
        return Production(
            run=partial(self._decided, arm), save=reader.save if is_deployable else None
        )

    def cases(self) -> list[InvoiceCase]:
        paths = [fixture.document for fixture in self._fixtures]
        self._read = dict(zip(paths, self._read_fixtures(paths), strict=True))
        for fixture in self._fixtures:
            if problem := self._read[fixture.document].problem:
                self.broken.append(BrokenFixture(name=fixture.name, problem=problem))
        lost = [
            InvoiceCase(id=b.name, input=Path(), label=None, failure=Failure(cause=Cause.BAD_INPUT))
            for b in self.broken
        ]
        if self._checkout and self._session.decides_again:
            self._add_checkout(self._checkout)
        sound = (f for f in self._fixtures if self._read[f.document].problem is None)
        return [*map(self._case, sound), *lost]

    def gist(self, output: InvoiceDecision) -> Gist:
        values = [comparable(name, value) for name, value in output.values.items()]
        failure = Failure(cause=output.failure) if output.failure else None
        return Gist(answer=[values, bool(output.reasons)], failure=failure, reasons=output.reasons)

    def score(self, case: InvoiceCase, output: InvoiceDecision | None) -> InvoiceGrade:
        fixture = case.label
        assert fixture is not None
        output = output or InvoiceDecision(values={}, sources={}, reasons=("model_failed",))
        review, pinned = bool(output.reasons), fixture.expect_reasons
        return InvoiceGrade(
            name=fixture.name,
            review=review,
            reasons=output.reasons,
            fields={
                name: score_invoice_field(
                    name, output.values.get(name), want, output.sources.get(name)
                )
                for name, want in fixture.expected.items()
            },
            expect_review=fixture.expect_review,
            expect_reasons=pinned,
            decision_ok=fixture.expect_review in (None, review)
            and (pinned is None or set(pinned) == set(output.reasons)),
            fingerprint=case.fingerprint,
            clairic_tokens=output.clairic_tokens,
        )

    def provenance(self) -> dict[str, str]:
        return {THE_CODE: code_digest(invoices)}

    def report(
        self, run: Run, results: Results[Path, Fixture, InvoiceDecision, InvoiceGrade]
    ) -> Report:
        notices = []
        if self._job.folder is None:
            answers = "" if self._has_arms else ", replayed from recorded answers"
            notices.append(f"This is the bundled example{answers}.")
        if untied := sum(bool(f.clairic and not f.clairic_request_sha256) for f in self._fixtures):
            notices.append(
                f"Clairic answers with no hash to show whether they are stale: {untied}."
            )
        if run.to_label:
            notices.append(f"To label: crossfoot-extraction review {shlex.quote(run.run_id)}")
        return report_on(run, results, self._other or results.lineup.tested, self.broken, notices)

    def _read_fixtures(self, paths: Sequence[Path]) -> Iterable[ReadFixture]:
        earlier = self._session.earlier
        if earlier and not self._session.decides_again:
            return (ReadFixture(content=earlier.plan.cases.get(f.name, "")) for f in self._fixtures)
        if earlier and not self._offline:
            # A replay takes its cases before it opens its arms, and can do without their files.
            with suppress(InputError):
                for arm, profile in self.arms()[1].items():
                    if profile.model is None:
                        self.build(arm, profile, None)
        work = partial(read_fixture, readers=self._offline, replays=not self._has_arms)
        return map_documents(work, self._fixtures, paths, self._scheduler, crashed)

    def _case(self, fixture: Fixture) -> InvoiceCase:
        content = self._read[fixture.document].content
        label = [fixture.expected, fixture.expect_review, fixture.expect_reasons]
        return Case(
            id=fixture.name,
            input=fixture.document,
            label=fixture if fixture.expected or fixture.expect_review is not None else None,
            key=content,
            fingerprint=digest([content, *label]),
            wording=None if isinstance(content, Cause) else content,
        )

    def _add_checkout(self, checkout: Path) -> None:
        job = self._job
        flags = {
            "dir": self._folder,
            "reader": job.reader,
            "locale": job.locale,
            "require": job.require,
        }
        other = evaluate_checkout(
            checkout, [f"--{k}={value}" for k, value in flags.items() if value]
        )
        rows = {row.name: InvoiceDecision.reported(row) for row in other.rows}
        for fixture in self._fixtures:
            self._read[fixture.document].decisions[str(self._other)] = rows.get(fixture.name)
        self.broken = list(other.broken)

    def _decided(self, arm: str, path: Path) -> InvoiceDecision:
        if (decision := self._read[path].decisions.get(arm)) is None:
            raise ServiceError("This fixture has no answer from that arm.", Cause.NOT_RECORDED)
        return decision


def _ask(reader: InvoiceReader, path: Path) -> InvoiceDecision:
    try:
        return decide(reader, read_document(path), None)
    except DocumentError as error:
        return InvoiceDecision.of(unreadable(error))
