"""A mail, or an mbox of them: who wrote to whom, the text, and the attachments."""

import re
from collections.abc import Iterator
from contextlib import suppress
from email import message_from_bytes, policy
from email.message import EmailMessage
from typing import BinaryIO

from charset_normalizer import from_bytes

from thoughtkeep.features.files.readers.findings import About, Finding, Progress, Request, Text, Unreadable
from thoughtkeep.features.files.readers.parts import Parts
from thoughtkeep.features.files.readers.web_page import all_text

HEADERS = ("Subject", "From", "To", "Cc", "Date")
# Parsing a header takes more than linear time.
LONGEST_HEADER = 4_000
NO_SUBJECT = "(no subject)"
# Not every program escapes a sentence that begins with "From", so the time of day must follow.
_SEPARATOR = re.compile(rb"From \S* .*\d:\d\d")
_ESCAPED = re.compile(rb">+From ")


def read(stream: BinaryIO, request: Request) -> Iterator[Finding]:
    parts, is_mbox = Parts(request), request.media_type == "application/mbox"
    for data in _mails_in(stream) if is_mbox else [stream.read()]:
        mail = message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=policy.default)
        subject = _header(mail, "Subject")
        if not is_mbox:
            yield About(title=subject or None)
        with parts.trying(subject or NO_SUBJECT):
            yield from _read_mail(mail, (subject or NO_SUBJECT) if is_mbox else None, parts)
        parts.share = stream.tell() / max(request.size, 1)
        yield Progress(share=parts.share)
    parts.finish()


def _mails_in(stream: BinaryIO) -> Iterator[bytes]:
    mail = bytearray()
    for line in stream:
        if not _SEPARATOR.match(line.removeprefix(b"\xef\xbb\xbf")):
            mail += line[1:] if _ESCAPED.match(line) else line
        elif mail:
            yield bytes(mail)
            mail.clear()
    yield bytes(mail)


def _read_mail(mail: EmailMessage, place: str | None, parts: Parts) -> Iterator[Finding]:
    lines = [f"{name}: {value}" for name in HEADERS if (value := _header(mail, name))]
    if any(_is_encrypted(each) for each in mail.walk()):
        yield Text(text="\n".join(lines), part=place)
        raise Unreadable("It is encrypted. Save a decrypted copy from your mail program, and send that.")
    leaves = list(_leaves(mail))
    bodies = [_text_of(each) for each in leaves if _is_body(each)]
    lines += [f"Attachment: {name}" for each in leaves if (name := each.get_filename())]
    yield Text(text="\n\n".join(["\n".join(lines), *bodies]), part=place)
    for leaf in leaves:
        if leaf.get_content_type() == "message/rfc822":
            for inner in leaf.iter_parts():
                assert isinstance(inner, EmailMessage)
                yield from _read_mail(inner, _header(inner, "Subject") or NO_SUBJECT, parts)
        elif not _is_body(leaf):
            yield from parts.read(leaf.get_filename() or leaf.get_content_type(), _bytes_of(leaf))


def _leaves(part: EmailMessage) -> Iterator[EmailMessage]:
    """Its texts and attachments in order. Of a text that comes in several forms, the fullest."""
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        if not part.get_content_type().endswith("-signature"):
            yield part
        return
    groups = [list(_leaves(each)) for each in part.iter_parts() if isinstance(each, EmailMessage)]
    leaves = [leaf for group in groups for leaf in group]
    if part.get_content_subtype() == "alternative" and groups:
        # The plain form may say no more than "view this in a browser".
        fullest = max(groups, key=lambda group: sum(len(_text_of(e).split()) for e in group if _is_body(e)))
        leaves = [leaf for leaf in leaves if leaf in fullest or not _is_body(leaf)]
    yield from leaves


def _is_body(part: EmailMessage) -> bool:
    is_text = part.get_content_type() in ("text/plain", "text/html")
    has_lost_its_parts = part.get_content_maintype() == "multipart"
    return (is_text or has_lost_its_parts) and not part.get_filename()


def _is_encrypted(part: EmailMessage) -> bool:
    kind = part.get_content_type()
    is_smime = kind.endswith("pkcs7-mime") and part.get_param("smime-type") != "signed-data"
    return is_smime or kind == "multipart/encrypted"


def _text_of(part: EmailMessage) -> str:
    data = _bytes_of(part)
    try:
        text = data.decode(part.get_content_charset("utf-8"))
    except (LookupError, UnicodeError):  # Mail programs name charsets that are wrong, or that do not exist.
        text = str(from_bytes(data).best() or "")
    return all_text(text) if part.get_content_subtype() == "html" else text


def _bytes_of(part: EmailMessage) -> bytes:
    data = part.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""


def _header(mail: EmailMessage, name: str) -> str:
    raw = next((value for key, value in mail.raw_items() if key.lower() == name.lower()), "")[:LONGEST_HEADER]
    # As free text: the parser of addresses fails on many real ones.
    with suppress(ValueError):
        raw = policy.default.header_fetch_parse("Subject", raw)
    return " ".join(raw.encode(errors="replace").decode().split())
