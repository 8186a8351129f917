import json

import pytest

from tests.scripted_llm import Say

OUTLINE = {
    "tasks": [
        {"text": "Ask for quotes", "due": "2099-01-10"},
        {"text": "Get the painter", "existing": 1},
        {"text": "order tiles."},
        {"text": "Clear the cupboards", "due": "soon"},
        {"text": "Ask for the quotes"},
    ],
    "milestones": [{"label": "Ready to start", "target_date": "2099-02-01"}, {"label": "ready to start"}],
    "target_date": "2099-06-01",
}


@pytest.fixture
async def project(user):
    made = await user.call("POST", "/api/projects", {"label": "Kitchen renovation"})
    path = f"/api/projects/{made['id']}"
    for text in ("Book the painter by 9 May 2099", "Order the tiles by 3 March 2099"):
        await user.call("POST", f"{path}/tasks", {"text": text})
    await user.capture("The budget for the kitchen renovation is 12,000 euros", category="reference")
    await user.settled()
    return path


async def test_with_no_llm_tasks_are_ordered_by_date_and_the_memories_are_given(user, project):
    async with user.mcp() as client:
        result = await client.call_tool("generate_project_plan", {"project_entity_id": project[-36:]})
    plan = result.structured_content
    assert [task["due"] for task in plan["project"]["tasks"]] == ["2099-03-03", "2099-05-09"]
    assert (plan["plannedBy"], plan["tasksAdded"]) == ("dates", 0)
    assert "No LLM" in plan["summary"]
    assert ["budget" in memory["text"] for memory in plan["memories"]] == [True]


async def test_the_llms_plan_is_written_once_with_no_duplicate(user, project, llm):
    await user.capture("Order tiles", category="task")
    await llm.serve(user, "chat")
    llm.script(OUTLINE, {**OUTLINE, "tasks": OUTLINE["tasks"][2:]})
    plan = await user.call("POST", f"{project}/plan", {"goal": "Cook there by summer"})
    assert "12,000" in json.loads(llm.requests[0]["messages"][1]["content"])["memories"][0]["text"]
    assert [(task["text"][:14], task["due"]) for task in plan["project"]["tasks"]] == [
        ("Ask for quotes", "2099-01-10"),
        ("Book the paint", "2099-05-09"),
        ("Order tiles", None),
        ("Clear the cupb", None),
        ("Order the tile", "2099-03-03"),
    ]
    assert (plan["tasks_added"], plan["project"]["target_date"]) == (2, "2099-06-01")
    again = await user.call("POST", f"{project}/plan", {})
    assert (again["tasks_added"], len(again["project"]["milestones"])) == (0, 1)


@pytest.mark.parametrize(
    "reply",
    [
        Say('{"tasks": [{"text": "Ask', ending="length"),
        {**OUTLINE, "milestones": [{"label": "AKIA" + "Q7XN4WZ2JR5TB3LM"}]},
    ],
)
async def test_a_plan_that_fails_at_any_point_writes_nothing(user, project, llm, reply):
    before = await user.call("GET", project)
    await llm.serve(user, "chat")
    llm.script(reply)
    assert (await user.client.post(f"{project}/plan", json={})).status_code in (422, 503)
    after = await user.call("GET", project)
    assert [task["id"] for task in after["tasks"]] == [task["id"] for task in before["tasks"]]
    assert (after["target_date"], (await user.status())["thoughts"]) == (None, 3)
