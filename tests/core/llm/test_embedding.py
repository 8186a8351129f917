from dataclasses import replace

import pytest

from tests.scripted_llm import Status
from thoughtkeep.core.llm.embedding import embedder_for, embedding_name
from thoughtkeep.core.llm.gateway import LlmError
from thoughtkeep.core.llm.health import degraded


@pytest.fixture
def tenant(user, llm):
    """The user, as a server that embeds remotely would see them."""
    runtime = user.tenant.runtime
    remote = {"remote_embedding_url": llm.url, "remote_embedding_model": "wide"}
    return replace(user.tenant, runtime=replace(runtime, settings=runtime.settings.model_copy(update=remote)))


async def test_a_remote_model_of_any_size_embeds_in_order(tenant, llm):
    embedder = embedder_for(tenant)
    passages = await embedder.passages([f"word{number}" for number in range(40)] + ["", "\ud83d"])
    query = await embedder.query("word35")
    assert (embedder.name, embedding_name(tenant)) == ("remote:wide", "remote:wide")
    assert (query.vector.shape, query.tokens) == ((1536,), None)
    assert passages[35].vector @ query.vector == pytest.approx(1)
    assert [len(request["input"]) for request in llm.requests] == [32, 10, 1]


async def test_recall_finds_by_a_remote_models_vectors(user, llm, settings, monkeypatch):
    monkeypatch.setattr(settings, "remote_embedding_url", llm.url)
    monkeypatch.setattr(settings, "remote_embedding_model", "wide")
    # Stop words only, which keyword search cannot find.
    wanted = await user.capture("to be or not to be")
    await user.capture("Buy oat milk")
    await user.settled()
    recalled = await user.call("POST", "/api/recall", {"query": "not to be"})
    assert (recalled["results"][0]["id"], recalled["degraded"]) == (wanted["id"], [])
    async with user.tenant.transaction() as db:
        assert await db.column("SELECT DISTINCT vector_dims(embedding) FROM passage") == [1536]


async def test_long_text_is_split_with_no_tokenizer(tenant):
    text = "One more sentence. " * 500
    (ranges,) = await embedder_for(tenant).split([text], 100)
    assert " ".join(text[start:end] for start, end in ranges) == text.strip()
    assert max(end - start for start, end in ranges) < 500


@pytest.mark.parametrize("rows", [[[1.0]], [[1.0], [1.0, 2.0]], [[1.0], [0.0]], [[1.0], ["x"]]])
async def test_wrong_vectors_are_an_error_that_shows(tenant, llm, rows):
    llm.script(Status(200, {"data": [{"embedding": row} for row in rows]}))
    with pytest.raises(LlmError):
        await embedder_for(tenant).passages(["a", "b"])
    assert "(embedding) failed" in (await degraded(tenant))[0]
