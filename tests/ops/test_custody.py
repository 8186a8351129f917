"""Where the master key is kept, and how it leaves a data folder."""

import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.ops.stores import ask, new_tenant, opened
from thoughtkeep.cli.client import terminal_key_file
from thoughtkeep.cli.commands import main
from thoughtkeep.core.errors import CannotStart, Invalid
from thoughtkeep.core.sealing import custody
from thoughtkeep.core.sealing.master import key_file, key_folder, old_key_file, read_master_keys
from thoughtkeep.core.settings import Settings
from thoughtkeep.core.tenant import load_tenant
from thoughtkeep.ops.master_key import rotate_master_key
from thoughtkeep.ops.recovery_copy import (
    confirm_copy,
    lacks_recovery_copy,
    move_confirmed_key,
    refuse_copy_at,
)


@pytest.fixture(scope="module")
async def store(new_cluster):
    async with opened(new_cluster()) as runtime:
        yield runtime


async def opens(settings, tenant):
    async with opened(settings) as runtime:
        return (await load_tenant(runtime, tenant.id)).email == tenant.email


async def test_each_installation_has_its_own_key_and_its_data_folder_has_none(store, runtime):
    key = read_master_keys(store.settings)[0]
    assert key not in read_master_keys(runtime.settings)
    assert key_file(store.settings).parent == key_folder()
    beside = [path for path in store.settings.data_dir.glob("*") if path.is_file()]
    assert not any(key.encode() in path.read_bytes() for path in beside)


async def test_a_moved_folder_finds_its_key_though_a_new_store_took_its_place(store, tmp_path):
    tenant, keys = await new_tenant(store), read_master_keys(store.settings)
    custody.make_first_key(store.settings, private=True)
    assert read_master_keys(store.settings) != keys
    assert await opens(store.settings.model_copy(update={"data_dir": tmp_path}), tenant)
    assert await opens(store.settings, tenant)


async def test_elsewhere_it_gets_no_fresh_key_and_opens_with_the_recovery_copy(store, tmp_path, monkeypatch):
    tenant, copy = await new_tenant(store), tmp_path / "copy.txt"
    copy.write_bytes(b"\xef\xbb\xbf" + key_file(store.settings).read_bytes().replace(b"\n", b"\r\n"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    with pytest.raises(CannotStart, match="master-key add"):
        await opens(store.settings, tenant)
    assert not key_folder().exists()
    environment = {"THOUGHTKEEP_DATA_DIR": str(store.settings.data_dir)}
    assert CliRunner().invoke(main, ["master-key", "add", str(copy)], env=environment).exit_code == 0
    assert await opens(store.settings, tenant)


@pytest.mark.parametrize("step", ["replace", "unlink"])
async def test_a_key_moves_only_once_confirmed_and_a_kill_loses_nothing(store, monkeypatch, step):
    def die(*_):
        raise SystemError

    tenant, keys, old = (
        await new_tenant(store),
        read_master_keys(store.settings),
        old_key_file(store.settings),
    )
    await ask(store.settings, "UPDATE master_key SET confirmed_at = NULL")
    shutil.move(key_file(store.settings), old)
    with pytest.raises(Invalid, match="not the current"):
        await confirm_copy(store, keys[0][:-1], whole=True)
    await move_confirmed_key(store)
    assert old.exists()

    await confirm_copy(store, keys[0], whole=True)
    with monkeypatch.context() as patch, pytest.raises(SystemError):
        patch.setattr(Path, step, die)
        await move_confirmed_key(store)
    assert await opens(store.settings, tenant)
    await move_confirmed_key(store)
    assert (old.exists(), read_master_keys(store.settings)) == (False, keys)


async def test_a_rotation_asks_for_a_new_copy(store):
    await confirm_copy(store, read_master_keys(store.settings)[0], whole=True)
    assert not await lacks_recovery_copy(store)
    await rotate_master_key(store)
    assert await lacks_recovery_copy(store)


def test_neither_the_key_itself_nor_a_file_beside_the_data_is_a_copy(tmp_path):
    settings = Settings(data_dir=tmp_path)
    for path in (key_file(settings), tmp_path / "backups" / "key.txt"):
        with pytest.raises(Invalid):
            refuse_copy_at(settings, path)


def test_the_terminals_key_leaves_the_data_folder(tmp_path):
    (tmp_path / "terminal.key").write_text("tk_terminal")
    assert terminal_key_file(tmp_path).read_text() == "tk_terminal"
    assert not any("tk_" in path.read_text() for path in tmp_path.iterdir())
