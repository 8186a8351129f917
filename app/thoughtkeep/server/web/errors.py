"""What a browser sees when a page fails."""

from thoughtkeep.server.web.render import Page, PageRequest, page


def error_page(request: PageRequest, status: int, detail: str) -> Page:
    """The problem's cause and remedy, with a way back."""
    return page(request, "error.html", status_code=status, status=status, detail=detail)
