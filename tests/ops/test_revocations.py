"""Ways in that stay closed: after a restore, and after the last admin."""

import asyncio

import pytest

from tests.ops.stores import ask, new_tenant, opened, work_off
from thoughtkeep.accounts import one_time_links as links
from thoughtkeep.accounts.accounts import NewAccount, create_account, list_accounts, set_admin
from thoughtkeep.accounts.credentials import authenticate, revoke
from thoughtkeep.accounts.keys import KeyRequest, create_key
from thoughtkeep.accounts.oauth import grants, identities
from thoughtkeep.accounts.oauth.provider import Identity
from thoughtkeep.accounts.passwords import Attempt, check_password, set_password
from thoughtkeep.accounts.sessions import open_session
from thoughtkeep.core.errors import Conflict, Forbidden, Gone
from thoughtkeep.core.tenant import load_tenant
from thoughtkeep.ops.backup.create import create_backup
from thoughtkeep.ops.backup.erasures import read_erasures
from thoughtkeep.ops.backup.folder import backup_dir
from thoughtkeep.ops.backup.restore import restore_backup
from thoughtkeep.ops.erase import erase_account

TERMS = grants.Terms(
    client_id="app",
    name="App",
    returns_to="localhost",
    endpoint="/api/mcp",
    scopes=[],
    space_ids=None,
    redirect_uri=None,
    code_challenge="",
)


@pytest.fixture(scope="module")
def cluster(new_cluster):
    return new_cluster()


async def new_link(runtime, kind, account_id=None):
    return (await links.make_link(runtime, kind, account_id)).removeprefix("/link/")


async def test_the_last_admin_stays_while_others_remain_and_set_up_links_stay_dead(cluster):
    async with opened(cluster) as store:
        setup = await new_link(store, "setup")
        admins = [
            await create_account(store, NewAccount(email=f"{n}@example.org", is_admin=True)) for n in "ab"
        ]
        member = await new_tenant(store)
        left = await asyncio.gather(
            *(erase_account(store, each.id) for each in admins), return_exceptions=True
        )
        assert [each.code for each in left if each] == ["last_admin"]
        [last] = [each for each in await list_accounts(store) if each.is_admin]
        with pytest.raises(Conflict, match="last admin"):
            await set_admin(store, last.id, False)
        await erase_account(store, member.id)
        await erase_account(store, last.id)
        with pytest.raises(Gone):
            await links.find_link(store, setup)


async def test_what_was_closed_since_a_backup_stays_closed_and_the_rest_works(cluster):
    identity = Identity(issuer="https://id.example.org", subject="ana", verified_email=None)
    async with opened(cluster) as store:
        ana, ben = await new_tenant(store), await new_tenant(store)
        await set_admin(store, ana.id, True)
        await set_password(ana, "the first password")
        kept, leaked = [await create_key(ana, KeyRequest()) for _ in range(2)]
        sessions = [await open_session(each, "Phone") for each in (ana, ben)]
        used, unused = [await new_link(store, "password", ben.id) for _ in range(2)]
        invitation = await new_link(store, "invitation", ana.id)
        for each, code in ((ana, "ended"), (ben, "spent")):
            await grants.save_grant(each, TERMS, code)
        await identities.link(ana, identity)
        backup = await create_backup(store)

        await revoke(ana, "key", leaked.id)
        await set_password(ana, "the second password")
        async with links.redeem(store, used), ana.transaction() as db:
            await grants.end_grant(db, await db.value("SELECT id FROM oauth_grant"))
        async with ben.transaction() as db:
            await db.run("UPDATE oauth_secret SET spent_at = now()")
        await identities.unlink(ana)
        await set_admin(store, ben.id, True)
        await set_admin(store, ana.id, False)
        await work_off(store)
    assert "argon2" not in read_erasures(backup_dir(cluster)).text
    # As after a lost disk, only the list beside the backups knows.
    await ask(cluster, "DELETE FROM revocation")

    for _ in range(2):
        await restore_backup(cluster, backup.name, replace=True)
        async with opened(cluster) as store:
            secrets = (kept.api_key, leaked.api_key, *sessions)
            assert [bool(await authenticate(store, each)) for each in secrets] == [True, False, False, True]
            await check_password(store, Attempt(ana.email, "the second password", "here"))
            with pytest.raises(Forbidden):
                await check_password(store, Attempt(ana.email, "the first password", "here"))
            await links.find_link(store, unused)
            for secret in (used, invitation):
                with pytest.raises(Gone):
                    await links.find_link(store, secret)
            assert not await identities.is_linked(await load_tenant(store, ana.id))
            assert [each.id for each in await list_accounts(store) if each.is_admin] == [ben.id]
        assert await ask(cluster, "SELECT array_agg(user_id) FROM oauth_grant") == [ben.id]
        assert await ask(cluster, "SELECT count(*) FROM oauth_secret") == 0
