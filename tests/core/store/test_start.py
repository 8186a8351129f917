import asyncio
import stat

import pytest
from pydantic import SecretStr

from thoughtkeep.core.errors import CannotStart, DatabaseUnavailable
from thoughtkeep.core.runtime import open_runtime
from thoughtkeep.core.sealing.master import key_file, read_master_keys
from thoughtkeep.core.settings import load_settings
from thoughtkeep.core.store.database import Database
from thoughtkeep.core.store.embedded import running_postgres


async def start(settings, **changes):
    async with open_runtime(settings.model_copy(update=changes)):
        pass


async def test_the_first_start_made_a_key_that_only_its_owner_reads(runtime, settings):
    assert stat.S_IMODE(key_file(settings).stat().st_mode) == 0o600


async def test_several_processes_can_start_at_once(runtime, settings):
    before = read_master_keys(settings)
    await asyncio.gather(start(settings), start(settings), start(settings))
    assert read_master_keys(settings) == before


async def test_a_missing_key_stops_the_start_and_is_not_replaced(runtime, settings, tmp_path):
    with pytest.raises(CannotStart, match="master key is missing"):
        await start(settings, master_key_file=tmp_path / "master.key")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("key", "cause"), [("x" * 43, "not the one"), ("hunter2", "too short")])
async def test_a_wrong_key_stops_the_start(runtime, settings, key, cause):
    with pytest.raises(CannotStart, match=cause):
        await start(settings, master_key=SecretStr(key))
    await start(settings)


async def test_a_key_file_saved_on_windows_still_works(runtime, settings, tmp_path):
    copy = tmp_path / "copy.key"
    copy.write_bytes(b"\xef\xbb\xbf" + key_file(settings).read_bytes().replace(b"\n", b"\r\n"))
    assert read_master_keys(settings.model_copy(update={"master_key_file": copy})) == read_master_keys(
        settings
    )


async def test_a_role_that_could_see_every_tenant_is_refused(runtime, settings):
    for url in (settings.database_admin_url, running_postgres(settings.data_dir).superuser_url):
        with pytest.raises(CannotStart, match="BYPASSRLS"):
            await start(settings, database_url=url)


async def test_a_newer_schema_stops_the_start(runtime, settings, admin_db):
    ours = await admin_db.fetchval("SELECT version_num FROM alembic_version")
    await admin_db.execute("UPDATE alembic_version SET version_num = '9999'")
    try:
        with pytest.raises(CannotStart, match="newer than this Thoughtkeep"):
            await start(settings)
    finally:
        await admin_db.execute("UPDATE alembic_version SET version_num = $1", ours)


async def test_a_database_that_is_down_is_reported_as_unavailable(tmp_path):
    database = Database(f"postgresql://nobody@/none?host={tmp_path}")
    with pytest.raises(DatabaseUnavailable):
        async with database.shared():
            pass


def test_the_environment_overrides_the_file(tmp_path, monkeypatch):
    (tmp_path / "config.toml").write_text("rate_limit = 7\nmax_tags = 3\n")
    monkeypatch.setenv("THOUGHTKEEP_DATA_DIR", str(tmp_path))
    monkeypatch.setenv("THOUGHTKEEP_RATE_LIMIT", "0")
    monkeypatch.setenv("THOUGHTKEEP_ALLOWED_ORIGINS", "https://A.example:443/, http://b.example:3000")
    settings = load_settings()
    assert (settings.rate_limit, settings.max_tags) == (0, 3)
    assert settings.allowed_origins == ["https://a.example", "http://b.example:3000"]


def test_a_wrong_setting_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("THOUGHTKEEP_DATA_DIR", str(tmp_path))
    monkeypatch.setenv("THOUGHTKEEP_PUBLIC_URL", "memory.example.org")
    with pytest.raises(CannotStart, match="THOUGHTKEEP_PUBLIC_URL"):
        load_settings()
