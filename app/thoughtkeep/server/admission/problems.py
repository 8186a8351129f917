"""Every error as `application/problem+json`, or to a chat app in OpenAI's format."""

import logging
from http import HTTPStatus
from typing import Any

from litestar import Response
from litestar.exceptions import HTTPException, SerializationException, ValidationException
from pydantic import ValidationError

from thoughtkeep.core.errors import Invalid, Problem, Unauthorized
from thoughtkeep.core.fields import Output, explain
from thoughtkeep.core.llm.connection import Refused
from thoughtkeep.core.llm.cut_prompts import PromptCut
from thoughtkeep.server.admission.access import HttpRequest
from thoughtkeep.server.admission.origins import base_url, repo_query

log = logging.getLogger(__name__)

MEDIA_TYPE = "application/problem+json"
OPENAI_PATHS = "/v1/"


class ProblemDetails(Output):
    type: str = "about:blank"
    title: str
    status: int
    code: str
    """Stays the same from release to release."""
    detail: str
    """The cause and the remedy."""


def details_of(problem: Problem) -> ProblemDetails:
    title = HTTPStatus(problem.status).phrase
    return ProblemDetails(title=title, status=problem.status, code=problem.code, detail=problem.detail)


def as_problem(error: Exception) -> Problem:
    """What to tell the caller about any exception. One that is our fault is logged."""
    if isinstance(error, Problem):
        return error
    if isinstance(error, ValidationError):
        return Invalid(explain(error))
    if isinstance(error, ValidationException):
        if error.extra == [{"message": "'data'", "key": "data", "source": "body"}]:
            return Invalid("The body is empty. Send a JSON object.")
        causes = error.extra[:10] if isinstance(error.extra, list) else []
        named = [
            f"{str(each.get('key', 'body'))[:120]}: {each['message'].removeprefix('Value error, ')}"
            for each in causes
        ]
        return Invalid("; ".join(named) + "." if named else error.detail)
    if isinstance(error.__cause__ or error, SerializationException):
        return Problem(
            f"The body is not valid JSON in UTF-8: {error.__cause__ or error}.", code="invalid_json"
        )
    if isinstance(error, HTTPException) and error.status_code < HTTPStatus.INTERNAL_SERVER_ERROR:
        status = HTTPStatus(error.status_code)
        remedy = " /api/schema lists the routes; an id is a UUID." if status in (404, 405) else ""
        problem = Problem(f"{error.detail}.{remedy}", code=status.name.lower())
    else:
        log.error("A request failed", exc_info=error)
        status = HTTPStatus.INTERNAL_SERVER_ERROR
        problem = Problem(
            "Something went wrong in the server. Its log has this request's id.", code="internal"
        )
    problem.status = status.value
    return problem


def as_openai_error(problem: Problem) -> tuple[int, dict[str, Any]]:
    """The status and the body that OpenAI's clients understand. They try again after a 5xx."""
    status, code = HTTPStatus.BAD_REQUEST if isinstance(problem, Refused) else problem.status, problem.code
    if isinstance(problem, PromptCut) or (isinstance(problem, Refused) and problem.too_long):
        status, code = HTTPStatus.BAD_REQUEST, "context_length_exceeded"
    kind = "server_error" if status >= HTTPStatus.INTERNAL_SERVER_ERROR else "invalid_request_error"
    return status, {"error": {"message": problem.detail, "type": kind, "param": None, "code": code}}


def problem_response(request: HttpRequest, problem: Problem) -> Response[Any]:
    headers = {}
    if problem.retry_after is not None:
        headers["Retry-After"] = str(problem.retry_after)
    if isinstance(problem, Unauthorized):
        headers["WWW-Authenticate"] = _challenge(request)
    if request.url.path.startswith(OPENAI_PATHS):
        status, body = as_openai_error(problem)
        return Response(body, status_code=status, media_type="application/json", headers=headers)
    return Response(
        details_of(problem).model_dump_json(),
        status_code=problem.status,
        media_type=MEDIA_TYPE,
        headers=headers,
    )


def _challenge(request: HttpRequest) -> str:
    path = request.scope.get("path_template", "")
    if not path.endswith("/mcp"):
        return "Bearer"
    metadata = f"{base_url(request)}/.well-known/oauth-protected-resource{path}{repo_query(request)}"
    refused = ', error="invalid_token"' if "authorization" in request.headers else ""
    return f'Bearer resource_metadata="{metadata}"{refused}'
