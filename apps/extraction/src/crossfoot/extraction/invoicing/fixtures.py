"""Invoice fixtures: a document, and beside it a JSON file of what to expect."""

import glob
import json
import re
from collections import defaultdict
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from attrs import field, frozen

from crossfoot.core import (
    MIB,
    ChatReply,
    InputError,
    ModelIdentity,
    TextOrigin,
    digest,
    read_json,
    replace_file,
    structure,
)
from crossfoot.documents import DOCUMENT_SUFFIXES, Document
from crossfoot.invoices import (
    FIELDS,
    Answer,
    Reason,
    chat_request,
    clairic_request,
    find_dates,
    parse_clairic,
    parse_reply,
)

from .files import files_in

FORMAT = 1
_KEYS = (
    "about",
    "expected",
    "expect_review",
    "expect_reasons",
    "clairic",
    "clairic_request_sha256",
    "recorded",
)
_WRAPPERS = (".xml", ".eml", ".mhtml", ".mht")
_MAX_BYTES = 16 * MIB


@frozen(kw_only=True)
class Recording:
    """A private model's reply."""

    format: int
    model: ModelIdentity
    request_sha256: str
    reply: ChatReply
    settings: dict[str, Any] = field(factory=dict)
    """The prompt and settings that its profile gave, where they are not the defaults."""


@frozen(kw_only=True)
class BrokenFixture:
    name: str
    problem: str


@frozen(kw_only=True)
class Fixture:
    name: str
    document: Path
    expected: dict[str, Any]
    expect_review: bool | None
    expect_reasons: tuple[str, ...] | None
    recorded: Recording | None
    clairic: Answer | None
    clairic_request_sha256: str | None

    def answer(self, document: Document) -> Answer | None:
        """The recorded answer, unless it was given for another document or request."""
        if self.recorded:
            asked = request_hash(
                document, clairic=False, prompt=self.recorded.settings.get("prompt")
            )
            is_stale = self.recorded.request_sha256 != asked
        else:
            tie = self.clairic_request_sha256
            is_stale = bool(self.clairic and tie and tie != request_hash(document, clairic=True))
        if is_stale:
            raise InputError(
                f"{self.document}: the recording is stale, since the document or the request has "
                "changed; run `crossfoot-extraction record` on it again"
            )
        return parse_reply(self.recorded.reply) if self.recorded else self.clairic


def request_hash(document: Document, *, clairic: bool, prompt: str | None = None) -> str:
    # OCR can differ by a letter from one processor to another, so a scan stands for its text.
    text = document.sha256 if document.text.origin is TextOrigin.OCR else document.text.text
    if clairic:
        return digest(clairic_request(text))
    request = chat_request(text, prompt)
    messages = [message.content for message in request.messages]
    return digest([messages, json.dumps(request.schema), request.sampling, request.output_tokens])


def load_fixtures(
    folder: Path, *, unlabelled: bool = False
) -> tuple[list[Fixture], list[BrokenFixture]]:
    """The fixtures in a folder and its subfolders, each named by its path without a suffix.

    With `unlabelled`, a document that has no JSON, or expects nothing, is a fixture too.
    """
    by_name: dict[str, list[Path]] = defaultdict(list)
    for path in files_in(folder, (*DOCUMENT_SUFFIXES, ".json")):
        by_name[path.relative_to(folder).with_suffix("").as_posix()].append(path)
    by_name = {name: kept for name, paths in by_name.items() if (kept := _without_extras(paths))}
    if not by_name:
        raise InputError(f"{folder}: no fixtures; each is a document and a .json of the same name")
    fixtures, broken = [], []
    for name, paths in by_name.items():
        try:
            if unlabelled and all(path.suffix.lower() != ".json" for path in paths):
                paths.append(paths[0].with_suffix(".json"))
            fixtures.append(_load(name, *_pair(paths), unlabelled))
        except InputError as error:
            broken.append(BrokenFixture(name=name, problem=str(error)))
    return fixtures, broken


def load_fixture(document: Path, name: str) -> Fixture:
    """One fixture, which may have no JSON yet."""
    return _load(name, *locate(document), unlabelled=True)


def locate(path: Path) -> tuple[Path, Path]:
    """The document and the JSON file of a fixture that is named by either, or by their stem."""
    suffixes = (*DOCUMENT_SUFFIXES, ".json")
    name = path.stem if path.suffix.lower() in suffixes else path.name
    beside = path.parent.glob(f"{glob.escape(name)}.*")
    paths = sorted(p for p in beside if p.stem == name and p.suffix.lower() in suffixes)
    if not paths:
        raise InputError(f"{path}: no such fixture")
    paths = _without_extras(paths) or paths
    has_json = any(found.suffix.lower() == ".json" for found in paths)
    return _pair(paths if has_json else [*paths, path.with_name(f"{name}.json")])


