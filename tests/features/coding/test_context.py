from collections import Counter
from datetime import UTC, datetime, timedelta
from uuid import UUID, uuid4

from hypothesis import given
from hypothesis import strategies as st

from tests.features.coding.agents import REPO, agent_of
from thoughtkeep.features.coding.brief import Candidate, Rank, choose_lines, count_tokens
from thoughtkeep.features.coding.repository import TYPES


def marks(**counts):
    candidates = [
        Candidate(uuid4(), name, f"{name} {n}") for name, count in counts.items() for n in range(count)
    ]
    return Counter(line[1] for line in choose_lines(candidates, 2_000))


def test_places_are_shared_by_type_and_unused_ones_go_to_the_others_and_then_to_observations():
    assert marks(observation=30, insight=30, procedure=30, heuristic=30) == {"I": 10, "P": 6, "H": 4}
    assert marks(observation=30, insight=30, heuristic=1) == {"I": 19, "H": 1}
    assert marks(observation=30, insight=2) == {"I": 2, "O": 18}


def test_spare_tokens_go_to_lessons_and_never_to_files():
    # A random id costs more or fewer tokens, which changes what fits before the spare ones.
    rules = [Candidate(UUID(int=n), "heuristic", f"Rule {n}", rank=Rank.TOLD) for n in range(25)]
    files = [Candidate(UUID(int=100 + n), "insight", f"Section {n}", rank=Rank.FILE) for n in range(5)]
    assert list(choose_lines(files + rules, 600, 1_600).values()) == rules


@given(
    st.lists(st.tuples(st.sampled_from(TYPES), st.text(min_size=1, max_size=400)), max_size=30),
    st.integers(0, 700),
)
def test_lines_never_exceed_the_budget_repeat_or_break(memories, max_tokens):
    lines = list(choose_lines([Candidate(uuid4(), *memory) for memory in memories * 2], max_tokens))
    assert count_tokens("\n".join(lines)) <= max_tokens
    assert len({line[4:] for line in lines}) == len("\n".join(lines).splitlines()) <= 20


async def test_the_score_weighs_importance_recency_and_use(user):
    async with agent_of(user) as agent:
        assert await agent.lines() == ["Memory: 0 observations, 0 insights, 0 procedures, 0 heuristics"]
        await agent.store("Plain: stored today and never used.")  # 0.15 + 0.09 + 0.25
        await agent.store("Important: stored today as well.", importance=0.9)  # 0.27 + 0.09 + 0.25
        for _ in range(6):
            await agent.store("Repeated: the queue delivers at least once.")  # 0.15 + 0.1275 + 0.25 + 0.15
        for text, days in (("Week old: and very important.", 7), ("Ancient: and very important.", 90_000)):
            captured_at = (datetime.now(UTC) - timedelta(days=days)).isoformat()
            await user.capture(text, space=REPO, category="insight", importance=1, captured_at=captured_at)
        counts, *lines = await agent.lines()
        assert await agent.lines(max_tokens=3) == []
    assert "5 insights" in counts
    assert [line[4:].partition(":")[0] for line in lines] == [
        "Repeated",
        "Important",
        "Week old",
        "Plain",
        "Ancient",
    ]


async def test_what_the_user_said_comes_first_and_whole_with_an_id_that_the_tools_take(user):
    rule = "Never round prices before the total, " + "in the cart or in the invoice, " * 10 + "ever."
    async with agent_of(user) as agent:
        await agent.store("The queue delivers each message at least once.", importance=1)
        await agent.store(rule, "heuristic", provenance="user_stated", importance=0.1)
        line, _, given = (await agent("context"))["text"].splitlines()[1].partition(" (id ")
        assert line == f"[H] {rule}"
        assert (await agent("forget", id=given.removesuffix(")")))["content"] == rule


async def test_the_repositorys_setting_is_the_default_size(user):
    async with agent_of(user) as agent:
        for number in range(8):
            await agent.store(f"Service number {number} keeps its settings in a file of its own.")
        await user.settled()
        await user.call("PATCH", "/api/repos/settings", {"context_tokens": 100}, repo=REPO)
        assert 1 < len(await agent.lines()) < len(await agent.lines(max_tokens=600)) == 9


async def test_the_personal_context_has_open_loops_and_what_is_coming_up(user):
    await user.capture("I need to renew my passport")
    await user.capture("The dentist appointment is tomorrow at 3pm", category="reference")
    await user.capture("I prefer window seats on long flights")
    await user.capture("Saw a heron by the canal")
    await user.capture("Run migrations before the worker", space=REPO, category="heuristic")
    await user.settled()
    async with user.mcp() as client:
        whole, small = [
            (await client.call_tool("get_context", given)).content[0].text
            for given in ({}, {"max_tokens": 50})
        ]
    _, about, seats, coming, dentist, loops, passport, mind, heron = whole.splitlines()
    assert (about, "heron" in heron) == ("About them, in their words:", True)
    assert (coming, loops, mind) == ("Coming up:", "Open loops:", "On their mind:")
    assert ("15:00" in dentist, "passport" in passport, "window" in seats) == (True, True, True)
    assert 0 < count_tokens(small) <= 50
