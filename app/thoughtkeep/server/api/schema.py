"""The OpenAPI document."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from litestar import Litestar, MediaType
from litestar.handlers import HTTPRouteHandler
from litestar.openapi import OpenAPIConfig
from litestar.openapi.plugins import JsonRenderPlugin
from litestar.openapi.spec import Components, SecurityScheme

from thoughtkeep import __version__
from thoughtkeep.server.admission.access import HttpRequest, declared
from thoughtkeep.server.admission.problems import MEDIA_TYPE, ProblemDetails
from thoughtkeep.server.admission.queries import QueryModel

_PROBLEM = {
    "description": "A refusal or a failure.",
    "content": {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/ProblemDetails"}}},
}


class Document(JsonRenderPlugin):
    def render(self, request: HttpRequest, openapi_schema: dict[str, Any]) -> bytes:
        return self.render_json(request, openapi_document(request.app))


CONFIG = OpenAPIConfig(
    title="Thoughtkeep",
    version=__version__,
    description="Times are ISO 8601; one with no offset is in the user's time zone.",
    components=Components(security_schemes={"key": SecurityScheme(type="http", scheme="bearer")}),
    security=[{"key": []}],
    path="/api/schema",
    render_plugins=[Document(path=["/", "/openapi.json"], media_type=MediaType.JSON)],
    use_handler_docstrings=True,
    operation_id_creator=lambda handler, *_: handler.handler_name,
)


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
                    _complete(operation, handler, declared(route.path_format, handler.opt))
    return document


def _complete(operation: dict[str, Any], handler: HTTPRouteHandler, options: Mapping[str, Any]) -> None:
    if reach := options.get("reach"):
        operation["x-reach"] = {"scopes": list(reach.scopes), "whole_account": reach.whole_account}
        scopes = " and ".join(reach.scopes) or "any key"
        in_words = f"{scopes}, in all spaces" if reach.whole_account else scopes
        operation["x-needs"] = "an admin user" if "operator" in options else in_words
    operation["responses"].pop("400", None)
    operation["responses"]["default"] = _PROBLEM
    operation["summary"] = operation["operationId"].replace("_", " ").capitalize()
    if handler.opt.get("public"):
        operation["security"], operation["x-needs"] = [], "nothing"
    for dependency in (handler.dependencies or {}).values():
        if isinstance(dependency, QueryModel):
            model = dependency.model.model_json_schema()
            operation.setdefault("parameters", []).extend(
                {"name": name, "in": "query", "required": name in model.get("required", ()), "schema": field}
                for name, field in model["properties"].items()
            )
