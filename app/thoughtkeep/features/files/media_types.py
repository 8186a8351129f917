"""What kind of file this is. Its first bytes decide; its name only where they leave it open."""

import re
from pathlib import PurePosixPath

HEAD_BYTES = 4_096
UNKNOWN = "application/octet-stream"
DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"

_SIGNATURES = {
    "application/pdf": rb"(?:\xef\xbb\xbf)?\s*%PDF-",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/png": rb"\x89PNG\r\n",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF....WEBP",
    "image/tiff": rb"II\*\x00|MM\x00\*",
    "image/avif": rb"....ftypavi[fs]",
    "image/heic": rb"....ftyp(?:hei[cxms]|hev[cx]|m[is]f1)",
    "audio/wav": rb"RIFF....WAVE",
    "audio/ogg": rb"OggS\x00",
    "audio/flac": rb"fLaC",
    "audio/amr": rb"#!AMR",
    "video/webm": rb"\x1a\x45\xdf\xa3.*V_(?:VP|AV1|MPEG)",
    "audio/webm": rb"\x1a\x45\xdf\xa3",
    "video/mp4": rb"....ftyp(?:qt  |.*(?:avc1|hvc1|hdlr.{8}vide))",
    "audio/mp4": rb"....ftyp",
    "audio/aac": rb"\xff[\xf0\xf1\xf8\xf9]",
    "audio/mpeg": rb"ID3[\x02-\x04]|\xff[\xe2\xe3\xf2\xf3\xfa\xfb]",
    DOCX: rb"PK\x03\x04.*word/",
    "application/zip": rb"PK\x03\x04",
}
_OPENINGS = {
    "text/html": rb"(?i)\s*(?:<\?xml[^>]*>\s*)?(?:<!--[^>]*>\s*)?<(?:!doctype html|html|head|body)\b",
    "application/mbox": rb"From \S+ [^\n]*\n[\w-]+:",
    "message/rfc822": rb"(?i)(?:Received|Return-Path|Delivered-To|MIME-Version|Message-ID):",
}
_TEXT_SUFFIXES = {
    ".html": "text/html",
    ".htm": "text/html",
    ".xhtml": "text/html",
    ".eml": "message/rfc822",
    ".mbox": "application/mbox",
    ".svg": "image/svg+xml",
    ".rtf": "application/rtf",
}
# A file of such a name that does not begin as it should goes to its reader, which says what is wrong.
_BINARY_SUFFIXES = {
    ".pdf": "application/pdf",
    ".docx": DOCX,
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".png": "image/png",
    ".heic": "image/heic",
    ".mp3": "audio/mpeg",
    ".m4a": "audio/mp4",
    ".wav": "audio/wav",
}
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19]")
_UTF16 = (b"\xff\xfe", b"\xfe\xff")


def sniff(head: bytes, name: str) -> str:
    """The media type of a file that begins with `head`. What its sender claims is not asked."""
    head, suffix = head[:HEAD_BYTES], PurePosixPath(name).suffix.lower()
    signed = next((kind for kind, mark in _SIGNATURES.items() if re.match(mark, head, re.DOTALL)), None)
    if signed:
        return DOCX if (signed, suffix) == ("application/zip", ".docx") else signed
    if not head.startswith(_UTF16) and _CONTROL.search(head):
        return (_TEXT_SUFFIXES | _BINARY_SUFFIXES).get(suffix, UNKNOWN)
    opening = head.removeprefix(b"\xef\xbb\xbf")
    begun = next((kind for kind, mark in _OPENINGS.items() if re.match(mark, opening)), None)
    return begun or _TEXT_SUFFIXES.get(suffix) or _BINARY_SUFFIXES.get(suffix, "text/plain")
