"""The text of a Word document, with its tracked changes accepted."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO, BinaryIO
from xml.etree import ElementTree

from thoughtkeep.features.files.readers.findings import About, Finding, Request, Text, Unreadable
from thoughtkeep.features.files.readers.parts import Parts

MOST_UNPACKED_BYTES = 2**29
_OLE = b"\xd0\xcf\x11\xe0"
_BODY = re.compile(r"word/document\d*\.xml")
_AROUND = re.compile(r"word/(?:footnotes|endnotes|comments|header\d*|footer\d*)\.xml")
_PROPERTIES = "docProps/core.xml"
# A text box is saved twice, and moved text in both its places. A paragraph's tab stops are no tabs.
_SKIPPED = ("Fallback", "moveFrom", "pPr")
_MARKS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "tr": "\n", "tc": "| "}


def read(stream: BinaryIO, request: Request) -> Iterator[Finding]:
    if stream.read(len(_OLE)) == _OLE:
        raise Unreadable(
            "It is encrypted with a password, or in Word's old format. Save it as a docx with no password, "
            "and send that."
        )
    try:
        with zipfile.ZipFile(stream) as archive:
            yield from _read(archive, request)
    except (zipfile.BadZipFile, zlib.error, ElementTree.ParseError):
        raise Unreadable("It is damaged or cut off, or no docx. Save it again, and send that.") from None


def _read(archive: zipfile.ZipFile, request: Request) -> Iterator[Finding]:
    if sum(each.file_size for each in archive.infolist()) > MOST_UNPACKED_BYTES:
        raise Unreadable(f"It unpacks to more than the limit of {MOST_UNPACKED_BYTES:,} bytes. Split it.")
    names = archive.namelist()
    if not any(map(_BODY.fullmatch, names)):
        raise zipfile.BadZipFile
    if _PROPERTIES in names:
        yield About(title=ElementTree.fromstring(archive.read(_PROPERTIES)).findtext("{*}title") or None)
    body = "".join(_text_of(archive.open(name)) for name in filter(_BODY.fullmatch, names))
    yield Text(text=body)
    around = dict.fromkeys(_text_of(archive.open(name)) for name in filter(_AROUND.fullmatch, names))
    yield Text(text="\n".join(around))
    if not body:  # It is scans or photos that were pasted in.
        parts = Parts(request)
        for name in names:
            if name.startswith("word/media/"):
                yield from parts.read(name.rpartition("/")[2], archive.read(name))
        parts.finish()


def _text_of(xml: IO[bytes]) -> str:
    pieces: list[str] = []
    inside = dict.fromkeys((*_SKIPPED, "tc"), 0)
    for event, element in ElementTree.iterparse(xml, ("start", "end")):
        tag = element.tag.rpartition("}")[2]
        if tag in inside:
            inside[tag] += 1 if event == "start" else -1
        if event == "start":
            continue
        if not any(inside[each] for each in _SKIPPED):
            if tag == "p":
                pieces.append(" " if inside["tc"] else "\n")  # A table's row stays on one line.
            elif piece := element.text if tag == "t" else _MARKS.get(tag):
                pieces.append(piece)
        element.clear()
    return "".join(pieces).replace(" | \n", "\n").strip()
