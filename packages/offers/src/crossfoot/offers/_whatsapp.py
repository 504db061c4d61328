"""The messages in a file: one, or the many of a WhatsApp export."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from attrs import field, frozen

from crossfoot.core import MAX_FILE_BYTES, InputError, decode_text, naming, read_bytes

_DAY = r"(?P<day>\d{1,4}[-/.] ?\d{1,2}[-/.] ?\d{1,4})\.?"
_HALF_OF_DAY = r"(?:[^\W\d]{1,12}\.?\s?){0,2}"
_TIME = rf"(?P<time>{_HALF_OF_DAY}\d{{1,2}}[:.]\d\d(?:[:.]\d\d)?\s?{_HALF_OF_DAY})"
_MARKS = "\u200e\u200f\ufeff"
_STAMPS = [
    re.compile(rf"^[{_MARKS}]*{stamp}", re.MULTILINE)
    for stamp in (
        rf"{_DAY}[,،]? {_TIME} [-–] ",  # Android
        rf"\[{_DAY}[,،]? {_TIME}\] ",  # iPhone
        rf"\[{_TIME}, {_DAY}\] ",  # Copied from WhatsApp Web
    )
]
_SENDER = re.compile(r"([^:\n]{1,100}):(?:[ \n]|$)")
# What WhatsApp writes in place of a picture or a deleted message, and after an edited one.
_PLACEHOLDER = re.compile(
    r"^(?:<[^<>\d\n]{4,40}>|\S+\.\w{3,4} \([^()\d\n]+\)|\u200e?(?:image|video|audio) omitted"
    r"|This message was deleted\.?|You deleted this message\.?|null)$"
    r"|\u200e?<(?:This message was edited|attached: [^<>\n]+)>|\u200e[^\d\n]*omitted$",
    re.MULTILINE,
)


@frozen(kw_only=True)
class ChatMessage:
    text: str = field(repr=False)
    sender: str = field(default="", repr=False)
    day: str = ""
    """As the export prints it, since the order of day and month depends on the telephone."""
    time: str = ""


def read_messages(path: Path) -> list[ChatMessage]:
    """The messages in a text file, or in the .zip that an export comes in."""
    content = read_bytes(path)
    with naming(str(path)):
        is_archive = path.suffix.lower() == ".zip"
        return split_messages(decode_text(_chat_in(content) if is_archive else content))


def split_messages(text: str) -> list[ChatMessage]:
    """An export's messages, without its notices and placeholders. Other text is one message."""
    text = text.replace("\r\n", "\n").strip()
    stamps = max((list(stamp.finditer(text)) for stamp in _STAMPS), key=len)
    messages = list(_stamped(text, stamps))
    # A message may itself hold a line that begins with a date and a time.
    if not any(m.sender for m in messages) or (len(stamps) == 1 and stamps[0].start()):
        messages = [ChatMessage(text=text)]
    return [message for message in messages if message.text]


def _stamped(text: str, stamps: list[re.Match[str]]) -> Iterator[ChatMessage]:
    starts = [*(stamp.start() for stamp in stamps), len(text)]
    yield ChatMessage(text=text[: starts[0]].strip())
    for stamp, end in zip(stamps, starts[1:], strict=True):
        if not (sender := _SENDER.match(text, stamp.end(), end)):
            continue
        body = text[sender.end() : end].strip()
        # An iPhone marks its own notices so. They hold no digit, as an offer would.
        is_notice = body.startswith("\u200e") and not any(map(str.isdigit, body))
        yield ChatMessage(
            text="" if is_notice else _PLACEHOLDER.sub("", body).strip(_MARKS + " \n"),
            sender=sender[1].strip(_MARKS + "\u202a\u202c\u202f~ "),
            day=stamp["day"],
            time=" ".join(stamp["time"].split()),
        )


def _chat_in(content: bytes) -> bytes:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            texts = [one for one in archive.infolist() if one.filename.lower().endswith(".txt")]
            texts = [one for one in texts if "chat" in one.filename.lower()] or texts
            if len(texts) != 1 or texts[0].file_size > MAX_FILE_BYTES:
                raise InputError("the archive does not hold exactly one chat; unpack it")
            with archive.open(texts[0]) as chat:
                return chat.read(texts[0].file_size)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise InputError("the archive cannot be opened; unpack it") from None
