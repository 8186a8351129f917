import json
import sys
from contextlib import suppress

import pytest

from tests.users import until
from thoughtkeep.core import hooks
from thoughtkeep.memory.capture.store import store
from thoughtkeep.memory.capture.write import prepare_many
from thoughtkeep.memory.thoughts.rows import Arrival
from thoughtkeep.memory.thoughts.schemas import Draft


@pytest.fixture
def hook(settings, monkeypatch):
    def install(event, script, *arguments):
        monkeypatch.setattr(
            settings, "hooks", {event: [[sys.executable, "-c", script, *map(str, arguments)]]}
        )

    return install


REFUSE_ZEBRAS = "import sys; sys.exit('no zebras here' if 'zebra' in sys.stdin.read() else 0)"


async def test_a_pre_hook_refuses_with_its_own_reason_also_on_an_edit(user, hook):
    hook("preStore", REFUSE_ZEBRAS)
    thought = await user.capture("A horse")
    for reply in (
        await user.client.post("/api/thoughts", json={"text": "A zebra"}),
        await user.client.patch(f"/api/thoughts/{thought['id']}", json={"text": "A zebra"}),
    ):
        assert (reply.status_code, reply.json()["detail"]) == (403, "no zebras here")
    assert [item["text"] for item in (await user.call("GET", "/api/thoughts"))["items"]] == ["A horse"]


async def test_pre_hooks_guard_recall_and_forgetting(user, hook):
    thought = await user.capture("Keep me")
    hook("preRecall", REFUSE_ZEBRAS)
    assert (await user.client.post("/api/recall", json={"query": "zebra"})).json()["code"] == "hook_refused"
    hook("preForget", "raise SystemExit(1)")
    assert (await user.client.delete(f"/api/thoughts/{thought['id']}")).json()["code"] == "hook_refused"
    assert (await user.status())["thoughts"] == 1


async def test_a_pre_hook_that_hangs_refuses(user, hook, settings, monkeypatch):
    monkeypatch.setattr(settings, "hook_timeout", 0.2)
    hook("preStore", "import time; time.sleep(600)")
    reply = await user.client.post("/api/thoughts", json={"text": "Waiting"})
    assert (reply.status_code, reply.json()["code"]) == (503, "hook_failed")


async def test_a_post_hook_runs_after_the_reply_and_gets_text_as_text(
    user, hook, settings, tmp_path, monkeypatch
):
    monkeypatch.setattr(settings, "hook_timeout", 120)
    go, heard = tmp_path / "go", tmp_path / "heard"
    script = (
        "import os, sys, time\n"
        "while not os.path.exists(sys.argv[1]): time.sleep(0.02)\n"
        "open(sys.argv[2], 'w').write(sys.stdin.read())"
    )
    hook("postStore", script, go, heard)
    await user.capture("$(touch pwned); `id`")
    go.touch()
    event = json.loads(await until(lambda: heard.exists() and heard.read_text()))
    assert (event["event"], event["thought"]["text"]) == ("postStore", "$(touch pwned); `id`")


async def test_the_post_hook_hears_of_every_origin_and_only_of_what_was_committed(user, monkeypatch):
    heard = []
    monkeypatch.setattr(hooks, "after", lambda _, event, payload: heard.append(payload()["thought"].text))

    async def keep(text, origin, *, commit=True):
        prepared = await prepare_many(user.tenant, [Draft(text=text)])
        with suppress(InterruptedError):
            async with user.tenant.transaction() as db:
                await store(db, user.tenant, prepared, Arrival(origin))
                assert text not in heard
                if not commit:
                    raise InterruptedError

    await keep("Drawn by sleep", "sleep")
    await keep("Rolled back", "direct", commit=False)
    await keep("Restored", "import")
    assert heard == ["Drawn by sleep", "Restored"]
