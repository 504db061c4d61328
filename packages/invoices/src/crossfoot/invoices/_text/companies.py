"""Company names, recognised by their legal form."""

import re
from functools import cache

from attrs import evolve, frozen

from .._data import data_table
from .labels import Tag, fold, read_label
from .memo import remembered
from .phrases import phrase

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
_BEFORE_SHORT_FORM = re.compile(r"(?:[^\W\d]|[&)]|\w \w+,(?= $)(?<!\d,))\s*$")
_PRICE = re.compile(r"\d[.,]\d")
_LEADS = frozenset({Tag.SELLER, Tag.BUYER, Tag.THIRD_PARTY})
_SHORTEST_PART = 4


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
    also_words: frozenset[str]
    leading: dict[str, str]
    run_together: re.Pattern[str]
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
        if isinstance(countries, dict)
    }
    countries = kinds["forms"] | kinds["short_forms"]
    run_together = (form.strip().replace(" ", "[. ]{0,2}") for form in table["run_together"])
    return _Forms(
        countries=countries,
        short=frozenset(kinds["short_forms"]),
        also_words=frozenset(map(str.lower, table["also_words"])),
        leading=kinds["leading_forms"],
        run_together=re.compile(rf"(?:{'|'.join(run_together)})\b", re.IGNORECASE),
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
def name_key(name: str) -> str:
    """A name without case, accents, spaces or punctuation."""
    return "".join(filter(str.isalnum, fold(name)))


@remembered
def stem_key(name: str) -> str:
    """The key of a name without its legal form."""
    company = find_company(name)
    is_whole = company and not name_key(company.before + company.after)
    return name_key(company.stem if company and is_whole else name)


def same_name(name: str, other: str) -> bool:
    """Whether two names differ at most in that one leaves out the legal form."""
    key, other_key = name_key(name), name_key(other)
    return bool(stem_key(name) and stem_key(other)) and (
        key in (other_key, stem_key(other)) or other_key == stem_key(name)
    )


def resembles(name: str, other: str) -> bool:
    """Whether one name is part of the other, as a brand is of its company's."""
    shorter, longer = sorted((stem_key(name), stem_key(other)), key=len)
    is_part = shorter in longer if len(shorter) >= _SHORTEST_PART else longer.startswith(shorter)
    return bool(shorter) and is_part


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
    if match := forms.run_together.search(text):
        key = name_key(match[0])
        is_word = key in forms.also_words and not match[0].istitle()  # "Unlimited"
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
        stem = name[words[0].end() :].strip(" .")
        if stem[:2].isalpha() and Tag.REGISTRATION not in read_label(name).tags:
            country, after = forms.leading[words[0][0].lower()] or None, text[len(name) :]
            return Company(
                name=name, stem=stem, country=country, is_sure=True, before="", after=after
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
        form.islower() and "." not in form and key != "bv" and key in forms.short | forms.also_words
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
    # After a town and a comma, "SA" or "CO" is a state.
    if key in forms.short and not is_dotted and not _BEFORE_SHORT_FORM.search(lead):
        return None
    if _PRICE.search(text) and not (label := read_label(lead)).unknown and label.names_a_sum:
        return None
    is_sure = key not in forms.short or "." in form or stands_out
    return _named(text, start, end, key, is_sure)


def _named(text: str, start: int, end: int, key: str, is_sure: bool) -> Company:
    is_unclosed = text.count("(", start, end) > text.count(")", start, end)
    if text[end : end + 1] == (")" if is_unclosed else "."):
        end += 1
    separators = list(_SEPARATOR.finditer(text, 0, start))
    if len(separators) == 1 and _is_inside_a_name(text, separators[0]):
        separators = []
    begin = separators[-1].end() if separators else 0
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


def _is_inside_a_name(text: str, separator: re.Match[str]) -> bool:
    """Whether a dash joins a short name to its description, as in "Elmar - Obras Gerais, Lda"."""
    lead = text[: separator.start()]
    label = read_label(lead)
    is_name = lead.replace(" ", "").isalpha() and 0 < label.unknown == len(label.phrases) <= 2
    return is_name and separator[0].strip() in ("-", "–", "—")


def _name_starts(words: list[str]) -> int:
    """Where a name begins in "Receipt from Acme", or in "paid to the order of Acme"."""
    has_lead = len(words) > 2 and not read_label(" ".join(words)).tags.isdisjoint(_LEADS)
    for end in range(2, min(len(words), 6) if has_lead else 0):
        label = read_label(" ".join(words[end - 2 : end]))
        if len(label.phrases) == 1 and label.tags & _LEADS:
            return end
    common = [n for n, word in enumerate(words) if word.isalpha() and word.islower()]
    is_sentence = any(
        read_label(words[n]).tags - {Tag.TRADE}
        for n in common
        if not phrase("joiner").fullmatch(words[n])
    )
    if len(words) > 1 and (is_sentence or len(common) > 3) and common[-1] + 1 < len(words):
        return common[-1] + 1
    return 0
