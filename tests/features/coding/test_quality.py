from datetime import UTC, datetime, timedelta

from tests.features.coding.agents import REPO, agent_of


async def affected(user):
    quality = await user.call("GET", "/api/repos/quality", repo=REPO)
    return quality["score"], {check["name"]: check["affected"] for check in quality["checks"]}


async def test_each_of_the_eight_checks_finds_its_fault(user):
    async with agent_of(user) as agent:
        doubted = await agent.store("The API in src/server.py listens on port 8080 in development.")
        await user.settled()
        healthy, none = await affected(user)
        await agent.store("The API in src/server.py listens on port 9090 in development.")
        for _ in range(3):
            await agent("feedback", id=doubted["id"], used=False)
    long_ago = (datetime.now(UTC) - timedelta(days=40)).isoformat()
    words = ("slow", "red", "late", "noisy", "odd", "large", "brittle", "cold", "quiet")
    for word in words:
        await user.capture(
            f"it was {word}", space=REPO, category="observation", captured_at=long_ago, tags=["misc"]
        )
    await user.capture("it went well", space=REPO, category="observation")
    await user.settled()

    score, found = await affected(user)

    assert (healthy, set(none.values())) == (1, {0})
    assert found.pop("missing_entities") >= 1
    assert found == {
        "stale": 9,
        "fizzles": 1,
        "conflicts": 2,
        "unconsolidated": 9,
        "tag_concentration": 9,
        "type_imbalance": 10,
        "low_confidence": 1,
    }
    assert 0 < score < 0.7
