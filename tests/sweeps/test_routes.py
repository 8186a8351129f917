"""What must hold for every route, also for those that are added later."""

import re
from collections import defaultdict
from uuid import uuid4

from tests.sweeps.filling import Samples, address, operations
from tests.users import http_client

PUBLIC = {
    *("/api/health", "/oauth/register", "/oauth/token"),
    *(
        "/login",
        "/logout",
        "/link/{secret:str}",
        "/login/sso",
        "/login/sso/callback",
        "/signup",
        "/sw.js",
        "/manifest.webmanifest",
    ),
}
# Discovery documents, and the app's own files.
PUBLIC_FOLDERS = ("/.well-known/", "/static/")
READS_BY_POST = {"brief_agent", "recall", "recall_memories", "export_pack"}


def every_route(app):
    for route in app.routes:
        for method in sorted(route.methods - {"OPTIONS"}) or ["POST"]:
            yield (
                method,
                route.path,
                re.sub(r"{\w+(:\w+)?}", lambda m: "1" if m[1] == ":int" else str(uuid4()), route.path),
            )


async def test_every_route_refuses_a_missing_or_wrong_key(server):
    open_routes, closed = set(), 0
    for api_key in (None, "tk_" + "x" * 43):
        async with http_client(server.url, api_key) as client:
            for method, template, path in every_route(server.app):
                reply = await client.request(method, path)
                if reply.status_code == 401 or reply.headers.get("location", "").startswith("/login?next="):
                    closed += 1
                elif not template.startswith(PUBLIC_FOLDERS):
                    open_routes.add(template)
    assert open_routes == PUBLIC
    assert closed > 100


async def test_a_key_that_only_reads_can_call_nothing_that_writes(user):
    reader, allowed = await user.with_key(scopes=["read:all"]), set()
    async for document, method, path, operation in operations(user, "POST", "PUT", "PATCH", "DELETE"):
        samples = Samples("word", document, str(uuid4()))
        if (
            await reader.client.request(method, address(path, operation, samples, defaultdict(list)))
        ).status_code != 403:
            allowed.add(operation["operationId"])
    assert allowed == READS_BY_POST


async def test_every_operation_has_a_name_of_its_own_and_a_description(user):
    found = [each async for *_, each in operations(user, "GET", "POST", "PUT", "PATCH", "DELETE")]
    assert len({each["operationId"] for each in found}) == len(found)
    assert [each["operationId"] for each in found if not each.get("description")] == []
