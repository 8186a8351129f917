"""Record a release: `python -m tests.releases.record VERSION`. It keeps the contract, and a small store."""

import asyncio
import json
import shutil
import sys
import tempfile
from pathlib import Path

from tests.processes import Spawned
from tests.releases.contract import surface
from tests.sweeps.filling import caught_up, fill
from thoughtkeep.core.sealing.master import new_master_key
from thoughtkeep.core.store import graph

RELEASES = Path(__file__).parent
NOTES = [
    {"text": "The physician renewed my prescription", "tags": ["health"], "captured_at": "2024-02-01T09:00"},
    {"text": "Café Müller opens at seven", "thread": "walk", "speaker": "Ana", "client_id": "first"},
    {"text": "明天下午去银行办理贷款", "importance": 0.9},
    {"text": "Priya Raman moved the Lisbon workshop to 14 May 2031", "author": "agent"},
]
# One for the vectors and their rotation, the rest for blind terms.
QUESTIONS = {"doctor medicine": 0, "cafe muller": 1, "银行": 2, "health": 0}
LISTINGS = (
    *("/api/account", "/api/thoughts?view=all&limit=100", "/api/spaces", "/api/tags", "/api/ontology"),
    *("/api/entities?limit=100", "/api/events?limit=100", "/api/communities", "/api/notes", "/api/projects"),
)


async def record(folder: Path, scratch: Path):
    master_key = new_master_key()
    server = Spawned(scratch / "data", {"TENANT_MASTER_KEY": master_key, "THOUGHTKEEP_RATE_LIMIT": "0"})
    await server.start()
    try:
        user = await server.add_user("--admin", "--timezone", "Europe/Berlin", email="fixture@example.org")
        await fill(user, "sample")
        thoughts = [await user.capture(**note) for note in NOTES]
        await caught_up(user)
        await user.call("POST", "/api/admin/consolidate", {"wait": True})
        await caught_up(user)
        replies = {path: await user.call("GET", path) for path in LISTINGS}
        edited = [each for each in replies[LISTINGS[1]]["items"] if each["version"] > 1]
        entity = max(replies["/api/entities?limit=100"]["items"], key=lambda each: each["mentions"])
        paths = [f"/api/thoughts/{each['id']}/history" for each in edited] + [
            f"/api/entities/{entity['id']}/neighbourhood"
        ]
        replies |= {path: await user.call("GET", path) for path in paths}
        (folder / "export.zip").write_bytes((await user.client.get("/api/export")).raise_for_status().content)
        backup = json.loads((await server.run("backup", "create", "--json")).stdout)
        shutil.copytree(backup["path"], folder / "backup")
    finally:
        await server.stop()
    # A dump holds no graph, so the tests draw it as this release did.
    (folder / "graph.sql").write_text(graph._PROJECT.lstrip())
    # These keys open nothing but this made-up store.
    answers = {question: thoughts[index]["id"] for question, index in QUESTIONS.items()}
    store = {"master_key": master_key, "api_key": user.api_key, "answers": answers, "replies": replies}
    for name, content in (("store", store), ("contract", surface())):
        (folder / f"{name}.json").write_text(json.dumps(content, indent=1, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    target = RELEASES / sys.argv[1]
    target.mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(record(target, Path(scratch)))
