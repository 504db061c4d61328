"""As much of CSS as decides whether a page's text is seen, on a desktop's screen."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache

from attrs import frozen
from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

Colour = tuple[float, ...] | str
"""Red, green and blue, or a name."""

_SCREEN_WIDTH = 1280
_SMALLEST_PRINT = 3.5
_OFF_SCREEN = -999
_FAINTEST = 12
_UNSHOWN = {
    *("script", "style", "title", "template", "svg", "iframe", "noembed", "noframes", "datalist"),
    *("del", "s", "strike"),
}
_PROPERTIES = re.compile(
    r"display|visibility|opacity|color|background(?:-color|-image)?|font(?:-size)?|overflow(?:-.)?"
    r"|(?:max-)?(?:height|width)|position|top|left|right|margin-left|text-indent|clip(?:-path)?"
    r"|transform|text-decoration(?:-line)?|vertical-align|content-visibility"
)
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)
_LENGTH = re.compile(r"(-?(?:\d{1,9}(?:\.\d*)?|\.\d+))([a-z%]*)")
_PIXELS_IN = {"": 1, "px": 1, "pt": 4 / 3, "rem": 16, "in": 96, "cm": 37.8, "mm": 3.78, "vw": 12.8}
_CLIPPED_AWAY = re.compile(r"rect\((?:[01](?:px)?[, ]*){4}\)|inset\((?:50|100)%\)|circle\(0")
_SHRUNK_AWAY = re.compile(r"scale[xy]?\(0[,)]")
_FLOATING = ("absolute", "fixed")
_INVISIBLE = ("hidden", "collapse")
_EXTENTS = ("height", "max-height", "width", "max-width")
_NAMED_COLOURS = {"white": "#fff", "black": "#000"}
_CENTS = re.compile(r"(?<![a-z])(?:cents|pence|fraction|decimals?|superscript)(?![a-z])")


@frozen(kw_only=True)
class Look:
    """How the text directly inside an element appears. A colour is None where it is not known."""

    visible: bool = True
    size: float = 16
    raised: bool = False
    ink: Colour | None = None
    paper: Colour | None = (255, 255, 255)

    @property
    def is_seen(self) -> bool:
        return self.visible and self.size >= _SMALLEST_PRINT and not _blends(self.ink, self.paper)


class Styles:
    """The styles inside a page. Linked style sheets are never fetched."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        sheets = [
            sheet.text()
            for sheet in tree.css("style")
            if _is_for_screen(sheet.attributes.get("media") or "")
        ]
        self._has_unseen_rules = bool(tree.css_first("link[rel~=stylesheet i]")) or any(
            "@import" in sheet for sheet in sheets
        )
        self._declared: dict[int, dict[str, str]] = defaultdict(dict)
        rules = [rule for sheet in sheets for rule in _rules(sheet)]
        for selector, declarations in sorted(rules, key=lambda rule: _specificity(rule[0])):
            with suppress(SelectolaxError):
                for node in tree.css(selector):
                    self._declared[node.mem_id].update(declarations)

    def look_of(self, node: LexborNode, outer: Look) -> Look | None:
        """None if nothing inside the element is shown."""
        tag, given = node.tag, node.attributes
        style = self._declared.get(node.mem_id, {}) | _declarations(given.get("style") or "")
        style |= {name[1:]: value for name, value in style.items() if name[0] == "!"}
        is_shut = "hidden" in given or (tag == "dialog" and "open" not in given)
        if tag in _UNSHOWN or (is_shut and "display" not in style) or _removes(style, outer.size):
            return None
        ink, paper = outer.ink, outer.paper
        is_styled_elsewhere = self._has_unseen_rules and ("class" in given or "id" in given)
        if is_styled_elsewhere or tag == "a":
            ink = None
        if is_styled_elsewhere or style.get("position") in _FLOATING:
            paper = None
        ink = _colour(style.get("color") or given.get("color"), ink, clear="transparent")
        behind = style.get("background-color") or style.get("background") or given.get("bgcolor")
        paper = _colour(behind, paper, clear=paper)
        if "background" in given or "(" in style.get("background-image", ""):
            paper = None
        size = _pixels(style.get("font-size", ""), outer.size)
        visibility = style.get("visibility")
        return Look(
            visible=visibility == "visible" or (outer.visible and visibility not in _INVISIBLE),
            size=outer.size if size is None else size,
            raised=outer.raised or _is_raised(tag, style, given.get("class") or ""),
            ink=ink,
            paper=paper,
        )


