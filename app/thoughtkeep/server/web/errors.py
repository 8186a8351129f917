"""What a browser sees when a page fails, or a page's script."""

from litestar import post
from litestar.params import JSONBody

from thoughtkeep.core.errors import Problem
from thoughtkeep.core.fields import Input
from thoughtkeep.server.web.render import Page, PageRequest, page, reader_language
from thoughtkeep.server.web.wording import say, say_problem


class Message(Input):
    text: str


def error_page(request: PageRequest, status: int, detail: str) -> Page:
    """The problem's cause and remedy, with a way back."""
    return page(request, "error.html", status_code=status, status=status, detail=detail)


def for_script(request: PageRequest, problem: Problem) -> Problem:
    """The same problem, with a detail that a page can show as it is."""
    problem.detail = say_problem(problem, reader_language(request))
    return problem


@post("/wording", status_code=200)
async def word_message(request: PageRequest, data: JSONBody[Message]) -> Message:
    """For the warnings within a reply of the API, which a script wants to show."""
    return Message(text=say(data.text, reader_language(request)))


routes = [word_message]
