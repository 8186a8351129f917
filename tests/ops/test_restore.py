"""A store of two tenants is backed up, loses its disk, and is restored into a new cluster."""

import json
import shutil
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from tests.features.files.samples import pdf_of
from tests.ops.stores import ask, bytes_of, new_tenant, opened, remember, remember_file, work_off
from tests.users import until
from thoughtkeep.core.errors import Conflict, Gone, Invalid, NotFound, Unavailable
from thoughtkeep.core.sealing.custody import add_keys
from thoughtkeep.core.sealing.master import key_file, read_master_keys
from thoughtkeep.core.tenant import load_tenant
from thoughtkeep.features.files.contents import get_contents, get_thumbnail
from thoughtkeep.memory.capture.forget import forget_thought
from thoughtkeep.memory.graph import projection
from thoughtkeep.memory.recall.schemas import Query
from thoughtkeep.memory.recall.search import recall
from thoughtkeep.memory.thoughts.read import get_thought
from thoughtkeep.ops.backup.create import create_backup
from thoughtkeep.ops.backup.folder import DUMP, MANIFEST, checksum
from thoughtkeep.ops.backup.restore import restore_backup
from thoughtkeep.ops.erase import erase_account
from thoughtkeep.ops.master_key import rotate_master_key

MAY = datetime(2023, 5, 1, tzinfo=UTC), datetime(2023, 6, 1, tzinfo=UTC)
TEXTS = (
    "Yesterday I met Anna Schmidt at the dentist in Berlin",
    "The spare bicycle key is under the blue flowerpot",
    "Anna Schmidt recommends the Lisbon tram museum",
)
MANUAL = pdf_of("descale with citric acid")
RIGHTS = """
SELECT md5(string_agg(line, ',' ORDER BY line)) FROM (
  SELECT concat(relname, relrowsecurity, relforcerowsecurity, relowner::regrole, ARRAY(
    SELECT item::text FROM unnest(coalesce(relacl, acldefault('r', relowner))) item ORDER BY 1))
  FROM pg_class WHERE relnamespace = 'public'::regnamespace
  UNION ALL SELECT concat(tablename, policyname, roles, permissive) FROM pg_policies
  UNION ALL SELECT concat(proname, prosecdef, proconfig, proowner::regrole, ARRAY(
    SELECT item::text FROM unnest(proacl) item ORDER BY 1))
  FROM pg_proc WHERE pronamespace IN ('public'::regnamespace, 'graph'::regnamespace)
) lines (line)
"""


async def answers(tenant):
    """What recall and the graph say."""
    queries = [Query(query=text, reinforce=False) for text in ("where is my bike key?", "Anna")]
    found = [[(each.id, each.text) for each in (await recall(tenant, query)).results] for query in queries]
    async with tenant.transaction() as db:
        entities = await db.column("SELECT id FROM entity ORDER BY id")
        mentions = [sorted(await projection.around(db, "mentioned_by", entity)) for entity in entities]
        return found, mentions, await projection.thoughts_with_events(db, *MAY)


@pytest.fixture(scope="module")
async def lost(new_cluster, runtime):
    """What is left of the store: its backup folder, its key, and what it used to answer."""
    settings = new_cluster()
    async with opened(settings, runtime.models) as old:
        ana, ben, leaver = [await new_tenant(old) for _ in range(3)]
        for text in TEXTS:
            await remember(ana, text, captured_at="2023-05-24T10:00:00Z")
        await remember(leaver, "Maria Lopez lives in Madrid")
        kept = await remember(ben, "Buy oat milk")
        purged = await remember(ben, "Zorblat Smith met Quenby Jones", client_id="regretted")
        file = await remember_file(ana, "manual.pdf", MANUAL)
        regretted = await remember_file(ben, "scan.bin", b"\0scan")
        await work_off(old)
        backup = await create_backup(old)
        await forget_thought(ben, purged.id, purge=True)
        await forget_thought(ben, regretted.id, purge=True)
        await erase_account(old, leaver.id)
        await work_off(old)
        ids = {"ana": ana.id, "ben": ben.id, "leaver": leaver.id, "kept": kept.id, "purged": purged.id}
        left = SimpleNamespace(
            backup=backup,
            file=file.id,
            keys=read_master_keys(settings),
            answers=await answers(ana),
            rights=await ask(settings, RIGHTS),
            **ids,
        )
    key_file(settings).unlink()
    return left


@pytest.fixture(scope="module")
async def restored(new_cluster, lost):
    """A new installation, which made a key of its own before it was given the old one."""
    settings = new_cluster()
    async with opened(settings):
        pass
    with pytest.raises(Invalid, match="needs the master key"):
        await restore_backup(settings, str(lost.backup.path), replace=False)
    add_keys(settings, lost.keys)
    await restore_backup(settings, str(lost.backup.path), replace=False)
    return settings


@pytest.fixture
def tampered(lost, tmp_path):
    """A copy of the backup, and a way to change its manifest."""
    path = shutil.copytree(lost.backup.path, tmp_path / "copy")

    def change(**fields):
        (path / MANIFEST).write_text(json.dumps(lost.backup.manifest.model_dump(mode="json") | fields))
        return str(path)

    return SimpleNamespace(dump=path / DUMP, change=change)


