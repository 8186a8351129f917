"""One account is filled through every route and tool. Nobody else may see or change any of it."""

import io
import re
import zipfile
from uuid import uuid4

import pytest

from tests.sweeps.filling import Samples, address, fill, ids_by_collection, operations, read_everything
from tests.users import User
from thoughtkeep.accounts.accounts import NewAccount, create_account
from thoughtkeep.accounts.keys import KeyRequest, create_key
from thoughtkeep.core.store.database import direct_connection
from thoughtkeep.core.tenant import Scope

WORD = "quenbyzorblat"
VECTOR = re.compile(r"(-?\d\.\d+(e-?\d+)?, ?){16}")
TABLES = """
    SELECT relname, relkind::text, relrowsecurity AND relforcerowsecurity AS forced, reloptions,
           relname = 'account'
               OR EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND attname = 'user_id')
               AS has_tenant,
           has_table_privilege('thoughtkeep_app', oid, 'SELECT, INSERT, UPDATE, DELETE, TRUNCATE') AS granted
    FROM pg_class c WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p', 'v', 'm')
        AND relname <> 'backup_state'  -- One row about the server, which every status shows.
"""


@pytest.fixture(scope="module")
async def owner(runtime, server):
    tenant = await create_account(runtime, NewAccount(email=f"{uuid4().hex}@example.org"))
    owner = User(tenant, (await create_key(tenant, KeyRequest(scopes=list(Scope)))).api_key, server.url)
    await fill(owner, WORD)
    await owner.settled()
    yield owner
    await owner.close()


def text_of(reply):
    if reply.headers["content-type"] != "application/zip":
        return reply.text
    with zipfile.ZipFile(io.BytesIO(reply.content)) as archive:
        return "".join(archive.read(name).decode() for name in archive.namelist())


def holding_the_word(replies):
    return [path for path, reply in replies.items() if WORD in text_of(reply).lower()]


async def test_every_table_is_either_behind_forced_rls_or_out_of_the_servers_reach(admin_db):
    tables = await admin_db.fetch(TABLES)
    for table in tables:
        if table["relkind"] == "v":
            assert "security_invoker=true" in table["reloptions"], table["relname"]
        else:
            assert table["forced"] if table["has_tenant"] else not table["granted"], table["relname"]
    assert len(tables) > 20


async def test_the_tenant_leads_every_primary_and_foreign_key(admin_db):
    stray = await admin_db.fetch(
        """
        SELECT conname FROM pg_constraint JOIN pg_attribute a ON attrelid = conrelid AND attname = 'user_id'
        WHERE contype IN ('p', 'f') AND connamespace = 'public'::regnamespace AND conkey[1] <> a.attnum
        """
    )
    assert stray == []


async def test_no_definer_function_is_public_or_trusts_the_callers_search_path(admin_db):
    functions = await admin_db.fetch(
        """
        SELECT proname, has_function_privilege('public', oid, 'EXECUTE') AS public,
               array_to_string(proconfig, ' ') ~ 'search_path=.*pg_temp' AS pinned
        FROM pg_proc WHERE prosecdef AND prorettype <> 'trigger'::regtype
        """
    )
    assert functions
    assert [each["proname"] for each in functions if each["public"] or not each["pinned"]] == []


async def test_no_table_shows_a_row_with_no_tenant_set_or_to_another_tenant(owner, settings, admin_db):
    names = [table["relname"] for table in await admin_db.fetch(TABLES) if table["granted"]]
    filled = [name for name in names if await admin_db.fetchval(f"SELECT count(*) FROM {name}")]
    assert len(filled) > len(names) / 2
    async with direct_connection(settings.database_url) as connection:
        for tenant in (None, "", str(uuid4())):
            if tenant is not None:
                await connection.execute("SELECT set_config('app.current_user_id', $1, false)", tenant)
            assert [name for name in names if await connection.fetchval(f"SELECT count(*) FROM {name}")] == []


async def test_another_user_finds_nothing_under_any_of_the_owners_ids(owner, other_user):
    ids = await ids_by_collection(owner)
    assert len(holding_the_word(await read_everything(owner, ids))) > 10
    assert holding_the_word(await read_everything(other_user, ids)) == []
    assert await other_user.recall(WORD, all_spaces=True) == []
    async for document, method, path, operation in operations(owner, "GET", "POST", "PUT", "PATCH", "DELETE"):
        if "id}" in path and not path.startswith("/api/admin"):
            samples = Samples("theirs", document, ids["/api/thoughts"][0])
            schema = (
                operation.get("requestBody", {}).get("content", {}).get("application/json", {}).get("schema")
            )
            body = samples.bodies(schema)[0] if schema else None
            reply = await other_user.client.request(method, address(path, operation, samples, ids), json=body)
            assert reply.status_code == 404, f"{method} {path}: {reply.text}"


async def test_a_key_limited_to_another_space_finds_nothing_either(owner):
    await owner.capture("Nothing special", space="elsewhere")
    limited = await owner.with_key(spaces=["elsewhere"])
    assert holding_the_word(await read_everything(limited, await ids_by_collection(owner))) == []
    assert WORD not in str(await limited.recall(WORD, all_spaces=True)).lower()


async def test_no_reply_holds_a_vector(owner):
    replies = await read_everything(owner, await ids_by_collection(owner), WORD)
    replies["/api/recall"] = await owner.client.post("/api/recall", json={"query": WORD, "explain": True})
    assert VECTOR.search(str([0.125] * 384))
    assert [path for path, reply in replies.items() if VECTOR.search(text_of(reply))] == []
