"""Erasing an account."""

from tests.users import until
from thoughtkeep.features.usage import activity
from thoughtkeep.ops.backup.erasures import read_erasures
from thoughtkeep.ops.backup.folder import backup_dir


async def rows_of(admin_db, user_id):
    tables = await admin_db.fetch(
        "SELECT table_name FROM information_schema.columns JOIN pg_tables ON tablename = table_name"
        " WHERE table_schema = 'public' AND column_name = 'user_id'"
    )
    counts = {
        table: await admin_db.fetchval(f"SELECT count(*) FROM {table} WHERE user_id = $1", user_id)
        for (table,) in tables
    }
    counts["account"] = await admin_db.fetchval("SELECT count(*) FROM account WHERE id = $1", user_id)
    counts["graph"] = await admin_db.fetchval("SELECT count(to_regnamespace($1))", f"graph_{user_id.hex}")
    return {table: count for table, count in counts.items() if count}


async def counted(admin_db, user):
    """Have the user's activity written now, or it could arrive between two counts of their rows."""
    await activity.flush(user.tenant.runtime, user.id)
    await until(lambda: admin_db.fetchval("SELECT count(*) FROM activity WHERE user_id = $1", user.id))


async def test_it_takes_the_key_every_row_and_the_graph_and_nothing_of_another(
    user, other_user, admin_db, settings
):
    for each in (user, other_user):
        await each.capture("Yesterday Anna Schmidt flew to Berlin", tags=["travel"])
        await each.settled()
        await counted(admin_db, each)
    assert {"account", "thought", "entity", "graph", "activity"} <= set(await rows_of(admin_db, user.id))
    others = await rows_of(admin_db, other_user.id)

    await user.call("DELETE", "/api/account", confirm=user.tenant.email.upper())

    assert await rows_of(admin_db, user.id) == {}
    assert await rows_of(admin_db, other_user.id) == others
    assert (await user.client.get("/api/status")).status_code == 401
    await until(lambda: user.id in read_erasures(backup_dir(settings)).accounts)


async def test_it_needs_the_address_and_the_admin_scope(user):
    reply = await user.client.delete("/api/account")
    assert (reply.status_code, reply.json()["code"]) == (422, "confirmation_needed")
    writer = await user.with_key(scopes=["read:all", "write:all"])
    reply = await writer.client.delete("/api/account", params={"confirm": user.tenant.email})
    assert reply.status_code == 403
    assert (await user.client.get("/api/status")).status_code == 200
