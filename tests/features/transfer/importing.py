"""Importing through the public routes."""

import json

from tests.users import until


async def upload(user, content, name="upload", **options):
    data = content if isinstance(content, str | bytes) else json.dumps(content)
    reply = await user.client.post(
        "/api/imports", files={"file": (name, data.encode() if isinstance(data, str) else data)}, data=options
    )
    assert reply.status_code == 202, reply.text
    return reply.json()


async def finished(user, started):
    async def ended():
        state = await user.call("GET", f"/api/imports/{started['id']}")
        return state["state"] not in ("running", "undoing") and state

    return await until(ended)


async def imported(user, content, name="upload", **options):
    return await finished(user, await upload(user, content, name, **options))


async def undone(user, done):
    return await finished(user, await user.call("DELETE", f"/api/imports/{done['id']}"))


async def thoughts(user, **filters):
    return (await user.call("GET", "/api/thoughts", limit=100, **filters))["items"]
