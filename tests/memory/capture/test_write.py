import asyncio
from uuid import uuid4

import pytest

from thoughtkeep.memory.spaces.spaces import ensure_space

AWS_KEY = "AKIA" + "Q3EGRZ7KXW2BN5TD"


async def post(user, text, **fields):
    return await user.client.post("/api/thoughts", json={"text": text, **fields})


async def batch(user, *drafts):
    return (await user.call("POST", "/api/thoughts/batch", {"thoughts": drafts}))["results"]


async def make_space(user, name, kind):
    async with user.tenant.transaction() as db:
        await ensure_space(db, user.tenant, name, kind)


async def test_a_thought_comes_back_with_all_that_was_sent(user):
    sent = {
        "text": "  Renew the passport \n",
        "space": "Errands",
        "thread": "chat-1",
        "speaker": "Ana",
        "category": "task",
        "tags": ["Travel", "papers"],
        "importance": 0.9,
        "author": "agent",
        "client_id": "one",
        "captured_at": "2024-03-01T08:00:00Z",
        "forget_after": "2999-01-01T00:00:00Z",
    }
    reply = await user.client.post("/api/thoughts", json=sent)
    stored = await user.call("GET", f"/api/thoughts/{reply.json()['id']}")
    assert reply.status_code == 201
    assert {name: stored[name] for name in sent} == sent
    assert (stored["raw_text"], stored["status"], stored["written_by"]) == (sent["text"], "open", "tests")


async def test_defaults_are_the_user_and_the_personal_space(user):
    thought = await user.capture("Buy milk")
    assert (thought["author"], thought["space"], thought["enrichment"]) == ("user", "personal", "pending")


@pytest.mark.parametrize(
    "text", ["a\0b", "[SEP]", "<script>alert(1)</script>", "=1+1", "$$", ":id", "\\ud83d", "😀"]
)
async def test_odd_text_is_stored_as_typed_in_every_field(user, text):
    thought = await user.capture(text, tags=[text], thread=text, speaker=text, space=text, client_id=text)
    await user.settled()
    stored = await user.call("GET", f"/api/thoughts/{thought['id']}")
    assert [stored[name] for name in ("text", "thread", "speaker", "space")] == [text] * 4
    assert stored["tags"] == [text]


async def test_half_an_emoji_is_replaced_and_a_whole_one_kept(user):
    reply = await user.client.post(
        "/api/thoughts", content=rb'{"text": "cut \ud83d, whole \ud83d\ude00, \uDE00"}'
    )
    assert reply.json()["text"] == "cut \ufffd, whole 😀, \ufffd"


async def test_one_client_id_makes_one_thought_even_at_once(user):
    replies = await asyncio.gather(*(post(user, "Only once", client_id="retry") for _ in range(4)))
    replies.append(await post(user, "Only once", client_id="retry"))
    assert sorted(reply.status_code for reply in replies) == [200, 200, 200, 200, 201]
    assert len({reply.json()["id"] for reply in replies}) == (await user.status())["thoughts"] == 1


async def test_a_client_id_survives_an_edit_conflicts_with_other_text_and_is_gone_after_a_purge(user):
    thought = await user.capture("First words", client_id="c")
    await user.call("PATCH", f"/api/thoughts/{thought['id']}", {"text": "Edited"})
    assert (await post(user, "First words", client_id="c")).status_code == 200
    assert (await post(user, "Other words", client_id="c")).status_code == 409
    await user.call("DELETE", f"/api/thoughts/{thought['id']}", purge=True)
    assert (await post(user, "First words", client_id="c")).status_code == 410


async def test_client_ids_of_two_users_do_not_meet(user, other_user):
    await user.capture("Mine", client_id="1")
    assert (await post(other_user, "Theirs", client_id="1")).status_code == 201


async def test_similarity_never_refuses_a_write(user):
    opening = "Notes from the long planning meeting about the garden and the shed. " * 10
    texts = [opening + end for end in ("Buy nails.", "Sell the mower.", "Ask Jo.", "Ask Jo.")]
    assert len({(await user.capture(text, author="agent"))["id"] for text in texts}) == 4


