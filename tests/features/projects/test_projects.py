import asyncio
import random
from datetime import UTC, datetime, timedelta

import pytest

from thoughtkeep.features.projects.read import active_projects


async def new_project(user, label="Kitchen renovation", **fields):
    project = await user.call("POST", "/api/projects", {"label": label, **fields})
    return f"/api/projects/{project['id']}"


async def texts(user, path, key="items"):
    return [task["text"] for task in (await user.call("GET", path))[key]]


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_an_mcp_client_runs_a_project_from_creation_to_completion(user, mode):
    async with user.mcp(mode=mode) as client:

        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            assert not result.is_error, result.content
            return result.structured_content

        await client.list_tools()
        created = await call("create_project", label="Garden shed", target_date="2099-06-01")
        shed = {"project_entity_id": created["entityId"]}
        wood, roof, paint = [
            (await call("capture_thought", raw=raw))["thoughtId"] for raw in ("Wood", "Roof", "Paint")
        ]
        await call("order_task_in_project", **shed, thought_id=paint, after_thought_id=None)
        await call("order_task_in_project", **shed, thought_id=wood, rank=1, after_thought_id=paint)
        await call("order_task_in_project", **shed, thought_id=roof, after_thought_id=wood)
        dry = await call("set_project_milestone", **shed, label="Dry", linked_thought_id=roof)
        dry_id = dry["milestone"]["id"]
        await call(
            "set_project_milestone", **shed, label="Rainproof", milestone_id=dry_id, target_date="2099-05-01"
        )
        assert (await call("set_project_deadline", **shed, target_date=None))["project"]["targetDate"] is None

        for task in (wood, roof, paint):
            (project,) = (await call("list_projects"))["projects"]
            assert project["nextAction"]["thoughtId"] == task
            await call("edit_thought", thought_id=task, edit_request="mark done")
        await call("set_project_status", **shed, status="completed")
        project = (await call("get_project_timeline", **shed))["project"]
        assert (project["status"], project["openTaskCount"], project["nextAction"]) == ("completed", 0, None)
        (milestone,) = project["milestones"]
        assert (milestone["label"], milestone["targetDate"], milestone["completed"]) == (
            "Rainproof",
            "2099-05-01",
            True,
        )
        assert (await call("list_projects", author="user"))["count"] == 0
        assert "create_note" not in {tool.name for tool in (await client.list_tools()).tools}


async def test_a_task_that_names_a_project_joins_it_with_its_deadline(user):
    early = "Measure the walls for the kitchen renovation"
    await user.capture(early, category="task")
    project = await new_project(user)
    late = await user.capture("Need to order tiles for the kitchen renovation by 3 March 2099")
    await user.capture("I need to call the bank")
    await user.capture("The kitchen renovation is making a lot of dust")
    await user.settled()
    tasks = (await user.call("GET", project))["tasks"]
    assert [(task["text"], task["due"]) for task in tasks] == [(early, None), (late["text"], "2099-03-03")]
    assert await texts(user, "/api/inbox") == ["I need to call the bank"]

    await user.call("DELETE", f"{project}/tasks/{late['id']}")
    assert await texts(user, project, "tasks") == [early]
    await user.call("DELETE", project)
    assert len(await texts(user, "/api/inbox")) == 3


async def test_a_project_that_enrichment_found_outlasts_its_thoughts_once_it_is_changed(user):
    task = await user.capture("Write the budget for Project Aurora", category="task")
    await user.settled()
    (project,) = (await user.call("GET", "/api/projects"))["items"]
    await user.call("PATCH", f"/api/projects/{project['id']}", {"target_date": "2099-01-01"})
    await user.call("DELETE", f"/api/thoughts/{task['id']}", purge=True)
    (kept,) = (await user.call("GET", "/api/projects"))["items"]
    assert (kept["id"], kept["label"], kept["tasks"]) == (project["id"], project["label"], [])


async def test_deleting_a_project_gives_back_the_entity_that_it_took_over(user):
    await user.capture("We flew to Lisbon in May.")
    await user.capture("Book a hotel in Lisbon", category="task")
    await user.settled()

    async def lisbon():
        entities = (await user.call("GET", "/api/entities"))["items"]
        return [(each["type"], each["mentions"]) for each in entities if each["label"] == "Lisbon"]

    project = await new_project(user, "Lisbon")
    assert await lisbon() == [("project", 2)]
    await user.call("DELETE", project)
    await user.capture("The trams of Lisbon are yellow.")
    await user.settled()
    assert await lisbon() == [("place", 3)]
    assert (await user.call("GET", "/api/projects"))["items"] == []
    assert await texts(user, "/api/inbox") == ["Book a hotel in Lisbon"]


