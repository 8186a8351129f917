"""Making, pruning and scheduling backups, and rotating the key that they need."""

import asyncio
import subprocess
from datetime import datetime

import pytest
from pydantic import SecretStr

from tests.ops.stores import ask, bytes_of, new_tenant, opened, remember, remember_file
from thoughtkeep.core.errors import Conflict, DatabaseUnavailable, NotFound
from thoughtkeep.core.sealing.master import key_file, master_key_id, new_master_key, read_master_keys
from thoughtkeep.core.store.embedded import client_binaries
from thoughtkeep.core.tenant import load_tenant
from thoughtkeep.memory.thoughts.read import get_thought
from thoughtkeep.ops import health, master_key
from thoughtkeep.ops.backup import create
from thoughtkeep.ops.backup.create import create_backup, prune_backups
from thoughtkeep.ops.backup.erasures import ERASED, copy_erasures, read_erasures
from thoughtkeep.ops.backup.folder import DUMP, MANIFEST, list_backups, verified_backup
from thoughtkeep.ops.backup.nightly import back_up_if_due, last_strike
from thoughtkeep.ops.master_key import drop_retired_key, rotate_master_key

SECRET = "Zorblat met Quenby"


@pytest.fixture(scope="module")
async def store(new_cluster):
    async with opened(new_cluster()) as runtime:
        yield runtime


@pytest.fixture(scope="module")
async def thoughts(store):
    """One thought each of two tenants."""
    tenants = [await new_tenant(store) for _ in range(2)]
    return {tenant.id: (await remember(tenant, SECRET, tags=["quenby"])).id for tenant in tenants}


@pytest.fixture(autouse=True)
def folder(store, tmp_path, monkeypatch):
    monkeypatch.setattr(store.settings, "backup_dir", tmp_path / "backups")
    return tmp_path / "backups"


async def readable(runtime, thoughts):
    texts = [(await get_thought(await load_tenant(runtime, user), id)).text for user, id in thoughts.items()]
    return texts == [SECRET, SECRET]


async def test_a_backup_holds_every_tenant_but_no_text_and_no_key(store, thoughts):
    await remember_file(await load_tenant(store, next(iter(thoughts))), "Zorblat.txt", SECRET.encode())
    backup = await create_backup(store)
    assert backup.manifest.rows["thought"] >= 3
    assert verified_backup(store.settings, backup.name) == backup
    assert backup.path.stat().st_mode & 0o077 == 0
    restore = client_binaries(store.settings.cache_dir) / "pg_restore"
    contents = subprocess.check_output([restore, "--file=-", backup.path / DUMP], text=True)
    contents += (backup.path / MANIFEST).read_text()
    assert all(str(thought_id) in contents for thought_id in thoughts.values())
    for secret in ("Zorblat", "quenby", *read_master_keys(store.settings)):
        assert secret not in contents
        assert secret.encode().hex() not in contents


async def test_the_manifest_counts_what_the_dump_holds_while_captures_go_on(store, thoughts):
    writer = await new_tenant(store)
    backing_up = asyncio.create_task(create_backup(store))
    while not backing_up.done():
        await remember(writer, "Written during the backup")
    backup = backing_up.result()
    restore = client_binaries(store.settings.cache_dir) / "pg_restore"
    rows = subprocess.check_output(
        [restore, "--file=-", "-a", "-t", "thought", backup.path / DUMP], text=True
    )
    assert rows.partition("FROM stdin;\n")[2].splitlines().index("\\.") == backup.manifest.rows["thought"]


async def test_pruning_keeps_the_newest_and_touches_nothing_else(store, folder):
    first, second, third = await asyncio.gather(*(create_backup(store) for _ in range(3)))
    oldest, middle, newest = sorted((first, second, third), key=lambda backup: backup.manifest.created_at)
    (folder / "photos").mkdir()
    (middle.path / MANIFEST).write_text("{")
    assert await prune_backups(store, keep=1) == [oldest]
    assert list_backups(store.settings) == ([newest], [middle.path])
    assert (folder / "photos").exists()


async def test_a_night_gets_one_backup(store, thoughts):
    await ask(store.settings, "UPDATE backup_state SET fresh_at = now() - interval '25 hours'")
    await back_up_if_due(store)
    await back_up_if_due(store)
    assert len(list_backups(store.settings)[0]) == 1


@pytest.mark.parametrize(("now", "struck"), [("02T02:59", "01T03:00"), ("02T03:00", "02T03:00")])
def test_the_night_begins_at_the_backup_hour(now, struck):
    moment = datetime.fromisoformat(f"2025-03-{now}+09:00")
    assert last_strike(3, moment) == datetime.fromisoformat(f"2025-03-{struck}+09:00")


async def test_an_overdue_or_failed_backup_shows_until_one_succeeds(store, folder, thoughts):
    tenant = await load_tenant(store, next(iter(thoughts)))
    await ask(store.settings, "UPDATE backup_state SET fresh_at = now() - interval '3 days'")
    assert "overdue" in (await health.degraded(tenant))[0]
    folder.write_text("a file is in the way")
    await back_up_if_due(store)
    assert await health.degraded(tenant) == ["The last backup failed."]
    folder.unlink()
    await back_up_if_due(store)
    assert await health.degraded(tenant) == []


