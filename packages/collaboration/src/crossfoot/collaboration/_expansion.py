"""The stages in which a model suggests searches. Its words are searched for, and never scored."""

from attrs import frozen

from crossfoot.core import Sampling, search_words

from ._asking import COLLABORATION_PROMPT, Form, Interview
from ._identification import Stage
from ._pool import Pool
from ._tokens import parse_line

_EXPANSION_QUERIES = 2
_PAIRED_QUERIES = 3
_PAIRED_TITLES = 5
_MAX_QUERY = 80
_MAX_SHOWN = 160


def _form(prompt_file: str, most: int, sampling: Sampling) -> Form:
    query = {"type": "string", "minLength": 3, "maxLength": _MAX_QUERY}
    queries = {"type": "array", "items": query, "minItems": 1, "maxItems": most}
    return Form(
        prompt_file=prompt_file,
        properties={"queries": queries},
        output_tokens=96,
        sampling=sampling,
    )


EXPANSION_FORM = _form(
    COLLABORATION_PROMPT,
    _EXPANSION_QUERIES,
    Sampling(temperature=0.7, top_p=0.8, top_k=20, seed=42),
)
PAIRED_FORM = _form("paired", _PAIRED_QUERIES, Sampling())


@frozen(kw_only=True)
class _Suggestions:
    queries: tuple[str, ...]

    def texts(self, limit: int) -> list[str]:
        texts = dict.fromkeys(parse_line(query[:_MAX_QUERY]).text for query in self.queries)
        return [text for text in texts if text][:limit]


def expand(pool: Pool, interview: Interview, merchant: str) -> None:
    """Have the descriptors and then the brand spelt out, where the results have not done so."""
    words = pool.line.words if pool.line else []
    brand, descriptors = (words[:1], words[1:]) if len(words) > 1 else ([], words)
    stages = (Stage.DESCRIPTOR_EXPANSION, descriptors), (Stage.BRAND_EXPANSION, brand)
    for stage, part in stages:
        if pool.is_open and not interview.failure and not pool.explains(part):
            facts = {
                "shop": merchant[:_MAX_SHOWN],
                "line": " ".join(words).upper(),
                "part": " ".join(part).upper(),
            }
            request = EXPANSION_FORM.request(stage, facts, interview.instructions)
            answer = interview.ask(
                stage,
                request,
                _Suggestions,
                problem=_problem,
                needs_full_words=lambda a: _only_repeats(a, words),
            )
            if answer:
                pool.search_each(interview.attempts[-1].stage, answer.texts(_EXPANSION_QUERIES))
                pool.search_full_words()


def suggest_queries(pool: Pool, interview: Interview, merchant: str) -> None:
    """The `paired` workflow's one question."""
    if pool.line is None or pool.failure:
        return
    facts = {
        "shop": merchant[:_MAX_SHOWN],
        "found": [c.title[:_MAX_SHOWN] for c in pool.ranking.candidates[:_PAIRED_TITLES]],
        "line": pool.line.text.upper(),
    }
    stage = Stage.PAIRED_QUERIES
    request = PAIRED_FORM.request(stage, facts, interview.instructions)
    if answer := interview.ask(stage, request, _Suggestions, problem=_problem):
        for text in answer.texts(_PAIRED_QUERIES):
            pool.search(stage, text)


def _problem(answer: _Suggestions) -> str | None:
    return None if answer.texts(1) else "no query holds a word"


def _only_repeats(answer: _Suggestions, printed: list[str]) -> bool:
    suggested = {word for query in answer.queries for word in search_words(query[:_MAX_QUERY])}
    return suggested <= set(printed)
