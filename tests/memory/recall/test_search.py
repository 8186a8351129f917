import pytest


async def texts(user, query, **fields):
    return [each["text"] for each in await user.recall(query, **{"mode": "fast", **fields})]


async def test_it_finds_by_meaning_and_scores_a_miss_low(stocked):
    hit = await stocked.recall("which foods make her ill?")
    miss = await stocked.recall("What is the capital of Mongolia?")
    assert hit[0]["text"].startswith("Priya is allergic")
    assert [each["score"] for each in hit] == sorted((each["score"] for each in hit), reverse=True)
    assert (await stocked.recall("who serviced the boiler?"))[0]["score"] > 0.7
    assert miss[0]["score"] < 0.2
    assert await stocked.recall("What is the capital of Mongolia?", threshold=0.2) == []


async def test_keywords_work_with_no_model_and_meaning_follows(user, no_embedder):
    wanted = {
        "银行": "明天下午去银行办理贷款",
        "会議": "東京で会議",
        "москве": "Встреча в Москве",
        "cafe muller": "Café Müller",
        "user_store.py": "The leak is in src/app/user_store.py",
        "bicycles": "My bicycle has a flat tyre",
    }
    for text in wanted.values():
        await user.capture(text)
    await user.capture("Stripes everywhere", tags=["zebra"])
    for query, text in (wanted | {"zebra": "Stripes everywhere"}).items():
        assert await texts(user, query) == [text]
    before = await user.call("POST", "/api/recall", {"query": "puncture"})
    assert before["results"] == []
    assert any("7 thoughts are not embedded" in each for each in before["degraded"])
    assert any("embedding model" in each for each in before["degraded"])

    no_embedder.undo()
    await user.settled()
    after = await user.call("POST", "/api/recall", {"query": "bike puncture"})
    assert (after["results"][0]["text"], after["degraded"]) == (wanted["bicycles"], [])


async def test_odd_queries_get_an_answer(stocked):
    for query in ("don't", "C++ & (x", "!", "the of and", "\0", "[SEP]", "<script>", "$$ {x}", "a.b " * 1000):
        reply = await stocked.client.post("/api/recall", json={"query": query})
        assert reply.status_code == 200, query


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"query": " "}, "query"),
        ({"query": "x" * 4001}, "4,000"),
        ({"query": "x", "limit": 101}, "100"),
        ({"query": "x", "limit": 0}, "limit"),
        ({"query": "x", "threshold": 2}, "threshold"),
        ({"query": "x", "as_of": "soon"}, "ISO 8601"),
    ],
)
async def test_bad_input_names_its_cause(user, body, cause):
    reply = await user.client.post("/api/recall", json=body)
    assert reply.status_code == 422
    assert cause in reply.json()["detail"]


async def test_an_exact_identifier_beats_its_lookalikes(user):
    for number in (4417, 4471, 4174, 1447):
        await user.capture(f"PAR-{number} is about the export that times out")
    await user.capture("Tickets whose numbers begin with PAR are about the parser")
    await user.settled()
    assert (await texts(user, "PAR-4471"))[0].startswith("PAR-4471")


async def test_filters_narrow_the_search(user):
    await user.capture("tea one", tags=["a", "b"], category="task", captured_at="2024-01-10")
    await user.capture("tea two", tags=["a"], category="idea", author="agent", captured_at="2024-02-10")
    await user.capture("tea expired", forget_after="2020-01-01", category="idea", captured_at="2019-01-01")
    old = await user.capture("tea superseded", space="work")
    await user.capture("tea at work", space="work", supersedes=old["id"])
    await user.call("DELETE", f"/api/thoughts/{(await user.capture('tea trashed'))['id']}")
    await user.settled()
    for fields, expected in [
        ({}, {"one", "two"}),
        ({"tags": ["A", "b"]}, {"one"}),
        ({"category": "idea"}, {"two"}),
        ({"author": "user"}, {"one"}),
        ({"since": "2024-02-01"}, {"two"}),
        ({"until": "2024-01-10"}, {"one"}),
        ({"form": "note"}, set()),
        ({"include_expired": True}, {"one", "two", "expired"}),
        ({"space": "work"}, {"at work"}),
        ({"space": "nowhere"}, set()),
        ({"spaces": ["work", "personal"]}, {"one", "two", "at work"}),
        ({"all_spaces": True}, {"one", "two", "at work"}),
    ]:
        assert {text.removeprefix("tea ") for text in await texts(user, "tea", **fields)} == expected, fields