def test_a_line_that_a_crash_cut_short_hides_no_other(folder, tmp_path):
    line = "account 7c9e6679-7425-40de-944b-e07fc1f90ae7"
    (tmp_path / ERASED).write_text(f"{line}\n")
    folder.mkdir()
    (folder / ERASED).write_text(line[:20])
    copy_erasures(tmp_path, folder)
    assert [f"account {each}" for each in read_erasures(folder).accounts] == [line]


def test_the_list_of_erasures_survives_an_editor(tmp_path):
    one = "7c9e6679-7425-40de-944b-e07fc1f90ae7"
    (tmp_path / ERASED).write_text(f"\ufeffaccount {one} \r\nthought {one} {one} - \r\n")
    erasures = read_erasures(tmp_path)
    assert (len(erasures.accounts), len(erasures.thoughts)) == (1, 1)


async def test_a_backup_is_found_by_its_dump_and_their_folder_names_the_newest(store, folder):
    backup = await create_backup(store)
    assert verified_backup(store.settings, str(backup.path / DUMP)) == backup
    with pytest.raises(NotFound, match=backup.name):
        verified_backup(store.settings, str(folder))


async def test_a_rotation_writes_through_a_link_to_the_key(store, thoughts, tmp_path):
    link, elsewhere = key_file(store.settings), tmp_path / "other-disk.key"
    link.rename(elsewhere)
    link.symlink_to(elsewhere)
    rotation = await rotate_master_key(store)
    elsewhere.replace(link)
    assert master_key_id(read_master_keys(store.settings)[0]) == rotation.key_id


async def test_after_a_rotation_the_new_key_alone_opens_everything(store, thoughts):
    owner = next(iter(thoughts))
    file = await remember_file(await load_tenant(store, owner), "a.txt", SECRET.encode())
    old = read_master_keys(store.settings)[0]
    assert not (await rotate_master_key(store)).resumed
    new = read_master_keys(store.settings)[0]
    assert new != old
    assert key_file(store.settings).stat().st_mode & 0o777 == 0o600
    assert await readable(store, thoughts)
    async with opened(store.settings.model_copy(update={"master_key": SecretStr(new)})) as fresh:
        assert await readable(fresh, thoughts)
        assert await bytes_of(await load_tenant(fresh, owner), file.id) == SECRET.encode()


async def test_an_interrupted_rotation_loses_nothing_and_is_finished_by_the_next(
    store, thoughts, monkeypatch
):
    def interrupt(*_):
        raise InterruptedError

    with monkeypatch.context() as patch, pytest.raises(InterruptedError):
        patch.setattr(master_key, "_rewrapped", interrupt)
        await rotate_master_key(store)
    keys = read_master_keys(store.settings)
    async with opened(store.settings) as restarted:
        assert await readable(restarted, thoughts)
        assert (await rotate_master_key(restarted)).resumed
        assert await readable(restarted, thoughts)
    assert read_master_keys(store.settings) == keys


async def test_a_retired_key_outlasts_pruning_and_goes_only_when_it_is_dropped(store, thoughts):
    retired = read_master_keys(store.settings)[0]
    old = await create_backup(store)
    current = (await rotate_master_key(store)).key_id
    await create_backup(store)
    for key_id, user in ((master_key_id(retired), old.name), (current, "the database")):
        with pytest.raises(Conflict, match=user):
            await drop_retired_key(store, key_id)
    await prune_backups(store, keep=1)
    before = read_master_keys(store.settings)
    assert retired in before
    await drop_retired_key(store, master_key_id(retired))
    assert read_master_keys(store.settings) == [key for key in before if key != retired]


async def test_a_database_that_stops_during_a_backup_is_named_as_the_cause(store, monkeypatch):
    dump = create.write_dump

    async def stopped_first(*arguments):
        await ask(
            store.settings,
            "SELECT count(pg_terminate_backend(pid, 5000)) FROM pg_stat_activity"
            " WHERE usename = current_user AND state = 'idle in transaction'",
        )
        await dump(*arguments)

    monkeypatch.setattr(create, "write_dump", stopped_first)
    with pytest.raises(DatabaseUnavailable, match="The database stopped"):
        await create_backup(store)
    assert list_backups(store.settings) == ([], [])


async def test_a_key_in_the_environment_is_rotated_to_the_one_put_before_it(store, thoughts):
    old, new = read_master_keys(store.settings)[0], new_master_key()
    async with opened(store.settings.model_copy(update={"master_key": SecretStr(old)})) as unchanged:
        with pytest.raises(Conflict, match="TENANT_MASTER_KEY"):
            await rotate_master_key(unchanged)
    async with opened(store.settings.model_copy(update={"master_key": SecretStr(f"{new},{old}")})) as both:
        await rotate_master_key(both)
    key_file(store.settings).write_text(new)
    assert await readable(store, thoughts)
