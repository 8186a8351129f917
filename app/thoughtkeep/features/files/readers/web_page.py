"""A web page's title and main text. Nothing that it refers to is fetched."""

from collections.abc import Iterator
from typing import Any, BinaryIO

from charset_normalizer import from_fp
from lxml import etree, html

from thoughtkeep.features.files.readers.findings import About, Finding, Request, Text, Unreadable

_UNSEEN = ("script", "style", "template", "title", "svg")
_BLOCKS = ("p", "div", "br", "li", "tr", "dt", "dd", "pre", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6")


def read(stream: BinaryIO, request: Request) -> Iterator[Finding]:
    import trafilatura  # It takes a second to import, and mail does without it.

    source = str(from_fp(stream).best() or "")
    page = _parse(source)
    title = page.xpath("normalize-space(//meta[@property='og:title']/@content)") or page.xpath(
        "normalize-space((//title[not(ancestor::svg)] | //h1)[1])"
    )
    yield About(title=str(title) or None)
    text = trafilatura.extract(page, favor_recall=True, include_comments=False) or all_text(source)
    if not text:
        raise Unreadable("It has no text: a script may fill it. Print the page to a PDF, and send that.")
    yield Text(text=text if title in text else f"{title}\n\n{text}")


def all_text(source: str) -> str:
    """All that a page shows, a line for each block."""
    page = _parse(" ".join(source.split()))
    etree.strip_elements(page, *_UNSEEN, with_tail=False)
    for element in page.iter(*_BLOCKS, "td", "th"):
        gap = "\n" if element.tag in _BLOCKS else " "
        element.text, element.tail = gap + (element.text or ""), gap + (element.tail or "")
    lines = (" ".join(line.split()) for line in page.text_content().splitlines())
    return "\n".join(filter(None, lines))


def _parse(source: str) -> Any:
    # Without `huge_tree`, all that follows 255 unclosed tags is dropped.
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    page = etree.fromstring(source.translate(_CONTROLS).encode(errors="replace") or b" ", parser)
    return html.Element("html") if page is None else page


# lxml reads these, and then refuses to write them.
_CONTROLS = dict.fromkeys([*range(9), 11, 12, *range(14, 32), 0xFFFE, 0xFFFF], " ")