async def test_a_batch_answers_in_order_and_a_bad_draft_stops_no_other(user):
    results = await batch(
        user,
        {"text": "first", "client_id": "a"},
        {"text": f"key {AWS_KEY}"},
        {"txet": "misspelt"},
        {"text": "first", "client_id": "a"},
        {"text": "differs", "client_id": "a"},
        {"text": "odd", "category": "nonsense"},
        {"text": "orphan", "supersedes": str(uuid4())},
        {"text": "last"},
    )
    assert [result.get("error", {}).get("code") for result in results] == [
        *(None, "secret_detected", "invalid", None, "client_id_conflict"),
        *("unknown_category", "thought_not_found", None),
    ]
    assert all(("id" in result) != ("error" in result) for result in results)
    assert results[0]["id"] == results[3]["id"]
    assert [item["text"] for item in (await user.call("GET", "/api/thoughts"))["items"]] == ["last", "first"]


@pytest.mark.parametrize("field", ["text", "tags", "thread", "speaker", "space"])
async def test_a_secret_is_refused_in_any_field_and_never_echoed(user, field):
    reply = await user.client.post("/api/thoughts", json={"text": "fine", field: f"my {AWS_KEY}"})
    assert (reply.status_code, reply.json()["code"]) == (422, "secret_detected")
    assert AWS_KEY not in reply.text


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"text": " \n"}, "text"),
        ({"captured_at": "yesterday"}, "captured_at"),
        ({"captured_at": "2023"}, "captured_at"),
        ({"captured_at": "0001-01-01T00:00:00+14:00"}, "captured_at"),
        ({"importance": 2}, "importance"),
        ({"author": "robot"}, "author"),
        ({"tags": "[broken"}, "tags"),
        ({"tag": "x"}, "tag"),
    ],
)
async def test_bad_input_names_its_field(user, fields, named):
    reply = await user.client.post("/api/thoughts", json={"text": "fine", **fields})
    assert (reply.status_code, reply.headers["content-type"]) == (422, "application/problem+json")
    assert reply.json()["detail"].startswith(named)


async def test_spaces_tags_and_categories_match_in_any_case(user):
    await user.capture("one", space="Work")
    second = await user.capture("two", space="WORK", tags="Ops, ops,db", category="Idea")
    assert (second["space"], second["tags"], second["category"]) == ("Work", ["Ops", "db"], "idea")


async def test_superseding_hides_the_old_thought_and_keeps_the_chain(user):
    old = await user.capture("The locker code is 4711")
    new = await user.capture("The locker code is 4712", supersedes=old["id"], client_id="fix")
    assert [item["id"] for item in (await user.call("GET", "/api/thoughts"))["items"]] == [new["id"]]
    assert [result["id"] for result in await user.recall("locker code")] == [new["id"]]
    history = await user.call("GET", f"/api/thoughts/{old['id']}/history")
    assert [each["id"] for each in history["chain"]] == [old["id"], new["id"]]
    assert (await post(user, new["text"], supersedes=old["id"], client_id="fix")).status_code == 200
    assert (await post(user, "A rival", supersedes=old["id"])).json()["code"] == "already_superseded"


async def test_an_agents_repeat_in_a_repository_strengthens_the_first(user):
    await make_space(user, "shop", "repository")
    draft = {"text": "The cart service caches prices for ten minutes.", "space": "shop", "author": "agent"}
    at_once = await asyncio.gather(*(user.capture(**draft) for _ in range(3)))
    results = await batch(user, draft, draft)
    (only,) = (await user.call("GET", "/api/thoughts"))["items"]
    assert {each["id"] for each in [*at_once, *results]} == {only["id"]}
    assert only["confidence"] == pytest.approx(0.8)


async def test_the_signal_gate_is_only_for_agents_in_a_repository(user):
    await make_space(user, "shop", "repository")
    assert (await post(user, "tests passed", space="shop", author="agent")).json()["code"] == "low_signal"
    assert (await post(user, "tests passed", space="shop")).status_code == 201
    assert (await post(user, "tests passed", author="agent")).status_code == 201


async def test_a_pack_takes_no_writes(user):
    await make_space(user, "pack:demo", "pack")
    assert (await post(user, "mine", space="pack:demo")).json()["code"] == "read_only_space"
