"""Company names, recognised by their legal form."""

import re
from functools import cache

from attrs import evolve, frozen

from .._data import data_table
from .labels import Tag, read_label
from .memo import remembered

LONGEST_NAME = 90
_MOST_WORDS = 4
_WORD = re.compile(r"[^\W\d_]+")
_SEPARATOR = re.compile(
    r"\s[-–—|·•*/]\s|[|·•●▪:;]|(?:©|\([cC]\)|(?i:copyright))[\s©\d,–-]*|^#\d+\s?"
)
_NAME_ENDS = re.compile(r"\.?\s*(?:$|\d{6}|[,|·•●▪(;]|[-–—/]\s)")
_GOES_ON = re.compile(r"\.?\s+(?:[a-zà-ü]|[A-Z][a-zà-ü]|RCS)")
_MISREAD_HALF = re.compile(r"\.? ?(?=\d?[A-Za-z])\w{2,3}\b")
_GOES_ON_IN_BRACKETS = re.compile(r"\s?\([^\d()]{1,20}\)")
_ALSO_WORDS = frozenset({"limited", "corporation", "incorporated", "inc", "corp"})
_PRICE = re.compile(r"\d[.,]\d")
_RUN_TOGETHER = re.compile(r"(sdn[. ]{0,2}bhd|gmbh|limited)\b")
_LEADS = frozenset({Tag.SELLER, Tag.BUYER, Tag.THIRD_PARTY})
_JOINERS = frozenset(
    [
        "and",
        "of",
        "de",
        "du",
        "des",
        "la",
        "le",
        "et",
        "und",
        "für",
        "van",
        "en",
        "i",
        "y",
        "e",
        "di",
        "del",
        "am",
        "im",
    ]
)


@frozen(kw_only=True)
class Company:
    name: str
    stem: str
    """The name without its legal form."""
    country: str | None
    is_sure: bool
    """False for a short form in capitals, which may be an ordinary word."""
    before: str
    after: str
    """The rest of the cell."""


@frozen(kw_only=True)
class _Forms:
    countries: dict[str, str]
    """By the form's letters, in lower case."""
    short: frozenset[str]
    leading: frozenset[str]
    beginnings: frozenset[str]


@cache
def _forms() -> _Forms:
    table = data_table("companies")
    kinds = {
        kind: {
            "".join(_WORD.findall(form.lower())): country
            for country, forms in countries.items()
            for form in forms.split(",")
        }
        for kind, countries in table.items()
    }
    countries = kinds["forms"] | kinds["short_forms"]
    return _Forms(
        countries=countries,
        short=frozenset(kinds["short_forms"]),
        leading=frozenset(kinds["leading_forms"]),
        beginnings=frozenset(key[:n] for key in countries for n in range(1, len(key) + 1))
        | frozenset(kinds["leading_forms"]),
    )


@cache
def paired_forms() -> list[tuple[str, ...]]:
    """The forms of two three-letter words that one country alone uses."""
    countries = data_table("companies")["forms"]
    forms = (form for country in countries if country for form in countries[country].split(","))
    return [
        words for form in forms if list(map(len, words := tuple(form.lower().split()))) == [3, 3]
    ]


@remembered
def find_company(text: str) -> Company | None:
    """The first name in a cell that has a legal form."""
    forms = _forms()
    text = text[: 3 * LONGEST_NAME]
    if not forms.beginnings.isdisjoint(_WORD.findall(text.lower())):
        words = list(_WORD.finditer(text))
        for n, word in enumerate(words):
            if word[0].lower() in forms.beginnings and (found := _at(text, words, n)):
                # In "Smith & Co. (UK) Ltd" the name goes on past its first form.
                rest = _GOES_ON_IN_BRACKETS.match(found.after) and find_company(f"X{found.after}")
                return _joined(found, rest) if rest and not rest.before else found
    if match := _RUN_TOGETHER.search(text.lower()):
        key = "".join(_WORD.findall(match[1]))
        is_word = key == "limited" and not text.startswith("Limited", match.start())
        is_word = is_word or not text[: match.start()][-1:].isalnum()
        return None if is_word else _named(text, match.start(), match.end(), key, True)
    return None