@pytest.mark.parametrize("label", ["Umzug nach Köln", "Mum's 70th", "Q3 report"])
async def test_a_project_with_an_awkward_name_is_joined_too(user, label):
    project = await new_project(user, label)
    await user.capture(f"Ask for help with {label.lower()} today", category="task")
    await user.settled()
    assert len(await texts(user, project, "tasks")) == 1


async def test_concurrent_moves_leave_each_task_once_in_a_valid_order(user):
    projects = [await new_project(user, label) for label in ("Attic", "Cellar")]
    ids = [(await user.capture(f"Box {number}"))["id"] for number in range(6)]
    dice = random.Random(1)
    moves = [(dice.choice(projects), task, dice.randint(1, 8)) for task in ids * 4]
    await asyncio.gather(
        *(user.call("PUT", f"{to}/tasks/{task}", {"rank": rank}) for to, task, rank in moves)
    )
    async with user.tenant.transaction() as db:
        assert await db.value("SELECT count(DISTINCT (project_id, rank)) FROM project_task") == 6
    listed = (await user.call("GET", "/api/projects"))["items"]
    assert sorted(task["id"] for project in listed for task in project["tasks"]) == sorted(ids)


async def test_a_project_stalls_when_something_is_overdue_or_nothing_moves(user):
    project = await new_project(user)

    async def stalled():
        return (await user.call("GET", project))["stalled"]

    assert not await stalled()
    late = await user.call("POST", f"{project}/milestones", {"label": "Plans", "target_date": "2020-01-01"})
    assert await stalled()
    await user.call("PATCH", f"{project}/milestones/{late['id']}", {"completed": True})
    assert not await stalled()
    async with user.tenant.transaction() as db:
        await db.run("UPDATE project SET moved_at = now() - interval '15 days'")
    assert await stalled()
    await user.call("PATCH", project, {"status": "someday", "target_date": "2020-01-01"})
    assert not await stalled()


async def test_open_loops_come_by_salience_a_page_at_a_time(user):
    for text, days in (("New", 0), ("Old", 20), ("Middle", 5), ("Done", 30)):
        then = datetime.now(UTC) - timedelta(days=days)
        last = await user.capture(text, category="task", captured_at=then.isoformat())
    await user.call("PATCH", f"/api/thoughts/{last['id']}", {"status": "completed"})
    first = await user.call("GET", "/api/open-loops", limit=2)
    assert [task["text"] for task in first["items"]] == ["Old", "Middle"]
    assert await texts(user, f"/api/open-loops?cursor={first['next_cursor']}") == ["New"]


async def test_nothing_of_another_user_or_space_can_be_reached(user, other_user):
    project = await new_project(user)
    theirs, elsewhere = await other_user.capture("Theirs"), await user.capture("Elsewhere", space="work")
    assert (await other_user.client.get(project)).status_code == 404
    assert (await other_user.client.put(f"{project}/tasks/{theirs['id']}", json={})).status_code == 404
    assert (await user.client.put(f"{project}/tasks/{theirs['id']}", json={})).status_code == 404
    assert (await user.client.put(f"{project}/tasks/{elsewhere['id']}", json={})).status_code == 422
    limited = await user.with_key(name="work", scopes=["read:all"], spaces=["work"])
    assert (await limited.call("GET", "/api/projects"))["items"] == []


async def test_neither_a_project_nor_a_milestone_is_lost_by_the_way(user):
    project = await new_project(user)
    first = await user.call("POST", f"{project}/milestones", {"label": "Review", "target_date": "2099-01-01"})
    other = await user.call("POST", f"{project}/milestones", {"label": "Done"})
    refused = [
        await user.client.post(
            f"{project}/milestones", json={"label": "review", "target_date": "2099-02-01"}
        ),
        await user.client.patch(f"{project}/milestones/{other['id']}", json={"label": "Review"}),
        await user.client.delete(project.replace("projects", "entities")),
    ]
    assert [reply.status_code for reply in refused] == [409] * 3
    assert "milestones (2)" in refused[-1].json()["detail"]
    assert (await user.call("GET", project))["milestones"] == [first, other]


async def test_the_inbox_offers_the_active_projects_whether_made_or_named(user):
    await new_project(user, "Shed")
    await user.call("PATCH", await new_project(user, "Attic"), {"status": "someday"})
    task = await user.capture("Book a hotel in Lisbon", category="task")
    await user.capture("Maria Keller loves Tokyo.")
    await user.call("PATCH", f"/api/thoughts/{task['id']}", {"status": "completed"})
    await user.settled()
    for each in (await user.call("GET", "/api/entities"))["items"]:
        if each["label"] in ("Lisbon", "Tokyo"):
            await user.call("PATCH", f"/api/entities/{each['id']}", {"type": "project"})
    assert [each.label for each in await active_projects(user.tenant)] == ["Lisbon", "Shed"]
