"""The documents in a mail, or in a web page that was saved as one (MHTML)."""

import re
from base64 import b64decode
from collections.abc import Iterator
from email import message_from_bytes, policy
from email.message import EmailMessage, Message
from pathlib import PurePosixPath

from attrs import evolve, frozen

from crossfoot.core import Cause, CrossfootError, DocumentError, DocumentText

from ._charsets import decoded_as, decoded_markup
from ._forwards import without_forwarding
from ._html import html_text
from ._limits import TEXT
from ._pages import picture_size
from ._plain import decoded, plain_text
from ._source import PAGED_KINDS, FileKind, is_e_invoice, known_kind
from ._workers import in_worker

_MAX_ATTACHMENTS = 200
_MAX_DEPTH = 20
_SMALLEST_PAGE = (200, 400)
"""In pixels. Anything smaller is a logo or an icon."""
_WIDEST_PAGE = 1.7
_AMOUNT = re.compile(r"\d[.,]\d\d(?![.,]?\d)|\d[⁰¹²³⁴-⁹]{2}|[$£€¥₹] ?\d")
# What mail programs attach by themselves: signatures, cards, invitations, a page's styles.
_ACCESSORY = re.compile(r"signature|pgp-keys|vcard|calendar|/ics|/css|-status|svg|amp-html|headers")
_SUFFIXES = {"text/plain": ".txt", "text/html": ".html", "application/xml": ".xml"}
_SUFFIXES |= {"text/xml": ".xml", "application/pdf": ".pdf"}


@frozen(kw_only=True)
class MailPart:
    """An attachment, or a mail's body."""

    name: str = ""
    data: bytes
    kind: FileKind | None
    is_embedded: bool = False
    """A picture that the body shows within itself."""
    subject: str | None = None
    """A body has one."""

    def body_text(self) -> DocumentText:
        text = html_text(self.data) if self.kind is FileKind.HTML else plain_text(self.data)
        return without_forwarding(text, self.subject or "")


@frozen(kw_only=True)
class _Letter:
    body: MailPart | None
    attachments: list[MailPart]
    enclosed: list["_Letter"]
    """The mails that are attached to it."""


def documents_of(mail: bytes) -> list[MailPart]:
    """Each attachment that is a document, or else the body; and attachments of unknown kinds."""
    # In a worker, since a few kilobytes of crafted headers take Python's parser many seconds.
    parts = list(_chosen(in_worker(TEXT, _parsed, mail)))
    if not parts:
        raise DocumentError("the mail has no text and no attachment", Cause.SOURCE_UNREADABLE)
    if len(parts) > _MAX_ATTACHMENTS:
        problem = f"more than the limit of {_MAX_ATTACHMENTS} attachments"
        raise DocumentError(problem, Cause.SOURCE_TOO_LARGE)
    return parts


def _parsed(mail: bytes) -> _Letter:
    if mail.startswith((b"\xff\xfe", b"\xfe\xff")):  # An editor saved it as UTF-16.
        mail = decoded(mail).encode()
    mail = mail.removeprefix(b"\xef\xbb\xbf").lstrip()
    try:
        return _letter(message_from_bytes(mail, policy=policy.default), 0)
    except CrossfootError:
        raise
    except Exception:  # Python's parser raises errors of every type on broken headers.
        raise DocumentError("the mail is damaged", Cause.SOURCE_UNREADABLE) from None


def _letter(message: Message, depth: int) -> _Letter:
    assert isinstance(message, EmailMessage)
    if depth > _MAX_DEPTH:
        problem = f"mails are nested deeper than the limit of {_MAX_DEPTH}"
        raise DocumentError(problem, Cause.SOURCE_TOO_LARGE)
    leaves = list(_leaves(message))
    attachments, enclosed = [], []
    for leaf in leaves:
        if leaf.get_content_type() in ("message/rfc822", "message/global"):
            enclosed.append(_letter(_enclosed_in(leaf), depth + 1))
        elif not (_is_body(leaf) or _ACCESSORY.search(leaf.get_content_type())):
            part = _attachment(leaf)
            if part.kind is FileKind.MAIL:
                inner = message_from_bytes(part.data, policy=policy.default)
                enclosed.append(_letter(inner, depth + 1))
            else:
                attachments.append(part)
    body = _body(leaves, str(message.get("subject", "")))
    return _Letter(body=body, attachments=attachments, enclosed=enclosed)


