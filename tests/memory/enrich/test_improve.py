"""What an LLM adds, and what its failure leaves."""

import json

import pytest

from tests.core.llm import stand_ins
from tests.memory.sleep.nights import sleep
from tests.scripted_llm import Say, Status
from tests.users import until
from thoughtkeep.core.jobs.failed import retry_failed
from thoughtkeep.memory.capture.write import capture
from thoughtkeep.memory.enrich import pipeline
from thoughtkeep.memory.sleep.perform import perform
from thoughtkeep.memory.thoughts.rows import Arrival
from thoughtkeep.memory.thoughts.schemas import Draft

NOTE = "Maria Keller runs the bluebird rollout at Siemens, which starts at Whitsun."
FILING = {
    "category": "goal",
    "one_liner": "Maria leads a rollout",
    "summary": "A deployment programme that Maria leads.",
    "hint": "Relevant when planning zeppelin trips.",
    "entities": [
        {"name": "bluebird", "type": "project"},
        {"name": "Maria Keller", "type": "person"},
        {"name": "Napoleon", "type": "person"},
    ],
    "relations": [{"source": "Maria Keller", "relation": "is in charge", "target": "bluebird"}],
    "events": [
        {"phrase": "Whitsun", "start": "2023-05-28", "kind": "milestone"},
        {"phrase": "Easter", "start": "2023-04-09", "kind": "milestone"},
    ],
    "links": [{"number": 1, "relation": "refines"}, {"number": 7, "relation": "refines"}],
}


async def understanding(user, thought):
    return await user.call("GET", f"/api/thoughts/{thought['id']}/understanding")


async def test_the_llm_improves_each_step_and_what_it_invents_is_dropped(user, llm):
    earlier = await user.capture("There is a rollout coming.")
    await user.settled()
    await llm.serve(user, "enrich")
    llm.script(FILING)
    thought = await user.capture(NOTE)
    await user.settled()

    found = await understanding(user, thought)
    assert (found["source"], found["category"], found["hint"]) == ("llm", "goal", FILING["hint"])
    entities = {entity["label"]: entity for entity in found["entities"]}
    assert set(entities) == {"bluebird", "Maria Keller", "Siemens"}
    assert [event["start"][:10] for event in found["events"]] == ["2023-05-28"]
    assert [(link["thought_id"], link["relation"]) for link in found["links"]] == [(earlier["id"], "refines")]
    related = (await user.call("GET", f"/api/entities/{entities['bluebird']['id']}/neighbourhood"))["related"]
    assert {(each["entity"]["label"], each["relation"]) for each in related} == {
        ("Maria Keller", "is_in_charge"),
        ("Siemens", "occurs_with"),
    }
    assert (await user.recall("zeppelin"))[0]["id"] == thought["id"]
    instructions, data = llm.requests[0]["messages"]
    assert NOTE not in instructions["content"]
    assert json.loads(data["content"])["note"] == NOTE


async def test_a_bad_reply_leaves_the_local_result_shows_and_is_tried_again(user, llm):
    await llm.serve(user, "enrich")
    llm.always(Say('{"category": "go'))
    thought = await user.capture(NOTE)

    async def failed():
        return (await understanding(user, thought))["llm_failed"]

    await until(failed)
    local, status = await understanding(user, thought), await user.status()
    assert (local["source"], local["one_liner"]) == ("local", NOTE)
    assert "Maria Keller" in [entity["label"] for entity in local["entities"]]
    assert status["pending"] == 0
    assert status["degraded"]

    async def improved():
        return (await understanding(user, thought))["source"] == "llm"

    llm.always(FILING)
    await until(improved)
    assert not await failed()


@pytest.mark.parametrize("ending", ["length", "content_filter"])
async def test_a_reply_that_would_be_stopped_again_is_paid_for_once(user, llm, ending):
    await llm.serve(user, "enrich")
    llm.always(Say('{"category": "go', ending=ending))
    thought = await user.capture(NOTE)

    async def set_aside():
        return (await user.status())["failed"]

    await until(set_aside)
    async with user.tenant.transaction() as db:
        night = await db.value("INSERT INTO sleep_run (plan, dry_run) VALUES ('night', false) RETURNING id")
    await perform(user.tenant, night)
    assert (len(llm.requests), await set_aside()) == (1, 1)
    local, status = await understanding(user, thought), await user.status()
    assert (local["source"], local["llm_failed"], status["pending"]) == ("local", True, 0)
    assert "Maria Keller" in [entity["label"] for entity in local["entities"]]
    assert "The latest LLM call (enrich) failed" in status["degraded"][0]

    llm.always(FILING)
    await retry_failed(user.tenant.runtime, user.id)
    await user.settled()
    assert (await understanding(user, thought))["source"] == "llm"


async def test_a_model_that_repeats_itself_still_ends_its_reply(user, llm):
    await llm.serve(user, "enrich")
    llm.always(stand_ins.repeating)
    for text in ("There is a rollout coming.", NOTE):
        await user.capture(text)
        await user.settled()
    (used,) = (await user.call("GET", "/api/llm/usage"))["items"]
    assert (used["calls"], used["failures"]) == (2, 0)


async def test_a_model_that_keeps_making_things_up_is_ignored_and_the_user_told(user, llm):
    await llm.serve(user, "enrich")
    llm.always(FILING)
    for text in ("The tap drips.", "The gutter leaks.", NOTE):
        thought = await user.capture(text)
        await user.settled()
    found = await understanding(user, thought)
    assert (found["source"], found["hint"], found["llm_failed"]) == ("local", None, False)
    assert "the local models decide how a thought is read" in (await user.status())["degraded"][0]


