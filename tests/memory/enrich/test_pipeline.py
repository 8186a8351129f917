"""Enrichment from capture to the API: events, links, races, progress and interpretation."""

import json

from thoughtkeep.memory.capture.write import capture
from thoughtkeep.memory.enrich import pipeline
from thoughtkeep.memory.thoughts.rows import Arrival
from thoughtkeep.memory.thoughts.schemas import Draft


async def understood(user, thought):
    await user.settled()
    return await user.call("GET", f"/api/thoughts/{thought['id']}/understanding")


async def test_an_event_counts_from_the_capture_in_the_users_zone(new_user):
    user = await new_user(timezone="Asia/Singapore")
    thought = await user.capture("Dentist yesterday", captured_at="2023-05-24T07:00")
    (event,) = (await understood(user, thought))["events"]
    assert (event["start"], event["end"]) == ("2023-05-23T00:00:00+08:00", "2023-05-24T00:00:00+08:00")
    assert (event["kind"], event["precision"], event["all_day"]) == ("appointment", "day", True)

    await user.call("PATCH", f"/api/thoughts/{thought['id']}", {"captured_at": "2023-06-02T07:00"})
    (moved,) = (await understood(user, thought))["events"]
    assert (moved["id"], moved["start"][:10]) == (event["id"], "2023-06-01")


async def test_events_are_filtered_paged_and_found_by_meaning(user):
    for text in ("Pay the tax by 3 June", "Flight to Rome on 5 June", "Holiday from 1 July to 9 July"):
        await user.capture(text, captured_at="2023-05-24")
    await user.settled()

    async def kinds(**params):
        return [event["kind"] for event in (await user.call("GET", "/api/events", **params))["items"]]

    first = await user.call("GET", "/api/events", limit=1)
    assert await kinds(cursor=first["next_cursor"]) == ["appointment", "period"]
    assert await kinds(since="2023-06-04", until="2023-07-01") == ["appointment", "period"]
    assert await kinds(query="aeroplane to Italy", limit=1) == ["appointment"]


async def test_a_given_category_stands_and_an_imported_chat_makes_no_task(user):
    given = await user.capture("Buy milk", category="idea")
    chat = await capture(user.tenant, Draft(text="Buy bread", speaker="user"), Arrival("import", None, False))
    agents = await user.capture("Buy eggs", author="agent")
    assert (await understood(user, given))["category"] == "idea"
    assert (await understood(user, {"id": chat.thought.id}))["category"] == "observation"
    assert (await understood(user, agents))["category"] == "task"


async def test_thoughts_on_one_topic_are_linked_both_ways(user):
    first = await user.capture("The boiler in the cellar keeps losing pressure.")
    await user.capture("Lovely sunset over the harbour.")
    second = await user.capture("The plumber says the boiler loses pressure through a valve.")
    assert [(link["thought_id"], link["outgoing"]) for link in (await understood(user, first))["links"]] == [
        (second["id"], False)
    ]
    assert [link["thought_id"] for link in (await understood(user, second))["links"]] == [first["id"]]


async def test_thoughts_that_are_alike_only_in_style_are_not_linked(user):
    await user.capture("Cancel Netflix and Audible before they renew on the 1st")
    await user.capture("Leo lost his second tooth!! Tooth fairy rate is now £2 apparently")
    last = await user.capture(
        "ISA allowance resets 6 April, move the rest from Marcus to Vanguard before that"
    )
    assert (await understood(user, last))["links"] == []


async def test_a_split_capture_stays_whole_and_is_recalled_once(user):
    text = "Renew the passport. Also, what if we got a beagle?"
    thought = await user.capture(text)
    assert [part["category"] for part in (await understood(user, thought))["parts"]] == ["task", "idea"]
    assert [result["text"] for result in await user.recall("beagle")] == [text]


async def test_what_was_edited_or_purged_while_it_was_read_is_not_written(user, monkeypatch):
    find, raced = pipeline._find, []

    async def find_then_race(tenant, ids):
        found = await find(tenant, ids)
        if tenant.id == user.id and not raced:
            raced.extend(ids)
            for finding in found[0]:
                path = f"/api/thoughts/{finding.subject.id}"
                if "Zorblat" in finding.subject.source.text:
                    await user.call("DELETE", path, purge="true")
                else:
                    await user.call("PATCH", path, {"text": "We flew to Madrid."})
        return found

    monkeypatch.setattr(pipeline, "_find", find_then_race)
    await user.call(
        "POST",
        "/api/thoughts/batch",
        {"thoughts": [{"text": "Zorblat met Quenby."}, {"text": "We flew to Lisbon."}]},
    )
    await user.settled()
    assert len(raced) == 2
    assert [entity["label"] for entity in (await user.call("GET", "/api/entities"))["items"]] == ["Madrid"]


async def test_odd_text_is_enriched_like_any_other(user):
    texts = [
        "a\0b met Ana\0 [SEP] <script>",
        "$$ `$c$` @x' #`",
        "明天下午去银行",
        "```\nx\n```",
        "`İ` [[ ]] [[😀]] `ß ẞ`",
    ]
    await user.call("POST", "/api/thoughts/batch", {"thoughts": [{"text": text} for text in texts]})
    await user.settled()
    status = await user.status()
    assert (status["thoughts"], status["pending"], status["failed"]) == (len(texts), 0, 0)


async def test_the_stages_of_a_thought_are_streamed(user, other_user):
    thought = await user.capture("Lunch with Maria Keller tomorrow")
    path = f"/api/thoughts/{thought['id']}/stages"
    reply = await user.client.get(path)
    lines = [json.loads(line) for line in reply.text.splitlines()]
    assert reply.headers["content-type"].startswith("application/x-ndjson")
    assert [line["stage"] for line in lines] == ["stored", "embedded", "understood", "done"]
    assert lines[-1]["understanding"]["entities"][0]["label"] == "Maria Keller"
    assert (await other_user.client.get(path)).status_code == 404


async def test_only_a_confirmed_interpretation_makes_a_version(user):
    thought = await user.capture("um i basically met sarah in paris")
    await user.settled()
    path = f"/api/thoughts/{thought['id']}"
    proposal = await user.call("POST", f"{path}/interpret")
    assert (proposal["text"], proposal["deviates"]) == ("I met Sarah in Paris.", False)
    assert (await user.call("GET", path))["version"] == 1

    accepted = {"text": proposal["text"], "version": proposal["version"]}
    confirmed = await user.call("POST", f"{path}/interpret/confirm", accepted)
    assert (confirmed["text"], confirmed["raw_text"]) == (proposal["text"], thought["text"])
    assert (await user.client.post(f"{path}/interpret/confirm", json=accepted)).status_code == 409