def _leaves(message: EmailMessage) -> Iterator[EmailMessage]:
    if message.get_content_maintype() != "multipart":
        yield message
        return
    is_page = message.get_content_subtype() == "related"
    for position, part in enumerate(message.iter_parts()):
        assert isinstance(part, EmailMessage)
        # After a page come the frames, fonts and scripts that it loads.
        is_loaded = is_page and position > 0 and not part.get_filename()
        if not is_loaded or re.match("image/|text/css|application/pdf", part.get_content_type()):
            yield from _leaves(part)


def _enclosed_in(leaf: EmailMessage) -> Message:
    inner: Message = leaf.get_content()
    # The standard forbids this, and some programs do it.
    if str(leaf.get("content-transfer-encoding", "")).strip().lower() == "base64":
        return message_from_bytes(b64decode(str(inner.get_payload())), policy=policy.default)
    return inner


def _is_body(leaf: EmailMessage) -> bool:
    is_text = leaf.get_content_type() in ("text/plain", "text/html")
    return is_text and not leaf.is_attachment() and not leaf.get_filename()


def _body(leaves: list[EmailMessage], subject: str) -> MailPart | None:
    """HTML keeps a receipt's table, so it is taken before the plain text that says the same."""

    def joined(subtype: str) -> str:
        # Apple Mail cuts a body in pieces around each attachment.
        shown = (leaf for leaf in leaves if subtype == "css" or _is_body(leaf))
        return "\n".join(_text(leaf) for leaf in shown if leaf.get_content_subtype() == subtype)

    if page := joined("html").strip():
        kind, text = FileKind.HTML, f"<style>{joined('css')}</style>{page}"
    else:
        kind, text = FileKind.PLAIN, joined("plain").strip()
    return MailPart(data=text.encode("utf-8-sig"), kind=kind, subject=subject) if text else None


def _text(leaf: EmailMessage) -> str:
    data, charset = _bytes(leaf), leaf.get_content_charset()
    try:
        return decoded_as(data, charset) if charset else decoded_markup(data)
    except DocumentError:  # A stray byte in a covering note must not cost the attachments.
        return data.replace(b"\0", b"").decode(errors="replace")


def _bytes(leaf: EmailMessage) -> bytes:
    data = leaf.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""


def _attachment(leaf: EmailMessage) -> MailPart:
    data, suffix = _bytes(leaf), _SUFFIXES.get(leaf.get_content_type(), ".bin")
    name = PurePosixPath((leaf.get_filename() or "").replace("\\", "/")).name or f"unnamed{suffix}"
    kind = known_kind(data, name if "." in name else name + suffix)
    if kind is FileKind.XML and not is_e_invoice(data):
        kind = None
    elif kind in (FileKind.PLAIN, FileKind.HTML) and leaf.get_content_charset():
        data = data if data.isascii() else _text(leaf).encode()
    is_linked = ("content-id" in leaf or "content-location" in leaf) and not leaf.is_attachment()
    is_embedded = is_linked and kind is not FileKind.PDF and leaf.get_content_maintype() == "image"
    return MailPart(name=name, data=data, kind=kind, is_embedded=is_embedded)


def _chosen(letter: _Letter) -> Iterator[MailPart]:
    parts = letter.attachments
    has_pictures = any(part.is_embedded for part in parts)
    if letter.body and has_pictures and _AMOUNT.search(letter.body.body_text().text):
        # The body is itself a receipt, and its pictures show the goods.
        parts = [part for part in parts if not part.is_embedded]
    parts = [part for part in parts if not _is_decoration(part)]
    for inner in letter.enclosed:
        # The body of a mail that is attached is an attachment, and needs a name.
        parts += [evolve(part, name=part.name or "attached mail") for part in _chosen(inner)]
    if letter.body and not any(part.kind for part in parts):
        yield letter.body
    yield from parts


def _is_decoration(part: MailPart) -> bool:
    """A logo, an icon or a banner."""
    if part.kind is None or part.kind not in PAGED_KINDS - {FileKind.PDF}:
        return part.is_embedded
    try:
        width, height = picture_size(part.data, part.kind)
    except CrossfootError:  # Its own row will say what is wrong with it.
        return False
    short, long = sorted((width, height))
    is_banner = part.is_embedded and width > _WIDEST_PAGE * height
    return is_banner or short < _SMALLEST_PAGE[0] or long < _SMALLEST_PAGE[1]
