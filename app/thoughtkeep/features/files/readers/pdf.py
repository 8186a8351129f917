"""The text of a PDF, a page at a time. A page that is a picture is read as one."""

import math
from collections.abc import Iterator
from contextlib import closing
from typing import BinaryIO

import pypdfium2 as pdfium

from thoughtkeep.features.files.readers.findings import About, Finding, Progress, Request, Text, Unreadable
from thoughtkeep.features.files.readers.thumbnails import SIDE, thumbnail_of

# What PDFium puts for the hyphen of a word that goes on in the next line.
_LINE_END_HYPHENS = str.maketrans("", "", "\x02\ufffe")
# A scan may carry a little real text, such as a scanner's stamp or a page number.
LONGEST_STAMP = 200
LEAST_SCANNED_SHARE = 0.25
SCAN_PIXELS = 6_000_000


def read(stream: BinaryIO, request: Request) -> Iterator[Finding]:
    with closing(_open(stream)) as document:
        pages, damaged = min(len(document), request.max_pages), []
        yield About(title=document.get_metadata_value("Title") or None, pages=len(document))
        for number in range(1, pages + 1):
            try:
                with closing(document[number - 1]) as page:
                    yield Text(text=_text_of(page), page=number)
                    if number == 1:
                        yield thumbnail_of(page.render(scale=SIDE / max(page.get_size())).to_pil())
            except pdfium.PdfiumError:
                damaged.append(number)
            yield Progress(share=number / pages)
        if len(document) > pages:
            raise Unreadable(
                f"It has {len(document):,} pages, and only the limit of {pages:,} was read. Split it."
            )
        if damaged:
            raise Unreadable(
                f"Some pages are damaged, from page {damaged[0]} on. Save it again, and send that."
            )


def _open(stream: BinaryIO) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(stream)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise Unreadable(
                "It is encrypted with a password. Save a copy without one, and send that."
            ) from None
        raise Unreadable("It is damaged or cut off, or no PDF. Save it again, and send that.") from None


def _text_of(page: pdfium.PdfPage) -> str:
    with closing(page.get_textpage()) as layer:
        text = str(layer.get_text_range()).translate(_LINE_END_HYPHENS).strip()
    if len(text) > LONGEST_STAMP or not _is_scanned(page, text):
        return text
    from thoughtkeep.features.files.readers.ocr import text_in  # Most PDFs do without its libraries.

    scan = page.render(scale=math.sqrt(SCAN_PIXELS / math.prod(page.get_size()))).to_pil()
    return max(text, text_in(scan.convert("RGB")), key=len)


def _is_scanned(page: pdfium.PdfPage, text: str) -> bool:
    if not text:  # Letters may be drawn as outlines, too.
        return next(page.get_objects(), None) is not None
    # Some programs wrap the scan in a form.
    kinds = (pdfium.raw.FPDF_PAGEOBJ_IMAGE, pdfium.raw.FPDF_PAGEOBJ_FORM)
    boxes = (each.get_bounds() for each in page.get_objects(kinds, max_depth=1))
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(covered > LEAST_SCANNED_SHARE * math.prod(page.get_size()))
