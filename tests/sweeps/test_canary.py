"""A marked word goes into every field, and must be in no table, index, graph, WAL, backup or log."""

import json
import subprocess
from base64 import b64encode

from tests.sweeps.filling import Samples, fill, ids_by_collection, read_everything
from tests.sweeps.test_tenancy import VECTOR
from thoughtkeep.core.store.database import direct_connection
from thoughtkeep.core.store.embedded import running_postgres

CANARY = "xylocanarv"
EMAIL = "emails-are-not-sealed@example.org"


def files_holding(word, *paths):
    shifted = (b64encode(b"\0" * shift + word.encode())[4:-4].decode() for shift in (1, 2))
    spellings = [word, word.encode().hex(), b64encode(word.encode())[:-4].decode(), *shifted]
    patterns = [part for each in spellings for part in ("-e", each)]
    found = subprocess.run(
        ["grep", "-rliaF", "-D", "skip", *patterns, *paths], capture_output=True, text=True
    )
    return found.stdout.splitlines()


def answer_with_the_canary(request):
    if schema := request.get("response_format", {}).get("json_schema", {}).get("schema"):
        return Samples(CANARY, schema).value(schema)
    return f"An answer about {CANARY}."


async def test_the_data_folder_holds_no_word_that_a_user_wrote(spawn, llm):
    server = await spawn(THOUGHTKEEP_LOG_LEVEL="debug", THOUGHTKEEP_RATE_LIMIT="0")
    user = await server.add_user("--admin", email=EMAIL)
    llm.always(answer_with_the_canary)
    await user.call("PUT", "/api/llm", {"url": f"{llm.url}/{CANARY}", "model": CANARY, "api_key": CANARY})

    took = await fill(user, CANARY)
    await user.call("POST", "/api/admin/consolidate", {"wait": True})
    await read_everything(user, await ids_by_collection(user), CANARY)
    for path in (f"/api/{CANARY}", f"/api/thoughts?since={CANARY}", f"/search?q={CANARY}"):
        await user.client.get(path)
    await user.client.post("/api/thoughts", content=f'{{"text": "{CANARY}"')
    assert (await server.run("backup", "create")).returncode == 0

    assert took >= {
        "add_milestone",
        "ask_chat",
        "capture_thought",
        "eidet_store",
        "create_key",
        "create_note",
        "create_project",
        "edit_entity",
        "plan_project",
    }
    assert any(CANARY in json.dumps(request["messages"]) for request in llm.requests)
    assert not VECTOR.search(json.dumps(llm.requests))
    async with direct_connection(running_postgres(server.data_dir).superuser_url) as connection:
        await connection.execute("CHECKPOINT")
    assert files_holding(CANARY, server.data_dir, server.output) == []
    # The same search does find what is not sealed, in both the tables and the WAL.
    plain = files_holding(EMAIL, server.data_dir)
    assert any("/base/" in path for path in plain)
    assert any("/pg_wal/" in path for path in plain)