def read_keys(path: Path) -> dict[str, Any]:
    data = read_json(path, limit=_MAX_BYTES)
    if not isinstance(data, dict):
        raise InputError(f"{path}: expected an object")
    _refuse_unknown(data, _KEYS, f"{path}: the key")
    return data


def add_keys(path: Path, keys: dict[str, Any]) -> None:
    """Set some keys of a fixture's JSON, and keep all the others."""
    data = (read_keys(path) if path.exists() else {}) | keys
    replace_file(path, json.dumps(data, indent=2, ensure_ascii=False) + "\n")


def _without_extras(paths: list[Path]) -> list[Path]:
    """Without the mail or XML that lies beside a fixture's document, or XML that has no JSON."""
    suffixes = {path.suffix.lower() for path in paths}
    if suffixes - {".json", *_WRAPPERS}:
        return [path for path in paths if path.suffix.lower() not in _WRAPPERS]
    return [] if suffixes == {".xml"} else paths


def _pair(paths: list[Path]) -> tuple[Path, Path]:
    jsons = [path for path in paths if path.suffix.lower() == ".json"]
    documents = [path for path in paths if path not in jsons]
    if not jsons:
        raise InputError(f"{paths[0]}: this document has no {paths[0].stem}.json")
    if not documents:
        raise InputError(f"{paths[0]}: no document has this name")
    if len(paths) > 2:
        raise InputError(f"{', '.join(map(str, paths))}: a fixture has one document and one .json")
    return documents[0], jsons[0]


def _load(name: str, document: Path, path: Path, unlabelled: bool) -> Fixture:
    data = read_keys(path) if path.exists() else {}
    expected = data.get("expected", {})
    if not isinstance(expected, dict):
        raise InputError(f"{path}: `expected` must be an object")
    _refuse_unknown(expected, FIELDS, f"{path}: the field")
    review, reasons = data.get("expect_review"), data.get("expect_reasons")
    if not isinstance(review, bool | None):
        raise InputError(f"{path}: `expect_review` must be true or false")
    if reasons is not None:
        reasons = structure(reasons, tuple[str, ...], f"{path}, `expect_reasons`")
        _refuse_unknown(reasons, tuple(Reason), f"{path}: the reason")
        if review is (not reasons):
            raise InputError(f"{path}: `expect_reasons` contradicts `expect_review`")
        review = bool(reasons)
    if not (expected or unlabelled) and review is None:
        raise InputError(f"{path}: it expects nothing; add `expected` or `expect_review`")
    recorded = data.get("recorded")
    if recorded is not None:
        recorded = structure(recorded, Recording, f"{path}, `recorded`")
        if recorded.format != FORMAT:
            raise InputError(f"{path}: `recorded` is not in format {FORMAT}")
    return Fixture(
        name=name,
        document=document,
        expected={key: _expectation(key, want, path) for key, want in expected.items()},
        expect_review=review,
        expect_reasons=reasons,
        recorded=recorded,
        clairic=None if data.get("clairic") is None else parse_clairic(data["clairic"]),
        clairic_request_sha256=data.get("clairic_request_sha256"),
    )


def _expectation(name: str, want: object, path: Path) -> Any:
    if isinstance(want, list) and want and not any(isinstance(one, list) for one in want):
        return [_expectation(name, one, path) for one in want]
    if want is None:
        return None
    if isinstance(want, str):
        want = want.strip()
    if name.endswith(("_minor", "_bps")):
        if type(want) is int or (isinstance(want, str) and re.fullmatch("-?[0-9]{1,18}", want)):
            return int(want)
        problem = "a whole number of " + ("basis points" if "bps" in name else "minor units")
    elif name == "issue_date":
        dates = find_dates(want) if isinstance(want, str) else []
        if len(dates) == 1 and len(dates[0].readings) == 1:
            return dates[0].readings.pop().isoformat()
        problem = "a date as YYYY-MM-DD"
    elif name == "currency":
        if isinstance(want, str) and re.fullmatch("[A-Za-z]{3}", want):
            return want.upper()
        problem = "an ISO code such as EUR"
    elif type(want) in (str, int):
        return str(want)
    else:
        problem = "text"
    raise InputError(f"{path}: `{name}` must be {problem}, not {json.dumps(want)[:60]}")


def _refuse_unknown(names: Iterable[str], known: tuple[str, ...], what: str) -> None:
    for name in names:
        if name not in known:
            close = get_close_matches(name[:60].lower(), known, n=1)
            hint = f"did you mean `{close[0]}`?" if close else f"use one of {', '.join(known)}"
            raise InputError(f"{what} `{name[:60]}` is unknown; {hint}")