async def test_the_words_of_an_earlier_note_and_parts_that_repeat_are_dropped(user, llm):
    earlier = "The rollout was put off over the budget."
    await user.capture(earlier)
    await user.settled()
    await llm.serve(user, "enrich")
    parts = [{"text": text, "category": None} for text in (NOTE, "starts at Whitsun")]
    llm.script(FILING | dict.fromkeys(("one_liner", "summary", "hint"), earlier) | {"parts": parts})
    thought = await user.capture(NOTE)
    await user.settled()
    found = await understanding(user, thought)
    assert (found["source"], found["one_liner"]) == ("llm", NOTE)
    assert (found["summary"], found["hint"], found["parts"]) == (None, None, [])


async def test_an_import_goes_to_no_llm_unless_it_was_asked_to(user, llm):
    await llm.serve(user, "enrich")
    llm.always(FILING)
    await capture(user.tenant, Draft(text="An old note on sailing"), Arrival("import", None, False))
    await capture(user.tenant, Draft(text="An old note on rowing"), Arrival("import", None, True))
    await user.settled()
    assert [json.loads(each["messages"][1]["content"])["note"] for each in llm.requests] == [
        "An old note on rowing"
    ]
    assert (await user.status())["pending"] == 0


async def test_a_proposal_that_changes_a_number_deviates_and_a_failure_gives_the_local_one(user, llm):
    thought = await user.capture("the locker code is 4711")
    await user.settled()
    await llm.serve(user, "enrich")
    llm.script({"text": "The locker code is 4712."}, "no JSON")
    path = f"/api/thoughts/{thought['id']}/interpret"
    assert (await user.call("POST", path))["deviations"] == ["A number differs."]
    local = await user.call("POST", path)
    assert (local["text"], local["source"], len(local["degraded"])) == (
        "The locker code is 4711.",
        "local",
        1,
    )


async def test_no_table_holds_a_word_of_the_note_the_reply_or_the_ontology(user, llm, admin_db):
    await user.call("PUT", "/api/ontology/entity_type/airship", {"description": "A dirigible"})
    await llm.serve(user, "enrich")
    llm.script(FILING | {"entities": [{"name": "bluebird", "type": "airship"}]})
    thought = await user.capture(NOTE)
    await user.settled()
    assert "airship" in [entity["type"] for entity in (await understanding(user, thought))["entities"]]

    words = ["bluebird", "Keller", "Whitsun", "zeppelin", "in_charge", "airship", "dirigible"]
    canaries = "|".join([*words, *(word.encode().hex() for word in words)])
    tables = await admin_db.fetch(
        "SELECT format('%I.%I', schemaname, tablename) FROM pg_tables WHERE schemaname IN ('public', $1)",
        f"graph_{user.id.hex}",
    )
    for (table,) in tables:
        assert not await admin_db.fetchval(f"SELECT count(*) FROM {table} t WHERE t::text ~* $1", canaries), (
            table
        )


async def test_what_may_not_go_to_the_llm_is_not_shown_to_it_as_an_earlier_note(user, llm):
    await capture(user.tenant, Draft(text="A rollout at Siemens"), Arrival("import", None, False))
    await user.capture("There is a rollout coming.")
    await user.settled()
    await llm.serve(user, "enrich")
    llm.script(FILING)
    await user.capture(NOTE)
    await user.settled()
    (request,) = llm.requests
    assert json.loads(request["messages"][1]["content"])["earlier"] == {"1": "There is a rollout coming."}


async def test_a_thought_trashed_while_it_waits_is_not_sent(user, llm, monkeypatch):
    anchors = pipeline._anchors

    async def trash_meanwhile(tenant, findings):
        for finding in findings if tenant.id == user.id else ():
            await user.call("DELETE", f"/api/thoughts/{finding.subject.id}")
        return await anchors(tenant, findings)

    monkeypatch.setattr(pipeline, "_anchors", trash_meanwhile)
    await llm.serve(user, "enrich")
    llm.always(FILING)
    await user.capture(NOTE)
    await user.settled()
    assert llm.requests == []


async def test_past_the_cap_a_thought_is_enriched_as_with_no_llm(user, llm):
    await llm.serve(user, "enrich", monthly_tokens=0)
    thought = await user.capture(NOTE)
    await user.settled()
    found, status = await understanding(user, thought), await user.status()
    assert (found["source"], found["llm_failed"]) == ("local", False)
    assert (status["pending"], status["failed"]) == (0, 0)
    assert "monthly cap" in status["degraded"][0]


async def test_the_night_makes_up_for_an_outage_that_outlasted_the_retries(user, llm, settings, monkeypatch):
    monkeypatch.setattr(settings, "max_job_attempts", 1)
    await llm.serve(user, "enrich")
    llm.always(Status(503))
    thought = await user.capture(NOTE)

    async def set_aside():
        return (await user.status())["failed"]

    await until(set_aside)
    llm.always(FILING)
    await sleep(user)
    assert (await understanding(user, thought))["source"] == "llm"
    assert not await set_aside()


async def test_a_one_liner_or_summary_with_no_word_of_the_note_is_dropped(user, llm):
    await llm.serve(user, "enrich")
    llm.script(FILING | {"one_liner": "string", "summary": "A pet has been given an unused item."})
    thought = await user.capture(NOTE)
    await user.settled()
    found = await understanding(user, thought)
    assert (found["source"], found["one_liner"], found["summary"]) == ("llm", NOTE, None)


async def test_two_prompts_differ_only_at_their_end_so_that_a_provider_can_cache_the_rest(user, llm):
    await llm.serve(user, "enrich")
    llm.always(FILING | {"relations": []})
    for text in (NOTE, "The tap drips."):
        await user.capture(text)
    await user.settled()
    one, other = (each["messages"][1]["content"].partition('"earlier"')[0] for each in llm.requests)
    assert one == other
    assert "relation_types" in one
