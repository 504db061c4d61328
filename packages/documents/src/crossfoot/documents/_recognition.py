"""The text of one strip: several ways to look at it, and the mending of look-alike letters."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from statistics import median

import cv2
import numpy as np
from attrs import evolve, frozen

from ._networks import Pixels, alphabet, letter_scores
from ._strips import Strip

# The recogniser reports once for every 8 pixels, and drops letters that get too few of those steps.
_TOO_FEW_STEPS = 1.55
_CROWDED_STEPS = 1.8
_USUAL_STEPS = 2.0
_ROOMY_STEPS = 2.4
_SURE = 0.9
_RUNNER_UP = 0.08
_MENDED_CONFIDENCE = 0.85
_FULL_WIDTH_FORMS = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0x3000: 0x20}
_KINDS = {"9": "0123456789", "A": "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "a": "abcdefghijklmnopqrstuvwxyz"}
_KIND_OF = {letter: kind for kind, letters in _KINDS.items() for letter in letters}
# A character unlike those around it, in a line spelt as kinds: "Wor1d", "0YSTER", "12O5".
_ODD_ONE_OUT = {
    "a": re.compile(r"(?<=a)[9A](?=a)"),
    "A": re.compile(r"(?<=A)9(?=A)|(?<!\S)9(?=AA)|(?<!\S)9(?=aaa)"),
    "9": re.compile(r"(?<=9)[Aa](?=[9.])|(?<=9\.)[Aa](?=9)"),
}
_ZEROS = "OoQUD"
_AMOUNT_WITH_LETTERS = re.compile(
    rf"(?<![\d.,])(?:\d+|(?<![A-LN-Za-z])[{_ZEROS}])[.,][\d{_ZEROS}][\d{_ZEROS}C℃](?![\w.])"
)
_LOST_POINT = re.compile(r"^((?:[A-Z$£€]{1,3} ?)?-?\d{1,4})(?: |\. | \.)(\d\d(?: [A-Z]{1,3})?)$")


@frozen(kw_only=True)
class Text:
    value: str = ""
    confidence: float = 0.0
    is_doubtful: bool = False
    """Whether any one character is uncertain."""
    stretch: float = 1.0


View = Callable[[Strip, Pixels, float], Pixels]


def read_strips(strips: Sequence[Strip], picture: Pixels) -> list[Text]:
    """Time goes with width, so lines are squeezed or stretched to suit the print read so far."""
    texts = []
    pitches: list[float] = []
    for strip in strips:
        stretch = min(max(_USUAL_STEPS / median(pitches[-9:]), 0.7), 1.2) if len(pitches) > 2 else 1
        text, steps = _read_at(strip, picture, stretch)
        if steps < (_CROWDED_STEPS if text.is_doubtful else _TOO_FEW_STEPS):
            # Tills print the shop's name and the total at double height, so letters are narrow.
            text, steps = _read_at(strip, picture, stretch * _ROOMY_STEPS / steps)
        if len(text.value) > 10:
            pitches.append(steps / text.stretch)
        texts.append(text)
    return texts


def _read_at(strip: Strip, picture: Pixels, stretch: float) -> tuple[Text, float]:
    line = _plain(strip, picture, stretch)
    text = evolve(recognise(line), stretch=stretch)
    return text, line.shape[1] / 8 / max(len(text.value), 1)


def read_by_vote(strip: Strip, picture: Pixels, first: Text) -> Text:
    """The text that the views agree on, or else the most confident."""
    texts = [first]
    for view in OTHER_VIEWS.values():
        texts.append(evolve(recognise(view(strip, picture, first.stretch)), stretch=first.stretch))
        if texts[-1].value == first.value:
            return first
    votes: dict[str, float] = defaultdict(float)
    for text in texts:
        votes[text.value.replace(" ", "")] += text.confidence**4
    best = max(votes, key=votes.__getitem__)
    return max(
        (text for text in texts if text.value.replace(" ", "") == best),
        key=lambda text: len(text.value),
    )


def recognise(line: Pixels) -> Text:
    scores = letter_scores(line)
    best = scores.argmax(axis=1)
    steps = np.flatnonzero((best != 0) & (best != np.r_[0, best[:-1]]))
    letters = [alphabet()[index].translate(_FULL_WIDTH_FORMS) for index in best[steps]]
    chances = [float(scores[step].max()) for step in steps if alphabet()[best[step]] != " "]
    if not chances:
        return Text()
    _prefer_neighbours_kind(letters, scores[steps])
    _restore_spaces(letters, steps, scores[:, -1])
    read = " ".join("".join(letters).split())
    mended = with_decimal_point(_AMOUNT_WITH_LETTERS.sub(_with_zeros, read))
    cap = 1 if mended == read else _MENDED_CONFIDENCE
    return Text(
        value=mended,
        confidence=round(min(sum(chances) / len(chances), cap), 3),
        is_doubtful=min(*chances, cap) < _SURE,
    )


def with_decimal_point(cell: str) -> str:
    """A cell that is just "12 50" has lost the dot, which fades before anything else."""
    return _LOST_POINT.sub(r"\1.\2", cell)


def _prefer_neighbours_kind(letters: list[str], scores: Pixels) -> None:
    """Take the recogniser's second choice where that is of the same kind as its neighbours."""
    kinds = "".join(_KIND_OF.get(letter, letter[0]) for letter in letters)
    for kind, pattern in _ODD_ONE_OUT.items():
        for odd in pattern.finditer(kinds):
            chances = {c: scores[odd.start(), alphabet().index(c)] for c in _KINDS[kind]}
            choice = max(chances, key=chances.__getitem__)
            if chances[choice] > _RUNNER_UP:
                letters[odd.start()] = choice


