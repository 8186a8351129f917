"""The graph: what it holds, who can reach it, and making it again."""

from datetime import UTC, datetime

import pytest
from asyncpg import PostgresError

from thoughtkeep.memory.graph import projection
from thoughtkeep.memory.graph.projection import rebuild_graph

JUNE = (datetime(2023, 6, 1, tzinfo=UTC), datetime(2023, 7, 1, tzinfo=UTC))


@pytest.fixture
async def trip(user):
    thought = await user.capture("Maria Keller flies to Tokyo on 5 June 2023. Paul Ott stays home.")
    await user.settled()
    found = await user.call("GET", f"/api/thoughts/{thought['id']}/understanding")
    return {"thought": thought["id"], **{entity["label"]: entity["id"] for entity in found["entities"]}}


async def test_a_neighbourhood_holds_entities_thoughts_and_the_events_of_its_sentence(user, trip):
    tokyo = await user.call("GET", f"/api/entities/{trip['Tokyo']}/neighbourhood")
    assert {each["entity"]["label"] for each in tokyo["related"]} == {"Maria Keller", "Paul Ott"}
    assert (tokyo["thought_ids"], len(tokyo["events"])) == ([trip["thought"]], 1)
    assert (await user.call("GET", f"/api/entities/{trip['Paul Ott']}/neighbourhood"))["events"] == []


async def test_the_picture_is_bounded(user, trip):
    whole, part = await user.call("GET", "/api/graph"), await user.call("GET", "/api/graph", limit=2)
    assert (len(whole["nodes"]), len(whole["edges"]), whole["truncated"]) == (3, 3, False)
    assert (len(part["nodes"]), len(part["edges"]), part["truncated"]) == (2, 1, True)


async def test_the_servers_role_cannot_reach_another_tenants_graph(user, other_user, trip, runtime):
    async with other_user.tenant.transaction() as db:
        assert await projection.around(db, "mentioned_by", trip["Tokyo"]) == []
        assert await projection.thoughts_with_events(db, *JUNE) == []
    theirs = f"graph_{user.id.hex}"
    for statement in (
        f'SELECT * FROM {theirs}."Entity"',
        f"SELECT * FROM ag_catalog.cypher('{theirs}', $$MATCH (n) RETURN n$$) AS (n ag_catalog.agtype)",
        "SELECT graph.erase()",
    ):
        with pytest.raises(PostgresError, match="permission denied"):
            async with other_user.tenant.transaction() as db:
                await db.all(statement)
    with pytest.raises(PostgresError, match="no tenant"):
        async with runtime.database.shared() as db:
            await projection.thoughts_with_events(db, *JUNE)


async def test_the_graph_holds_only_ids_and_times(user, trip, admin_db):
    schema = f"graph_{user.id.hex}"
    keys = await admin_db.fetch(
        "SELECT DISTINCT jsonb_object_keys(ag_catalog.agtype_out(properties)::text::jsonb) FROM"
        f" (SELECT properties FROM {schema}._ag_label_vertex"
        f" UNION ALL SELECT properties FROM {schema}._ag_label_edge) p"
    )
    assert {key for (key,) in keys} == {"id", "since", "until"}


async def test_a_rebuild_gives_the_same_answers(user, trip):
    path = f"/api/entities/{trip['Tokyo']}/neighbourhood"
    before = await user.call("GET", path)
    async with user.tenant.transaction() as db:
        await projection.clear(db)
    assert (await user.call("GET", path))["related"] == []

    assert [await rebuild_graph(user.tenant), await rebuild_graph(user.tenant)] == [1, 1]
    assert await user.call("GET", path) == before
    async with user.tenant.transaction() as db:
        assert list(map(str, await projection.thoughts_with_events(db, *JUNE))) == [trip["thought"]]
