"""One way to spell what looks the same: spaces, accents, and letters of other alphabets."""

import re
import unicodedata

_ODD_SPACE = re.compile("[\u00a0\u2000-\u200a\u202f\u205f\u3000]")
_GREEK_OR_CYRILLIC = re.compile("[\u0370-\u04ff]")
_AS_LATIN = str.maketrans(
    "аеорсухіјѕАВЕКМНОРСТУХІЈЅοΑΒΕΖΗΙΚΜΝΟΡΤΥΧ", "aeopcyxijsABEKMHOPCTYXIJSoABEZHIKMNOPTYX"
)


def plain(text: str) -> str:
    """With one kind of space, and with accents joined to their letters."""
    return _ODD_SPACE.sub(" ", unicodedata.normalize("NFC", text))


def has_look_alikes(text: str) -> bool:
    """Whether it has Greek or Cyrillic letters, and only such as look Latin."""
    return bool(_GREEK_OR_CYRILLIC.search(text)) and not _GREEK_OR_CYRILLIC.search(as_latin(text))


def as_latin(text: str) -> str:
    return text.translate(_AS_LATIN)
