"""Plain cases, on which any weights worth shipping agree."""

OLD_HOME = "I live at 12 Mill Lane in Leeds"
NEW_HOME = "We moved house, I now live at 4 Station Road in Otley"
ALLERGY = "I am allergic to penicillin"


async def moved(user, **fields):
    old = await user.capture(OLD_HOME, captured_at="2025-01-10T09:00", **fields)
    new = await user.capture(NEW_HOME, captured_at="2025-06-10T09:00", **fields)
    await user.settled()
    return old["id"], new["id"]


async def unrelated(user):
    """Two thoughts that only the user could link."""
    old = await user.capture(ALLERGY, captured_at="2025-01-10T09:00")
    new = await user.capture("The clinic rang with the results", captured_at="2025-06-10T09:00")
    await user.settled()
    return old["id"], new["id"]


async def outdated_by(user, thought_id):
    return (await user.call("GET", f"/api/thoughts/{thought_id}"))["outdated_by"]


async def settle(user, thought_id, verdict, by=None):
    return await user.call("POST", f"/api/thoughts/{thought_id}/verdict", {"verdict": verdict, "by": by})


async def edit(user, thought_id, **fields):
    await user.call("PATCH", f"/api/thoughts/{thought_id}", fields)
    await user.settled()


async def profile(user, **when):
    return [line["text"] for line in (await user.call("GET", "/api/profile", **when))["items"]]


async def tool(user, name, **arguments):
    async with user.mcp() as client:
        reply = await client.call_tool(name, arguments)
    assert not reply.is_error, reply.content
    return reply.structured_content
