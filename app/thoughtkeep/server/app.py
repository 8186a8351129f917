"""The only wiring: the doors on one Litestar app, and the features' jobs on one worker."""

import gc
import logging
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any
from urllib.parse import urlencode

import uvicorn
from litestar import Litestar, Response, Router
from litestar.config.cors import CORSConfig
from litestar.datastructures import State
from litestar.response import Redirect
from litestar.types import Scope

from thoughtkeep.core.discovery import exported
from thoughtkeep.core.errors import Unauthorized
from thoughtkeep.core.jobs.kinds import JobKind, ServerJobKind
from thoughtkeep.core.jobs.worker import Worker
from thoughtkeep.core.llm import health as llm_health
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.features.files import health as file_health
from thoughtkeep.features.files import jobs as file_jobs
from thoughtkeep.features.links import jobs as link_jobs
from thoughtkeep.features.reminders import health as reminder_health
from thoughtkeep.features.reminders import jobs as reminder_jobs
from thoughtkeep.features.transfer import jobs as transfer_jobs
from thoughtkeep.features.usage import activity
from thoughtkeep.memory.enrich import jobs as enrich_jobs
from thoughtkeep.memory.facts import jobs as facts_jobs
from thoughtkeep.memory.graph import jobs as graph_jobs
from thoughtkeep.memory.index import jobs as index_jobs
from thoughtkeep.memory.recall.reinforce import reinforced
from thoughtkeep.memory.sleep import jobs as sleep_jobs
from thoughtkeep.memory.thoughts import jobs as thought_jobs
from thoughtkeep.ops import health as ops_health
from thoughtkeep.ops import jobs as ops_jobs
from thoughtkeep.ops.metrics import observe_request
from thoughtkeep.server.admission.access import ACCOUNT_HEADER, DEPENDENCIES, HttpRequest
from thoughtkeep.server.admission.heads import BoundedHeads
from thoughtkeep.server.admission.middleware import Admission, observed
from thoughtkeep.server.admission.problems import as_problem, problem_response
from thoughtkeep.server.admission.replies import written_in_background
from thoughtkeep.server.api import schema
from thoughtkeep.server.mcp.routes import McpRoutes
from thoughtkeep.server.web.errors import error_page, for_script
from thoughtkeep.server.web.repeats import AnswerOnce

log = logging.getLogger("thoughtkeep.server")

GRACE_SECONDS = 10
KEEP_ALIVE_SECONDS = 75

JOB_KINDS: list[JobKind | ServerJobKind] = [
    *thought_jobs.KINDS,
    *index_jobs.KINDS,
    *graph_jobs.KINDS,
    *enrich_jobs.KINDS,
    *facts_jobs.KINDS,
    *sleep_jobs.KINDS,
    *reminder_jobs.KINDS,
    *transfer_jobs.KINDS,
    *file_jobs.KINDS,
    *link_jobs.KINDS,
    *ops_jobs.KINDS,
]
ON_START = [index_jobs.on_start, sleep_jobs.on_start, ops_jobs.on_start]
HEALTH_CHECKS = [llm_health.degraded, reminder_health.degraded, file_health.degraded, ops_health.degraded]


def create_app(runtime: Runtime) -> Litestar:
    mcp = McpRoutes(runtime.settings)

    @asynccontextmanager
    async def lifespan(app: Litestar) -> AsyncIterator[None]:
        async with mcp.running():
            yield
        await reinforced()
        await activity.close(runtime)

    origins = runtime.settings.allowed_origins
    return Litestar(
        [
            *exported("thoughtkeep.server.api", "routes"),
            *mcp.routes,
            Router(
                "/",
                route_handlers=exported("thoughtkeep.server.web", "routes"),
                middleware=[AnswerOnce()],
                include_in_schema=False,
            ),
        ],
        state=State({"runtime": runtime, "health_checks": HEALTH_CHECKS}),
        dependencies=DEPENDENCIES,
        middleware=[Admission(runtime)],
        after_request=written_in_background(runtime),
        exception_handlers={Exception: _render_error, 500: _render_error},
        cors_config=CORSConfig(origins, expose_headers=["WWW-Authenticate", "Retry-After"])
        if origins
        else None,
        openapi_config=schema.CONFIG,
        request_max_body_size=None,  # Admission enforces the limit.
        logging_config=None,
        lifespan=[lifespan],
    )


class WebServer(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        # uvicorn would raise the signal again when it is done, before the worker and Postgres have stopped.
        yield


def web_server(runtime: Runtime, app: Litestar) -> WebServer:
    proxies = runtime.settings.trusted_proxies
    config = uvicorn.Config(
        observed(app, _observe),
        interface="asgi3",
        http=BoundedHeads,
        ws="none",
        proxy_headers=bool(proxies),
        forwarded_allow_ips=proxies,
        server_header=False,
        log_config=None,
        access_log=False,
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=GRACE_SECONDS,
    )
    return WebServer(config)


def create_worker(runtime: Runtime) -> Worker:
    return Worker(runtime, JOB_KINDS)


async def start_features(runtime: Runtime) -> None:
    """Start loading the models, and let each feature catch up with the settings.

    Call it after `create_app`. Both parse Python, which in 3.11 can fail when two threads do it at once.
    """
    gc.freeze()  # What is loaded by now stays, and the collector need not walk it during a request.
    runtime.models.start()
    for on_start in ON_START:
        await on_start(runtime)


def _render_error(request: HttpRequest, error: Exception) -> Response[Any]:
    problem = as_problem(error)
    is_page = not request.url.path.startswith(("/api/", "/v1/", "/mcp", "/.well-known/"))
    if is_page and isinstance(problem, Unauthorized) and request.method == "GET":
        wanted = request.url.path + (f"?{request.url.query}" if request.url.query else "")
        return Redirect(f"/login?{urlencode({'next': wanted})}", status_code=303)
    if is_page and "text/html" in request.headers.get("accept", ""):
        return error_page(request, problem.status, problem.detail)
    return problem_response(
        request, for_script(request, problem) if ACCOUNT_HEADER in request.headers else problem
    )


def _observe(scope: Scope, status: int, seconds: float) -> None:
    # The route's template, since a path or a query may hold a user's words.
    method, route = str(scope.get("method")), scope.get("path_template", "unknown")
    fields = {"method": method, "route": route, "status": status, "ms": round(seconds * 1000, 1)}
    observe_request(method, route, status, seconds)
    if tenant := scope.get("state", {}).get("tenant"):
        activity.record_request(tenant, method, route, status, seconds)
    log.info("request", extra={"fields": fields})
