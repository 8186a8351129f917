"""Opening a store of a test's own, and filling it."""

from contextlib import asynccontextmanager
from dataclasses import replace
from uuid import uuid4

from tests.users import until
from thoughtkeep.accounts.accounts import NewAccount, create_account
from thoughtkeep.core.runtime import open_runtime
from thoughtkeep.core.store.database import direct_connection
from thoughtkeep.features.files.chunks import Uploads, read_bytes
from thoughtkeep.features.files.keep import keep_file
from thoughtkeep.memory.capture.write import capture
from thoughtkeep.memory.thoughts.schemas import Draft
from thoughtkeep.server.app import create_worker


@asynccontextmanager
async def opened(settings, models=None):
    """A runtime, which borrows models that are loaded already."""
    async with open_runtime(settings) as runtime:
        yield replace(runtime, models=models or runtime.models)


async def new_tenant(runtime):
    return await create_account(runtime, NewAccount(email=f"{uuid4().hex}@example.org"))


async def remember(tenant, text, **fields):
    return (await capture(tenant, Draft(text=text, **fields))).thought


async def remember_file(tenant, name, data):
    async def pieces():
        yield data

    async with Uploads(tenant) as uploads:
        return (await keep_file(tenant, await uploads.receive(pieces()), name, Draft(text=""))).thought


async def bytes_of(tenant, thought_id):
    return b"".join([piece async for piece in read_bytes(tenant, thought_id)])


async def ask(settings, sql, *parameters):
    """One value, as the role that sees every tenant."""
    async with direct_connection(settings.database_admin_url) as admin:
        return await admin.fetchval(sql, *parameters)


async def work_off(runtime):
    """Run a worker until no job is due, or waits a moment for a model or a vacuum."""
    idle = "SELECT NOT EXISTS (SELECT FROM job WHERE run_at < now() + '10 s')"
    async with create_worker(runtime).running():
        await until(lambda: ask(runtime.settings, idle))
    assert await ask(runtime.settings, "SELECT array_agg(error) FROM job WHERE error IS NOT NULL") is None
