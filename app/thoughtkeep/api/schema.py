"""The OpenAPI document."""

from functools import cache
from typing import Any

from litestar import Litestar, get
from litestar.handlers import HTTPRouteHandler
from litestar.openapi import OpenAPIConfig
from litestar.openapi.spec import Components, SecurityScheme

from thoughtkeep import __version__
from thoughtkeep.edge.access import HttpRequest, needs
from thoughtkeep.edge.problems import MEDIA_TYPE, ProblemDetails
from thoughtkeep.edge.queries import QueryModel

CONFIG = OpenAPIConfig(
    title="Thoughtkeep",
    version=__version__,
    description="Times are ISO 8601; one with no offset is in the user's time zone.",
    components=Components(security_schemes={"key": SecurityScheme(type="http", scheme="bearer")}),
    security=[{"key": []}],
    use_handler_docstrings=True,
    operation_id_creator=lambda handler, *_: handler.handler_name,
)

_PROBLEM = {
    "description": "A refusal or a failure.",
    "content": {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/ProblemDetails"}}},
}


@get("/api/schema", opt=needs(None), include_in_schema=False)
async def get_schema(request: HttpRequest) -> dict[str, Any]:
    return openapi_document(request.app)


@cache
def openapi_document(app: Litestar) -> dict[str, Any]:
    """Litestar's document, with our errors and the parameters of query models."""
    document: dict[str, Any] = app.openapi_schema.to_schema()
    document["components"]["schemas"]["ProblemDetails"] = ProblemDetails.model_json_schema(
        mode="serialization"
    )
    for route in app.routes:
        for handler in getattr(route, "route_handlers", ()):
            for method in handler.http_methods:
                if operation := document["paths"].get(route.path_format, {}).get(method.lower()):
                    _complete(operation, handler)
    return document


def _complete(operation: dict[str, Any], handler: HTTPRouteHandler) -> None:
    operation["responses"].pop("400", None)
    operation["responses"]["default"] = _PROBLEM
    if handler.opt.get("public"):
        operation["security"] = []
    for dependency in (handler.dependencies or {}).values():
        if isinstance(dependency, QueryModel):
            model = dependency.model.model_json_schema()
            operation.setdefault("parameters", []).extend(
                {"name": name, "in": "query", "required": name in model.get("required", ()), "schema": field}
                for name, field in model["properties"].items()
            )


routes = [get_schema]
