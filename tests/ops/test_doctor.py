"""The doctor finds each fault and names its fix; the status and the metrics count the store."""

import asyncio
import json

import pytest
from click.testing import CliRunner
from prometheus_client.parser import text_string_to_metric_families
from pydantic import SecretStr

from tests.ops.stores import ask, opened
from tests.processes import free_port
from tests.scripted_llm import Status
from thoughtkeep.cli.client import ADDRESS_FILE
from thoughtkeep.cli.commands import main
from thoughtkeep.core.sealing.master import key_file, read_master_keys
from thoughtkeep.core.store.database import direct_connection
from thoughtkeep.core.store.embedded import running_postgres
from thoughtkeep.ops.doctor.database import examine_database
from thoughtkeep.ops.doctor.machine import examine_machine
from thoughtkeep.ops.recovery_copy import confirm_copy


@pytest.fixture(scope="module")
async def patient(new_cluster):
    settings = new_cluster()
    async with opened(settings) as runtime:
        assert "master-key confirm" in faults(await examine_database(settings))["key"].fix
        await confirm_copy(runtime, read_master_keys(settings)[0], whole=True)
    await ask(settings, "DELETE FROM job")
    return settings


def faults(findings):
    assert all(finding.fix for finding in findings if finding.state != "ok")
    return {finding.check: finding for finding in findings if finding.state != "ok"}


@pytest.mark.parametrize(
    ("check", "harm", "cure"),
    [
        ("database", "ALTER ROLE ALL SET synchronous_commit = off", "ALTER ROLE ALL RESET ALL"),
        (
            "extensions",
            "ALTER DATABASE thoughtkeep RESET session_preload_libraries",
            "ALTER DATABASE thoughtkeep SET session_preload_libraries = age",
        ),
        ("roles", "ALTER ROLE thoughtkeep_app BYPASSRLS", "ALTER ROLE thoughtkeep_app NOBYPASSRLS"),
        ("roles", "ALTER ROLE thoughtkeep_admin NOBYPASSRLS", "ALTER ROLE thoughtkeep_admin BYPASSRLS"),
        ("cron", "UPDATE cron.job SET active = false", "UPDATE cron.job SET active = true"),
        (
            "jobs",
            "SELECT enqueue('embed', delay => '-1 hour', tenant => gen_random_uuid())",
            "DELETE FROM job",
        ),
        ("backups", "UPDATE backup_state SET failure = 'No room.'", "UPDATE backup_state SET failure = NULL"),
    ],
)
async def test_a_fault_in_the_database_is_found(patient, check, harm, cure):
    async with direct_connection(running_postgres(patient.data_dir).superuser_url) as superuser:
        await superuser.execute(harm)
        found = faults(await examine_database(patient))
        await superuser.execute(cure)
    assert {name: finding.state for name, finding in found.items()} == {check: "failed"}
    assert faults(await examine_database(patient)) == {}


async def test_a_wrong_or_exposed_key_is_found(patient):
    wrong = patient.model_copy(update={"master_key": SecretStr("w" * 40)})
    needed = await ask(patient, "SELECT id FROM master_key")
    assert needed in faults(await examine_database(wrong))["key"].detail
    key_file(patient).chmod(0o644)
    assert "chmod 600" in faults(await examine_database(patient))["key"].fix
    key_file(patient).chmod(0o600)


async def test_a_dead_database_provider_and_address_are_found(settings, llm, tmp_path):
    nobody = f"127.0.0.1:{free_port()}"
    llm.script(Status(401))
    ill = settings.model_copy(
        update={
            "database_admin_url": f"postgresql://admin@{nobody}/thoughtkeep",
            "cache_dir": tmp_path,
            "llm_url": llm.url,
            "llm_model": "scripted",
            "public_url": f"http://{nobody}",
        }
    )
    found = faults([*await examine_database(ill), *await examine_machine(ill, f"http://{nobody}")])
    assert {"database", "models", "provider", "server", "public URL"} <= set(found)


async def test_the_commands_see_a_healthy_running_server(settings, server, user):
    await confirm_copy(user.tenant.runtime, read_master_keys(settings)[0], whole=True)
    await user.capture("Counted by the status")
    (settings.data_dir / ADDRESS_FILE).write_text(server.url)

    async def run(command):
        environment = {"THOUGHTKEEP_DATA_DIR": str(settings.data_dir)}
        done = await asyncio.to_thread(CliRunner().invoke, main, [command, "--json"], env=environment)
        assert done.exit_code == 0, done.output
        return json.loads(done.stdout)

    checks = {finding["check"]: finding["state"] for finding in await run("doctor")}
    assert {checks[name] for name in ("extensions", "roles", "key", "models", "cron", "server")} == {"ok"}
    status = await run("status")
    assert status["running"]
    assert status["thoughts"] >= 1


async def test_metrics_are_for_the_operator_and_name_routes_but_no_path(user, new_user):
    thought = await user.capture("Measured")
    await user.call("GET", f"/api/thoughts/{thought['id']}")
    assert (await user.client.get("/api/admin/metrics")).status_code == 403
    text = (await (await new_user(is_admin=True)).client.get("/api/admin/metrics")).text
    metrics = {family.name: family.samples for family in text_string_to_metric_families(text)}
    assert metrics["thoughtkeep_accounts"][0].value >= 2
    assert "/api/thoughts/{id}" in {each.labels["route"] for each in metrics["thoughtkeep_request_seconds"]}
    assert thought["id"] not in text
