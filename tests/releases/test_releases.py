"""Today's code keeps what every recorded release promised, and opens what it stored."""

import copy
import json
import re

import pytest

from evals.releases import RELEASES, as_much_as, build_data_folder
from tests.features.transfer.importing import imported, thoughts, undone
from tests.processes import run_thoughtkeep
from tests.releases.contract import broken, surface
from tests.users import Caller, until

each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
# The changelog tells how to upgrade.
LEFT_OUT_AT_ITS_DEFAULT = re.compile(
    r"/api/mcp (retrieve_thoughts gives\.(note|results\.(?!id |createdAt |snippet )\w+)"
    r"|\w+_thought gives\S*\.(supersededBy|trashedAt|nextCursor)) required"
)


def read(release, name):
    return json.loads((release / f"{name}.json").read_text())


@each_release
def test_no_route_field_tool_argument_flag_or_setting_is_gone(release):
    lost = broken(read(release, "contract"), surface())
    assert [each for each in lost if not LEFT_OUT_AT_ITS_DEFAULT.fullmatch(each)] == []


def test_a_removal_or_a_new_demand_would_be_noticed():
    old = read(RELEASES[0], "contract")
    new = copy.deepcopy(old)
    schemas = new["openapi"]["components"]["schemas"]
    del schemas["Thought"]["properties"]["raw_text"]
    schemas["Draft"]["required"].append("space")
    new["commands"]["thoughtkeep serve"].remove("--port")
    assert set(broken(old, new)) >= {
        "get /api/thoughts/{id} gives 200.raw_text",
        "post /api/thoughts takes application/json.space required",
        "thoughtkeep serve --port",
    }


@each_release
async def test_its_backup_opens_whole(release, spawn, tmp_path):
    store = read(release, "store")
    env = {"TENANT_MASTER_KEY": store["master_key"]}
    restored = await run_thoughtkeep(
        "backup",
        "restore",
        str(release / "backup"),
        env=env | {"THOUGHTKEEP_DATA_DIR": str(tmp_path / "data")},
    )
    assert restored.returncode == 0, restored.stderr
    server = await spawn("--no-worker", **env)
    await answers_as_before(store, server)

    server.kill()
    await server.start()
    user = Caller(store["api_key"], server.url)

    async def finds_a_typo():
        found = await user.recall("smaple", mode="fast", explain=True, all_spaces=True)
        return any(each["signals"].get("keywords") or each["signals"].get("cover") for each in found)

    await until(finds_a_typo)
    (earlier,) = (await user.call("GET", "/api/imports"))["items"]
    again = await imported(user, {"text": "Imported sample note"}, "sample.jsonl")
    assert (again["imported"], again["skipped"]) == (0, 1)
    for done, left in ((again, True), (earlier, False)):
        await undone(user, done)
        assert ("Imported sample note" in [each["text"] for each in await thoughts(user)]) == left


@each_release
async def test_its_data_folder_opens_whole_and_its_key_leaves_once_a_copy_is_confirmed(
    release, spawn, tmp_path
):
    store, old = read(release, "store"), tmp_path / "data" / "master.key"
    await build_data_folder(release, old.parent, store["master_key"])
    server = await spawn("--no-worker")
    await answers_as_before(store, server)
    assert old.exists()

    confirmed = await server.run("master-key", "confirm", stdin=store["master_key"])
    assert confirmed.returncode == 0, confirmed.stderr
    server.kill()
    await server.start("--no-worker")
    assert not old.exists()
    assert [path.read_text().strip() for path in (tmp_path / "config").rglob("*.key")] == [
        store["master_key"]
    ]
    user = Caller(store["api_key"], server.url)
    assert (await user.call("GET", "/api/thoughts"))["items"]


async def answers_as_before(store, server):
    """With no worker, what answers is what that release wrote."""
    user = Caller(store["api_key"], server.url)
    for path, reply in store["replies"].items():
        assert as_much_as(reply, await user.call("GET", path)) == reply, path

    async def models_loaded():
        return not (await user.call("POST", "/api/recall", {"query": "ready", "reinforce": False}))[
            "degraded"
        ]

    await until(models_loaded)
    assert {question: (await user.recall(question))[0]["id"] for question in store["answers"]} == store[
        "answers"
    ]
    assert (
        await user.client.post("/api/thoughts", json={"text": "other", "client_id": "first"})
    ).status_code == 409
    assert (await user.client.get("/api/export")).is_success


@each_release
async def test_its_export_comes_back_in(release, user):
    started = await user.client.post("/api/imports", files={"file": (release / "export.zip").read_bytes()})

    async def finished():
        report = await user.call("GET", f"/api/imports/{started.json()['id']}")
        return report["state"] != "running" and report

    assert (await until(finished))["errors"] == []
    path = "/api/thoughts?view=all&limit=100"

    def words(reply):
        return sorted(
            (each["text"], each["raw_text"], each["space"], each["tags"]) for each in reply["items"]
        )

    assert words(await user.call("GET", path)) == words(read(release, "store")["replies"][path])