def _restore_spaces(letters: list[str], steps: Pixels, space_scores: Pixels) -> None:
    """The recogniser is shy of spaces, and would join a quantity to the price beside it."""
    gaps = np.diff(steps)
    if len(gaps) < 3:
        return
    for at in np.flatnonzero(gaps > 1.6 * np.median(gaps)):
        is_likely = space_scores[steps[at] : steps[at + 1]].max() > _RUNNER_UP
        if is_likely and letters[at].isalnum() and letters[at + 1].isalnum():
            letters[at] += " "


def _with_zeros(amount: re.Match[str]) -> str:
    has_digit = any(map(str.isdigit, amount[0]))
    return re.sub(r"[^\d.,]", "0", amount[0]) if has_digit else amount[0]


def _plain(strip: Strip, picture: Pixels, stretch: float) -> Pixels:
    return _full_contrast(strip.cut_from(picture, stretch))


def _roomy(strip: Strip, picture: Pixels, stretch: float) -> Pixels:
    """With more margin, where a faint first or last letter gets cut off."""
    larger = evolve(strip, length=strip.length + 0.5 * strip.height, height=1.2 * strip.height)
    return _plain(larger, picture, 1.15 * stretch)


def _inked(strip: Strip, picture: Pixels, stretch: float) -> Pixels:
    """With strokes thickened, which joins the dots of faded or dot-matrix print."""
    line = evolve(strip, height=0.9 * strip.height).cut_from(picture, stretch)
    return _full_contrast(cv2.GaussianBlur(cv2.erode(line, np.ones((2, 2), np.uint8)), (3, 3), 0))


def _full_contrast(line: Pixels) -> Pixels:
    ink, middle, paper, lightest = np.percentile(line, (2, 50, 80, 98))
    if lightest - middle > 2 * (middle - ink):  # White on black.
        return _full_contrast(255 - line)
    stretched: Pixels = np.clip((line - ink) * 255 / max(paper - ink, 16), 0, 255)
    return stretched


OTHER_VIEWS: dict[str, View] = {"roomy": _roomy, "inked": _inked}
