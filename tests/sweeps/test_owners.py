"""Every table has one folder that writes it, and goes when what it belongs to is erased."""

from collections import defaultdict

from tests.sweeps.statements import UNKNOWN, writes

# These act as the database's owner, on all tenants at once, where no owner's function can be called.
OPERATORS = {
    "core/store/schema.py": {"master_key"},
    "ops/backup/restore.py": {"account", "job", "lane"},
    "ops/master_key.py": {"account"},
}
# These compute a table's name, and are given only their own folder's.
COMPUTED = {
    "accounts/revocations.py",
    "core/store/database.py",
    "memory/graph/vectors.py",
    "memory/index/vacuum.py",
    "memory/sleep/reconcile.py",
}

CASCADES = """
    WITH RECURSIVE reached (id) AS (
        SELECT $1::text::regclass::oid
        UNION SELECT conrelid FROM pg_constraint JOIN reached ON confrelid = id WHERE confdeltype = 'c'
        AND (SELECT bool_and(attnotnull) FROM pg_attribute WHERE attrelid = conrelid AND attnum = ANY(conkey))
    )
    SELECT ARRAY(SELECT id::regclass::text FROM reached)
"""
COLUMNS = """
    SELECT relname, attname, EXISTS (
        SELECT FROM pg_constraint WHERE conrelid = c.oid AND attnum = ANY(conkey)
            AND confdeltype IN ('c', 'n')
    ) AS follows
    FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
    WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p') AND attname LIKE $1
"""


def folder_of(path):
    parts = path.split("/")[:-1]
    return "/".join(parts[: 1 if parts[0] in ("accounts", "ops") else 2])


def test_no_table_is_written_from_two_folders():
    folders = defaultdict(set)
    for table, path in writes():
        if table not in OPERATORS.get(path, ()) and UNKNOWN not in table:
            folders[table].add(folder_of(path))
    assert {table: each for table, each in folders.items() if len(each) > 1} == {}
    assert [folders[table] for table in ("thought", "thought_version", "passage", "entity", "event")] == [
        {"memory/thoughts"},
        {"memory/thoughts"},
        {"memory/index"},
        {"memory/graph"},
        {"memory/graph"},
    ]


def test_no_write_hides_its_tables_name():
    assert {path for table, path in writes() if UNKNOWN in table} <= COMPUTED


async def test_every_row_of_a_tenant_cascades_from_its_account(admin_db):
    tables = {row["relname"] for row in await admin_db.fetch(COLUMNS, "user\\_id")}
    assert "thought" in tables
    # The queue also holds the server's own jobs, so a trigger stands in for its foreign key.
    assert tables - set(await admin_db.fetchval(CASCADES, "account")) == {"job", "lane"}


async def test_nothing_but_its_tombstone_points_at_a_purged_thought(admin_db):
    columns = await admin_db.fetch(COLUMNS, "%thought\\_id")
    assert [(row["relname"], row["attname"]) for row in columns if not row["follows"]] == [
        ("purged", "thought_id")
    ]