def _joined(first: Company, rest: Company) -> Company:
    return evolve(
        rest, name=first.name + rest.name[1:], stem=first.name + rest.stem[1:], before=first.before
    )


def _at(text: str, words: list[re.Match[str]], first: int) -> Company | None:
    forms = _forms()
    start = words[first].start()
    key, found = "", None
    for word in words[first : first + _MOST_WORDS + 2]:
        key += word[0].lower()
        if key not in forms.beginnings or any(map(str.isdigit, text[start : word.start()])):
            break
        if key in forms.countries:
            found = key, word.end()
    if not start and words[0][0] in map(str.upper, forms.leading) and len(words) > 1:
        name = re.split(r",|\s[-–—|·•]\s|\s(?=\d)", text)[0].strip()
        if name != words[0][0] and read_label(name).tags.isdisjoint((Tag.REGISTRATION,)):
            stem = name[words[0].end() :].strip()
            return Company(
                name=name, stem=stem, country=None, is_sure=True, before="", after=text[len(name) :]
            )
    if found is None:
        return None
    key, end = found
    if any(key == first for first, _ in paired_forms()) and (
        rest := _MISREAD_HALF.match(text, end)
    ):
        end = rest.end()
    form, lead = text[start:end], text[:start]
    is_in_address = lead.endswith(("@", "/", "_")) or text[end : end + 1] in ("@", "-")
    if is_in_address or (
        form.islower() and "." not in form and key != "bv" and key in forms.short | _ALSO_WORDS
    ):
        return None
    if "/" in form:  # "A/S" is no word, as "AS" is.
        return _named(text, start, end, key, True)
    is_short = key in forms.short or (key in ("inc", "limited") and form != form.capitalize())
    if is_short and key != "limited" and not lead.endswith((" ", "&")):
        return None
    stands_out = form.isupper() and not lead.isupper()
    if is_short and not (_NAME_ENDS.match(text, end) or (stands_out and _GOES_ON.match(text, end))):
        return None
    if (
        key in forms.short
        and any(map(str.isdigit, lead))
        and ("," in lead or Tag.STREET in read_label(lead).tags)
    ):
        return None  # "Calgary AB"
    is_dotted = "." in form or text[end : end + 1] == "."
    if key in forms.short and not is_dotted and not re.search(r"[^\W\d]\s*$|[&)]\s*$", lead):
        return None
    if _PRICE.search(text) and not (label := read_label(lead)).unknown and label.names_a_sum:
        return None
    is_sure = key not in forms.short or "." in form or stands_out
    return _named(text, start, end, key, is_sure)


def _named(text: str, start: int, end: int, key: str, is_sure: bool) -> Company:
    is_unclosed = text.count("(", start, end) > text.count(")", start, end)
    if text[end : end + 1] == (")" if is_unclosed else "."):
        end += 1
    begin = max((match.end() for match in _SEPARATOR.finditer(text, 0, start)), default=0)
    words = list(re.finditer(r"\S+", text[begin:start]))
    if words:
        begin += words[_name_starts([word[0] for word in words])].start()
    return Company(
        name=text[begin:end].strip(" ,*-=~"),
        stem=text[begin:start].strip(" ,*-=~"),
        country=_forms().countries[key] or None,
        is_sure=is_sure,
        before=text[:begin],
        after=text[end:],
    )


def _name_starts(words: list[str]) -> int:
    """Where a name begins in "Receipt from Acme", or in "paid to the order of Acme"."""
    has_lead = len(words) > 2 and not read_label(" ".join(words)).tags.isdisjoint(_LEADS)
    for end in range(2, min(len(words), 6) if has_lead else 0):
        label = read_label(" ".join(words[end - 2 : end]))
        if len(label.phrases) == 1 and label.tags & _LEADS:
            return end
    common = [n for n, word in enumerate(words) if word.isalpha() and word.islower()]
    is_sentence = any(
        read_label(words[n]).tags - {Tag.TRADE} for n in common if words[n] not in _JOINERS
    )
    if len(words) > 1 and (is_sentence or len(common) > 3) and common[-1] + 1 < len(words):
        return common[-1] + 1
    return 0