def _removes(style: Mapping[str, str], em: float) -> bool:
    if not style:
        return False

    def any_below(limit: float, *names: str) -> bool:
        lengths = (_pixels(style[name], em) for name in names if name in style)
        return any(length is not None and length <= limit for length in lengths)

    def is_zero_or_a_pixel(name: str) -> bool:
        return not style.get(name, "").endswith("%") and any_below(1, name)

    is_cropped = any(
        style.get(f"overflow{axis}") in ("hidden", "clip") for axis in ("", "-x", "-y")
    )
    is_placed = style.get("position", "static") != "static"
    return (
        style.get("display") == "none"
        or style.get("content-visibility") == "hidden"
        or "line-through" in style.get("text-decoration", style.get("text-decoration-line", ""))
        or any_below(0.04, "opacity")
        or any_below(_OFF_SCREEN, "text-indent", "margin-left")
        or (is_placed and any_below(_OFF_SCREEN, "left", "top", "right"))
        or (is_cropped and any(map(is_zero_or_a_pixel, _EXTENTS)))
        or bool(_CLIPPED_AWAY.match(style.get("clip-path", style.get("clip", ""))))
        or bool(_SHRUNK_AWAY.search(style.get("transform", "")))
    )


def _is_raised(tag: str | None, style: Mapping[str, str], classes: str) -> bool:
    """Shops often set cents apart by a class whose style sheet was not saved with the page."""
    is_lifted = style.get("position") == "relative" and style.get("top", "").startswith("-")
    is_aligned_up = style.get("vertical-align") in ("super", "top", "text-top")
    return tag in ("sup", "small") or (
        tag == "span" and (is_lifted or is_aligned_up or bool(_CENTS.search(classes.lower())))
    )


def _rules(sheet: str) -> Iterator[tuple[str, dict[str, str]]]:
    """Each selector that applies on a screen, with its declarations."""
    opened: list[str] = []
    for text, brace in re.findall(r"([^{}]*)([{}]|\Z)", _COMMENT.sub(" ", sheet)):
        if brace == "{":
            opened.append(text.rpartition(";")[2].strip())
        elif opened:
            selectors = opened.pop()
            if all(map(_applies, opened)) and (declarations := _declarations(text)):
                for selector in re.split(r",(?![^()]*\))", selectors):
                    if not selector.startswith("@") and "::" not in selector:
                        yield selector.strip(), declarations


def _applies(at_rule: str) -> bool:
    name, _, query = at_rule.replace("(", " (", 1).partition(" ")
    return _is_for_screen(query) if name.lower() == "@media" else name.lower() == "@layer"


def _is_for_screen(queries: str) -> bool:
    def holds(term: str) -> bool:
        if width := re.fullmatch(r"\( ?(min|max)-(?:device-)?width ?:(.*)\)", term):
            limit = _pixels(width[2].strip(), 16) or 0
            return limit <= _SCREEN_WIDTH if width[1] == "min" else limit >= _SCREEN_WIDTH
        return term.removeprefix("only ") in ("", "all", "screen", "not print")

    return any(
        all(holds(term.strip()) for term in query.split(" and "))
        for query in queries.lower().split(",")
    )


def _specificity(selector: str) -> tuple[int, ...]:
    return tuple(len(re.findall(part, selector)) for part in ("#", r"[.\[:]", r"(?:^|[ >+~])\w"))


@lru_cache(maxsize=256)
def _declarations(text: str) -> dict[str, str]:
    """Those that bear on what is seen. An important one has "!" before its name."""
    declarations = {}
    for declaration in _COMMENT.sub("", text).lower().split(";"):
        name, _, value = (part.strip() for part in declaration.partition(":"))
        if _PROPERTIES.fullmatch(name):
            value, important, _ = value.partition("!")
            if name == "font":  # Its size is the first length with a unit, or a zero.
                size = re.search(r"(?<![\w./])(?:0(?![\w.])|[\d.]{1,9}(?:px|pt|r?em|%))", value)
                name, value = "font-size", size[0] if size else "16px"
            declarations[important + name] = value.strip()
    return declarations


def _pixels(length: str, em: float) -> float | None:
    if found := _LENGTH.fullmatch(length):
        unit = {"em": em, "%": em / 100}.get(found[2], _PIXELS_IN.get(found[2]))
        return None if unit is None else float(found[1]) * unit
    # A keyword or a formula: some size that can be read.
    return 16 if length not in ("", "inherit", "unset") else None


def _colour(value: str | None, inherited: Colour | None, *, clear: Colour | None) -> Colour | None:
    value = (value or "inherit").strip().lower()
    value = _NAMED_COLOURS.get(value, value)
    if value in ("inherit", "unset", "none", "currentcolor"):
        return inherited
    if digits := re.fullmatch(r"#?([\da-f]{6})|#([\da-f]{3})", value):
        return tuple(bytes.fromhex(digits[1] or "".join(2 * digit for digit in digits[2])))
    if re.fullmatch(r"rgba?\([\d.,/ ]*\)", value):
        numbers = [float(number) for number in re.findall(r"\d*\.?\d+", value)]
        if numbers[3:] == [0]:
            return clear
        return tuple(numbers[:3]) if len(numbers) == 3 or numbers[3:] == [1] else None
    return clear if value == "transparent" else value if value.isalpha() else None


def _blends(ink: Colour | None, paper: Colour | None) -> bool:
    if isinstance(ink, tuple) and isinstance(paper, tuple):
        return all(abs(a - b) < _FAINTEST for a, b in zip(ink, paper, strict=True))
    return ink is not None and ink in (paper, "transparent")
