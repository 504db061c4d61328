"""Run folders of format 1, read as the current format. They are never changed."""

from functools import cached_property
from typing import Any

from crossfoot.core import Failure, InputError, ModelIdentity, Usage, digest, read_json, structure
from crossfoot.reports import REPORT_FILE, ArmSetup, read_report
from crossfoot.runner import PLAN_FILE, Design, Plan, RunFolder, StoredAttempt
from crossfoot.scoring import Lineup, Trial

SEARCH_ALONE = "search alone"
_JOB_KEYS = (
    "cases",
    "receipt_root",
    "catalog",
    "rules",
    "queries",
    "workflow",
    "text_only",
    "crop",
)


class ReceiptsFolder(RunFolder):
    _is_format_1 = False

    def read_plan(self, data: Any) -> Plan:
        self._is_format_1 = isinstance(data, dict) and data.get("format") == 1
        if not self._is_format_1:
            return super().read_plan(data)
        try:
            return self._migrated(data)
        except (AttributeError, KeyError, TypeError):
            raise InputError(f"{self.path / PLAN_FILE}: not a whole plan of format 1") from None

    def stored(self, key: str) -> StoredAttempt | None:
        return self._decisions.get(key) if self._is_format_1 else super().stored(key)

    def _migrated(self, data: dict[str, Any]) -> Plan:
        job, where = data["job"], str(self.path / PLAN_FILE)
        design = Design(
            baseline=job["baseline"],
            candidates=(job["candidate"],),
            **{key: job[key] for key in ("until_decided", "seed", "margin", "backend")},
        )
        lineup, profiles = design.arms(SEARCH_ALONE)
        void_file = self.path / "void-models.json"
        void = (
            structure(read_json(void_file), dict[str, Failure], where) if void_file.exists() else {}
        )
        identities = structure(data["identities"], dict[str, ModelIdentity], where)
        setups = {}
        for arm, profile in profiles.items():
            identity = identities.get(profile.model or "")
            settings = {
                "model": profile.model,
                "digest": identity and identity.digest.removeprefix("sha256:")[:12],
                "prompt": data["prompt_digest"][:12],
                **{key: job[key] for key in ("rules", "text_only", "crop")},
                "workflow": job["workflow"] == "paired" and "paired",
            }
            setups[arm] = ArmSetup(
                settings={key: value for key, value in settings.items() if value},
                identity=identity,
                failure=void.get(profile.model or ""),
            )
        return Plan(
            suite="receipts",
            design=design,
            job={key: job[key] for key in _JOB_KEYS},
            recording=".",
            lineup=lineup,
            setups=setups,
            cases={case["id"]: "" for case in data["inputs"]},
            inputs={
                "inputs": data["inputs"],
                "references": data["references"],
                "reference_note": data["reference_note"],
                "search": f"Search: {data['search'].partition(' ')[0]}.",
                "search_digest": digest(data["search"]),
            },
        )

    @cached_property
    def _decisions(self) -> dict[str, StoredAttempt]:
        """The identifications in the run's report."""
        if not (self.path / REPORT_FILE).exists():
            return {}
        lineup: Lineup = self.plan.lineup
        attempts = []
        for case in read_report(self.path, "receipts")["cases"]:
            for arm, role in zip(lineup.arms, ("control", "baseline", "candidate"), strict=True):
                found = case[role]["identification"]
                calls = [attempt["usage"] for attempt in found["attempts"]] if found else []
                usage = sum(structure(calls, list[Usage], REPORT_FILE), Usage())
                failures = structure(case[role]["failures"], list[Failure], REPORT_FILE)
                attempts.append(
                    StoredAttempt(
                        trial=Trial(case=case["input"]["id"], arm=arm, usage=usage),
                        fingerprint="",
                        failure=failures[0] if failures else None,
                        kept=found,
                    )
                )
        return {attempt.key: attempt for attempt in attempts if attempt.kept or attempt.failure}
