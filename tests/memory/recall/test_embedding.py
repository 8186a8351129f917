import asyncio
from dataclasses import replace
from uuid import UUID

import numpy as np
import pytest

from tests.users import until
from thoughtkeep.core.inference.encoder import unit
from thoughtkeep.core.jobs.kinds import NotYet
from thoughtkeep.core.llm import embedding
from thoughtkeep.memory.index import embed
from thoughtkeep.memory.index.glosses import set_glosses
from thoughtkeep.memory.index.jobs import on_start


@pytest.fixture
def held_embedder(monkeypatch):
    """Holds each batch between the model and its write: `begun` is set, and it waits for `released`."""
    begun, released, real = asyncio.Event(), asyncio.Event(), embed._embed

    async def held(*arguments):
        passages = await real(*arguments)
        begun.set()
        await released.wait()
        return passages

    monkeypatch.setattr(embed, "_embed", held)
    return begun, released


async def test_the_last_edit_is_the_one_indexed(user, held_embedder):
    begun, released = held_embedder
    thought = await user.capture("I keep bees")
    await begun.wait()
    for text in ("I keep goats", "I keep hens", "I sail a small boat at weekends"):
        await user.call("PATCH", f"/api/thoughts/{thought['id']}", {"text": text})
    released.set()
    await user.settled()
    reply = await user.call("POST", "/api/recall", {"query": "sailing boat"})
    assert (reply["results"][0]["score"] > 0.5, reply["degraded"]) == (True, [])
    assert await user.recall("bees goats hens", threshold=0.2) == []


async def test_a_thought_purged_while_it_is_embedded_leaves_nothing(user, held_embedder):
    begun, released = held_embedder
    thought = await user.capture("Zorblat met Quenby")
    await begun.wait()
    await user.call("DELETE", f"/api/thoughts/{thought['id']}", purge=True)
    released.set()
    await user.settled()
    async with user.tenant.transaction() as db:
        for table in ("passage", "posting", "document"):
            assert await db.value(f"SELECT count(*) FROM {table}") == 0


async def test_a_batch_that_must_wait_does_not_embed_its_stored_parts_again(user, monkeypatch):
    real, embedded, refusals = embed._embed, [], [NotYet(0)]

    async def limited(tenant, embedder, sources):
        if embedded and refusals:
            raise refusals.pop()
        embedded.extend(each.text for each in sources)
        return await real(tenant, embedder, sources)

    monkeypatch.setattr(embed, "_embed", limited)
    monkeypatch.setattr(embed, "THOUGHTS_IN_A_PART", 1)
    texts = ["I keep bees", "I keep goats", "I keep hens"]
    await user.call("POST", "/api/thoughts/batch", {"thoughts": [{"text": text} for text in texts]})
    await user.settled()
    assert (sorted(embedded), refusals) == (texts, [])


class Cut:
    """Another model: the real one's vectors, reversed and cut to a size, with no token vectors."""

    def __init__(self, real, size):
        self.name, self.split, self._real, self._size = f"cut-{size}", real.split, real, size

    async def query(self, text, *, tokens=False):
        return self._cut(await self._real.query(text))

    async def passages(self, texts, *, tokens=False):
        return [self._cut(each) for each in await self._real.passages(texts)]

    def _cut(self, found):
        return replace(found, vector=unit(np.flip(found.vector)[: self._size]))


@pytest.mark.parametrize("size", [256, 384])
async def test_another_model_is_noticed_and_recall_answers_meanwhile(stocked, runtime, monkeypatch, size):
    other = Cut(embedding.embedder_for(stocked.tenant), size)
    ours = stocked.tenant.id
    for module, name, value in [
        ("index.vectors", "embedding_name", other.name),
        ("index.embed", "embedder_for", other),
        ("recall.evidence", "embedder_for", other),
    ]:
        real = getattr(embedding, name)
        monkeypatch.setattr(
            f"thoughtkeep.memory.{module}.{name}", lambda t, v=value, r=real: v if t.id == ours else r(t)
        )

    meanwhile = await stocked.call("POST", "/api/recall", {"query": "boiler"})
    assert "boiler" in meanwhile["results"][0]["text"]
    assert "not embedded" in meanwhile["degraded"][0]
    await on_start(runtime)
    await stocked.settled()
    after = await stocked.call("POST", "/api/recall", {"query": "food allergies"})
    assert (after["results"][0]["text"][:5], after["degraded"]) == ("Priya", [])


async def test_terms_are_made_again_for_a_new_analyser(user, runtime, monkeypatch, no_embedder):
    await user.capture("Die Häuser")
    async with user.tenant.transaction() as db:
        await db.run("DELETE FROM job")
        await db.run("DELETE FROM posting")
        await db.run("UPDATE document SET analyser = '0:en'")
        await db.run("UPDATE thought SET embedded_version = version")
    assert await user.recall("häuser") == []
    await on_start(runtime)
    assert (await until(lambda: user.recall("häuser")))[0]["text"] == "Die Häuser"


async def test_a_gloss_finds_its_thought_until_the_text_is_edited(stocked):
    thought = await stocked.capture("Third drawer, behind the socks")
    async with stocked.tenant.transaction() as db:
        await set_glosses(db, stocked.tenant, UUID(thought["id"]), 1, ["Where the passport is kept"])
    await stocked.settled()
    for query in ("passport", "travel documents"):
        first = (await stocked.recall(query, mode="fast"))[0]
        assert (first["id"], first["passage"]) == (thought["id"], thought["text"])
    await stocked.call("PATCH", f"/api/thoughts/{thought['id']}", {"text": "Buy more socks"})
    await stocked.settled()
    assert await stocked.recall("passport", threshold=0.3) == []
