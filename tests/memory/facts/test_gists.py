import asyncio
from uuid import UUID

from thoughtkeep.memory.index import gists


async def unread(user, text):
    """A thought with its gist taken away, and what makes that again."""
    thought, tenant = UUID((await user.capture(text))["id"]), user.tenant
    await user.settled()
    async with tenant.transaction() as db:
        await db.run("DELETE FROM gist")
    model = tenant.runtime.models.gist_model("en")
    return thought, lambda: gists.make_gists(tenant, model, gists.gists_of(tenant), [thought])


async def versions(user):
    async with user.tenant.transaction() as db:
        return await db.column("SELECT version FROM gist")


async def test_two_jobs_for_one_thought_take_turns(user, monkeypatch):
    _, make = await unread(user, "I live in Leeds")
    insert = gists.insert_vectors

    async def slowly(*arguments):
        await insert(*arguments)
        await asyncio.sleep(0.5)

    monkeypatch.setattr(gists, "insert_vectors", slowly)
    await asyncio.gather(make(), make())
    assert await versions(user) == [1]


async def test_a_slow_job_does_not_replace_the_gist_of_a_later_edit(user, monkeypatch):
    thought, make = await unread(user, "I live in Leeds")
    read, loop = gists._read, asyncio.get_running_loop()

    async def edit():
        await user.call("PATCH", f"/api/thoughts/{thought}", {"text": "I live in York"})
        await user.settled()

    def overtaken(*arguments):
        monkeypatch.setattr(gists, "_read", read)
        asyncio.run_coroutine_threadsafe(edit(), loop).result()
        return read(*arguments)

    monkeypatch.setattr(gists, "_read", overtaken)
    await make()
    assert await versions(user) == [2]
