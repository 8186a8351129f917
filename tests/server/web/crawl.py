"""Find the pages by following links, so that a sweep covers new ones too."""

import re
from urllib.parse import urlsplit

LINKS = (
    """[...document.querySelectorAll('a[href^="/"]:not([download])')].map((a) => a.getAttribute("href"))"""
)


def kind_of(address):
    """Addresses that differ only in an id or a query are one kind of page."""
    return re.sub(r"[0-9a-f-]{36}", "ID", urlsplit(address).path)


async def crawl(page, *waiting):
    """Yield one address of each kind. The caller opens it, and its links are followed."""
    waiting, seen = list(waiting), set()
    while waiting:
        address = waiting.pop(0)
        if kind_of(address) not in seen and not address.startswith(("/api/", "/login")):
            seen.add(kind_of(address))
            yield address
            waiting += await page.evaluate(LINKS)
