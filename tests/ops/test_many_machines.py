"""Two web processes and two workers share one Postgres through PgBouncer in transaction mode."""

import asyncio
import os
import re
import subprocess
from contextlib import AsyncExitStack
from types import SimpleNamespace

import pytest

from evals.faults.pooler import pgbouncer
from tests.ops.stores import ask, new_tenant, opened
from tests.processes import SOURCE, THOUGHTKEEP, Spawned
from tests.users import Caller, http_client, until
from thoughtkeep.accounts.keys import KeyRequest, create_key
from thoughtkeep.accounts.passwords import set_password
from thoughtkeep.core.sealing.master import read_master_keys
from thoughtkeep.core.store.embedded import running_postgres
from thoughtkeep.core.tenant import Scope

RATE_LIMIT = 150
FAILED_SIGN_INS = 4
PASSWORD = "correct horse battery"
# Fewer server connections than clients, so that tenants really take turns on each.
POOLED = 3
CONFIG = f"""
prepared_statements = false
rate_limit = {RATE_LIMIT}
max_failed_sign_ins = {FAILED_SIGN_INS}
rerank_model = "off"
entity_model = "off"
"""


@pytest.fixture(scope="module")
async def fleet(new_cluster, tmp_path_factory):
    """Each process has a data folder of its own, as it would on a machine of its own."""
    settings = new_cluster()
    async with AsyncExitStack() as stack:
        runtime = await stack.enter_async_context(opened(settings))
        pooled_url = stack.enter_context(pgbouncer(running_postgres(settings.data_dir), POOLED))
        shared = {
            "DATABASE_URL": pooled_url,
            "DATABASE_ADMIN_URL": settings.database_admin_url,
            "TENANT_MASTER_KEY": read_master_keys(settings)[0],
        }
        folders = [tmp_path_factory.mktemp("machine") for _ in range(4)]
        for folder in folders:
            (folder / "config.toml").write_text(CONFIG)
        workers = []
        for folder in folders[:2]:
            env = {**os.environ, **shared, "PYTHONPATH": str(SOURCE), "THOUGHTKEEP_DATA_DIR": str(folder)}
            workers.append(stack.enter_context(subprocess.Popen([*THOUGHTKEEP, "worker"], env=env)))
            stack.callback(workers[-1].terminate)
        webs = [Spawned(folder, shared) for folder in folders[2:]]
        for web in webs:
            stack.push_async_callback(web.stop)
        await asyncio.gather(*(web.start("--no-worker") for web in webs))
        yield SimpleNamespace(runtime=runtime, webs=webs, workers=workers)


@pytest.fixture
async def account(fleet):
    """Makes an account, and gives its tenant and a caller at each web process."""
    async with AsyncExitStack() as stack:

        async def make():
            tenant = await new_tenant(fleet.runtime)
            key = await create_key(tenant, KeyRequest(name="tests", scopes=list(Scope)))
            callers = [Caller(key.api_key, web.url) for web in fleet.webs]
            for caller in callers:
                stack.push_async_callback(caller.close)
            return tenant, *callers

        yield make


async def enriched(fleet):
    waiting = "SELECT NOT EXISTS (SELECT FROM thought WHERE enriched_version < version)"
    await until(lambda: ask(fleet.runtime.settings, waiting))
    assert await ask(fleet.runtime.settings, "SELECT count(error) FROM job") == 0


async def sign_in(browser, url, email, password):
    token = re.search(r'name="form_token" value="(\w+)"', (await browser.get(f"{url}/login")).text)[1]
    return await browser.post(
        f"{url}/login", data={"email": email, "password": password, "form_token": token}
    )


async def test_what_one_process_captures_the_other_recalls_and_tenants_stay_apart(fleet, account):
    owners = {name: (await account())[1:] for name in ("Ana", "Ben", "Cleo")}
    await asyncio.gather(
        *(
            caller.capture(f"{name} keeps spare bicycle key {n} under a flowerpot", client_id=str(n))
            for name, callers in owners.items()
            for n in range(6)
            for caller in callers
        )
    )
    await enriched(fleet)
    for name, callers in owners.items():
        for caller in callers:
            listed = (await caller.call("GET", "/api/thoughts"))["items"]
            assert [thought["text"].split()[0] for thought in listed] == [name] * 6
            found = await caller.recall("bicycle")
            assert {result["text"].split()[0] for result in found} == {name}


async def test_a_revoked_key_stops_working_everywhere_at_once(fleet, account):
    _, here, there = await account()
    key = await here.call("POST", "/api/keys", {"name": "doomed"})
    headers = {"Authorization": f"Bearer {key['api_key']}"}
    assert (await there.client.get("/api/status", headers=headers)).status_code == 200
    await here.call("DELETE", f"/api/keys/{key['id']}")
    assert (await there.client.get("/api/status", headers=headers)).status_code == 401


async def test_the_rate_limit_is_shared(account):
    _, *callers = await account()
    replies = [await caller.client.get("/api/account") for _ in range(RATE_LIMIT) for caller in callers]
    assert {reply.status_code for reply in replies} == {200, 429}
    assert sum(reply.is_success for reply in replies) <= RATE_LIMIT


async def test_a_session_holds_at_both_and_failed_sign_ins_add_up(fleet, account):
    tenant, *_ = await account()
    await set_password(tenant, PASSWORD)
    here, there = (web.url for web in fleet.webs)
    async with http_client(here) as browser:
        assert (await sign_in(browser, here, tenant.email, PASSWORD)).is_redirect
        assert (await browser.get(f"{there}/api/account")).json()["email"] == tenant.email
    async with http_client(here) as guesser:
        for url in [here, there] * (FAILED_SIGN_INS // 2):
            assert (await sign_in(guesser, url, tenant.email, "a wrong password")).status_code == 403
        for url in (here, there):
            assert (await sign_in(guesser, url, tenant.email, PASSWORD)).status_code == 429


async def test_one_worker_carries_on_when_the_other_stops(fleet, account):
    _, here, _ = await account()
    fleet.workers[0].terminate()
    assert await asyncio.to_thread(fleet.workers[0].wait) == 0
    await here.capture("The second worker enriches this")
    await enriched(fleet)