async def test_others_and_limited_keys_see_nothing_more(stocked, other_user):
    await stocked.capture("The boiler at the office is new", space="work")
    limited = await stocked.with_key(name="work", scopes=["read:all"], spaces=["work"])
    assert await texts(other_user, "boiler", all_spaces=True) == []
    assert await texts(limited, "boiler", all_spaces=True) == ["The boiler at the office is new"]
    assert await texts(limited, "boiler", space="personal") == []


async def test_a_layer_is_searched_labelled_and_discounted(user):
    own = await user.capture("Deploy with the blue script", space="app")
    shared = await user.capture("Deploy with the blue script", space="team")
    async with user.tenant.transaction() as db:
        await db.insert("layer", space_id=own["space_id"], mounted_id=shared["space_id"], kind="shared")
    await user.settled()
    first, second = await user.recall("how to deploy", space="app", mode="fast")
    assert (first["layer"], second["layer"]) == (None, "team")
    assert second["score"] == pytest.approx(0.8 * first["score"], abs=0.04)


async def test_a_long_thought_counts_once_and_shows_the_passage_that_matched(stocked):
    filler = " ".join(f"Item {n} on the agenda was noted without discussion." for n in range(70))
    text = f"{filler} The vet says our tortoise must hibernate in a cold shed. {filler} Reference QX_7741."
    thought = await stocked.capture(text)
    await stocked.settled()
    for query, wanted in (
        ("where should the pet reptile spend the winter?", "tortoise"),
        ("QX_7741", "QX_7741"),
    ):
        (found,) = [each for each in await stocked.recall(query, limit=2) if each["id"] == thought["id"]]
        assert wanted in found["passage"]
        assert len(found["passage"]) < len(text) / 4


async def test_a_reply_is_found_by_the_question_before_it(stocked):
    turns = [("Ana", "What instrument did you play as a child?"), ("Ben", "The oboe, for six years.")]
    for speaker, text in [*turns, ("Ana", "Shall we get lunch?"), ("Ben", "Yes, I am starving.")]:
        await stocked.capture(text, speaker=speaker, thread="chat")
    await stocked.settled()
    assert (await texts(stocked, "What instrument did Ben play as a child?"))[0] == "The oboe, for six years."


async def test_questions_about_time_need_no_other_keyword(new_user):
    user = await new_user(timezone="Asia/Singapore")
    await user.capture("Repotted the ferns", captured_at="2024-03-11T23:30:00Z")  # Tuesday in Singapore.
    await user.capture("Cleaned the gutters", captured_at="2024-03-11T09:00")
    await user.capture("Climbed a volcano", captured_at="2023-05-20T09:00")
    await user.capture("The tax return must be filed by March 20", captured_at="2024-01-05T09:00")
    await user.capture("Passport renewal is due on June 3", captured_at="2024-01-06T09:00")
    await user.settled()
    for query, expected in [
        ("what was I doing last Tuesday", "Repotted the ferns"),
        ("in May 2023", "Climbed a volcano"),
        ("what happened before December", "Climbed a volcano"),
        ("what's coming up", "The tax return must be filed by March 20"),
        ("what is due next week", "The tax return must be filed by March 20"),
    ]:
        first = (await user.recall(query, as_of="2024-03-15T12:00"))[0]
        assert (first["text"], first["score"] > 0.2) == (expected, True)


async def test_a_large_limit_is_met_and_explain_gives_shares(user):
    await user.call("POST", "/api/thoughts/batch", {"thoughts": [{"text": f"Plant {n}"} for n in range(60)]})
    await user.settled()
    results = await user.recall("plant 17", limit=55, explain=True)
    assert len({each["id"] for each in results}) == 55
    assert results[0]["text"] == "Plant 17"
    assert sum(results[0]["signals"].values()) > sum(results[-1]["signals"].values())
    assert (await user.recall("plant 17"))[0]["signals"] is None
