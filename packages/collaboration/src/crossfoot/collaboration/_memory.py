"""What a line stands for once a person has confirmed it."""

from collections import Counter
from collections.abc import Mapping, Sequence

from crossfoot.core import Hit, product_name, search_words

from ._alignment import Alignment, Match, align_all
from ._certainty import VERIFIED
from ._data import word_list
from ._family import Family
from ._known import Confirmation
from ._matcher import Ranking
from ._naming import shared_places, spell_name
from ._title import Title
from ._tokens import PrintedLine

_RELATIVES = 0.5
"""What a product's other flavours and sizes weigh together, where a confirmation weighs 1."""
_LATEST = 20


def recall(
    confirmations: Sequence[Confirmation],
    line: PrintedLine,
    sources: Sequence[str],
    found: Sequence[Title],
    verified: Match | None,
) -> Ranking:
    """The confirmed product, or its family if the line has covered, or could cover, another.

    `found` is what the searches gave, and `verified` what the line alone singles out among that.
    """
    counts = Counter((c.title, c.url) for c in reversed(confirmations[-_LATEST:]))
    confirmed = {_title(title, url, found): count for (title, url), count in counts.items()}
    latest = next(iter(confirmed))
    fits = {fit.title: fit for fit in align_all(line, [*confirmed, *found])}
    if not _is_product(latest):
        titles = [title for title in found if set(latest.words) <= set(title.words)]
        members = tuple(_match(fits[title], 1 / len(titles), sources) for title in titles)
        family = Family(name=latest.hit.title, members=members, titles=(*titles, latest))
        return Ranking(matches=members, family=family)

    is_specific = any(token.is_code for token in line.tokens)
    is_specific |= verified is not None and _is_twin(verified.fit.title, latest)
    others = [title for title in found if not any(_is_twin(title, c) for c in confirmed)]
    relatives = [t for t in others if any(_is_relative(fits[t], fits[c]) for c in confirmed)]
    weights: dict[Title, float] = dict(confirmed)
    if relatives and not is_specific:
        weights |= dict.fromkeys(relatives, _RELATIVES / len(relatives))
    total = sum(weights.values())
    ranked = sorted(filter(_is_product, weights), key=lambda title: -weights[title])
    best, *rest = (_match(fits[title], weights[title] / total, sources) for title in ranked)
    if best.candidate.confidence >= VERIFIED:
        return Ranking(matches=(best.as_verified(), *rest))
    return Ranking(
        matches=(best, *rest),
        ambiguous=tuple(match.candidate for match in (best, *rest)),
        family=_shared_family([best, *rest], weights),
    )


def _match(fit: Alignment, share: float, sources: Sequence[str]) -> Match:
    return Match(candidate=fit.candidate(share, sources), fit=fit, explains=True)


def _shared_family(matches: Sequence[Match], weights: Mapping[Title, float]) -> Family | None:
    title = matches[0].fit.title
    places, holders = shared_places(title, matches[0].fit.without_sizes, weights)
    members = tuple(match for match in matches if match.fit.title in holders)
    titles = tuple(match.fit.title for match in members)
    categories = {title.department.category for title in titles if title.department}
    if len(categories) > 1 or not (name := spell_name(title, places)):
        return None
    return Family(name=name, members=members, titles=titles)


def _title(title: str, url: str, found: Sequence[Title]) -> Title:
    """A confirmed title, with what the catalogue knows of it."""
    words = search_words(product_name(title))
    listed = [t.hit for t in found if t.words == words and bool(t.hit.url) == bool(url)]
    listed.sort(key=lambda hit: hit.url != url)
    return Title(Hit(title=title, url=url, listing=listed[0].listing if listed else None))


def _is_product(title: Title) -> bool:
    """A confirmation with no URL is of a family, unless the catalogue lists it with none."""
    return bool(title.hit.url or title.hit.listing)


def _is_twin(title: Title, confirmed: Title) -> bool:
    is_same_page = title.hit.url == confirmed.hit.url and title.is_same_product(confirmed)
    return is_same_page or title.words == confirmed.words


def _is_relative(fit: Alignment, confirmed: Alignment) -> bool:
    """Whether the till could print the same line for it: another flavour or size of one brand."""
    own, other = confirmed.title, fit.title
    if own.words[:1] != other.words[:1] or own.department != other.department:
        return False
    # A line that spells all of the title, or none of it, leaves nothing out that could vary.
    if len(confirmed.printed) in (0, len(own.words)) or _explained(fit) != _explained(confirmed):
        return False
    if (set(other.words) - set(own.words)) & word_list("marked"):
        return False
    is_alike = 2 * len(set(own.words) & set(other.words)) >= len(set(own.words))
    return is_alike or all(_explained(fit))


def _explained(fit: Alignment) -> list[bool]:
    return [step.end > step.start for step in fit.steps]