async def test_recall_and_the_graph_answer_as_before(lost, restored, runtime):
    found, mentions, events = lost.answers
    assert found[0][0][1] == TEXTS[1]
    assert events
    assert any(len(thoughts) == 2 for thoughts in mentions)
    async with opened(restored, runtime.models) as new:
        assert await answers(await load_tenant(new, lost.ana)) == lost.answers


async def test_a_file_comes_back_whole_and_a_purged_one_does_not(lost, restored):
    async with opened(restored) as new:
        ana = await load_tenant(new, lost.ana)
        assert await bytes_of(ana, lost.file) == MANUAL
        assert (await get_contents(ana, lost.file)).sections[0].text == "descale with citric acid"
        assert (await get_thumbnail(ana, lost.file)).startswith(b"\xff\xd8")
    assert await ask(restored, "SELECT count(*) FROM file_chunk WHERE user_id = $1", lost.ben) == 0


async def test_owners_grants_and_policies_are_as_before(lost, restored):
    assert await ask(restored, RIGHTS) == lost.rights


async def test_what_was_erased_after_the_backup_stays_erased(lost, restored):
    async with opened(restored) as new:
        ben = await load_tenant(new, lost.ben)
        assert (await get_thought(ben, lost.kept)).text == "Buy oat milk"
        with pytest.raises(NotFound):
            await get_thought(ben, lost.purged)
        with pytest.raises(Gone):
            await remember(ben, "Zorblat Smith met Quenby Jones", client_id="regretted")
        with pytest.raises(NotFound):
            await load_tenant(new, lost.leaver)
    assert await ask(restored, "SELECT count(*) FROM entity WHERE user_id = $1", lost.ben) == 0


async def test_the_clock_runs_and_new_accounts_get_graphs(restored, runtime):
    tick = "(SELECT jobid FROM cron.job WHERE jobname = 'thoughtkeep-backup')"
    await ask(
        restored, f"SELECT cron.schedule('test', '1 seconds', command) FROM cron.job WHERE jobid = {tick}"
    )
    await until(lambda: ask(restored, "SELECT count(*) FROM job WHERE kind = 'backup'"))
    await ask(restored, "SELECT cron.unschedule('test')")
    async with opened(restored, runtime.models) as new:
        newcomer = await new_tenant(new)
        thought = await remember(newcomer, TEXTS[0], captured_at="2023-05-24T10:00:00Z")
        await work_off(new)
        assert (await answers(newcomer))[2] == [thought.id]


async def test_data_is_replaced_only_when_asked_and_is_backed_up_first(lost, restored):
    async with opened(restored) as new:
        newcomer = await new_tenant(new)
        with pytest.raises(Conflict, match="Stop every server"):
            await restore_backup(restored, str(lost.backup.path), replace=True)
    present = "SELECT EXISTS (SELECT FROM account WHERE id = $1)"
    with pytest.raises(Conflict, match="--replace"):
        await restore_backup(restored, str(lost.backup.path), replace=False)
    assert await ask(restored, present, newcomer.id)

    done = await restore_backup(restored, str(lost.backup.path), replace=True)
    assert not await ask(restored, present, newcomer.id)
    await restore_backup(restored, done.replaced.name, replace=True)
    assert await ask(restored, present, newcomer.id)


async def test_a_dump_that_does_not_match_its_manifest_is_refused(restored, tampered):
    tampered.dump.write_bytes(tampered.dump.read_bytes()[:-1])
    with pytest.raises(Invalid, match="checksum"):
        await restore_backup(restored, tampered.change(), replace=True)


async def test_a_backup_of_a_newer_release_is_refused(restored, tampered):
    with pytest.raises(Invalid, match="Upgrade"):
        await restore_backup(restored, tampered.change(schema_revision="9999"), replace=True)


@pytest.mark.parametrize("fault", ["missing rows", "a dump that breaks off"])
async def test_a_restore_that_fails_changes_nothing(lost, restored, tampered, fault):
    if fault == "missing rows":
        path = tampered.change(rows=lost.backup.manifest.rows | {"thought": 99})
    else:
        tampered.dump.write_bytes(tampered.dump.read_bytes()[:-2000])
        path = tampered.change(sha256=checksum(tampered.dump))
    contents = "SELECT concat('thought'::regclass::oid, array_agg(id ORDER BY id)) FROM thought"
    before = await ask(restored, contents)
    with pytest.raises(Unavailable, match="nothing was changed"):
        await restore_backup(restored, path, replace=True)
    assert await ask(restored, contents) == before


async def test_a_restore_warns_of_a_missing_list_of_erasures_and_undoes_no_rotation(lost, restored, tampered):
    assert (await restore_backup(restored, str(lost.backup.path), replace=True)).warnings == []
    async with opened(restored) as new:
        rotation = await rotate_master_key(new)
    [warning] = (await restore_backup(restored, tampered.change(), replace=True)).warnings
    assert "no erased.txt" in warning
    assert await ask(restored, "SELECT array_agg(DISTINCT master_key_id) FROM account") == [rotation.key_id]
