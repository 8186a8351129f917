from tests.memory.facts.lives import ALLERGY, NEW_HOME, OLD_HOME, edit, moved, outdated_by, profile, tool
from thoughtkeep.core.jobs.kinds import Job
from thoughtkeep.core.jobs.queue import enqueue
from thoughtkeep.features.coding.brief import count_tokens


async def test_it_holds_what_is_true_at_a_time_and_a_topic_has_its_history(user):
    await user.capture("Bought milk and bread", captured_at="2025-02-01")
    old, new = await moved(user)
    (line,) = (await user.call("GET", "/api/profile"))["items"]
    assert (line["thought_id"], line["topic"], line["since"][:10]) == (new, "home", "2025-06-10")
    assert await profile(user, as_of="2025-03-01") == [OLD_HOME]
    assert await profile(user, as_of="2024-03-01") == []
    history = (await user.call("GET", "/api/profile/topics/home"))["items"]
    assert [(each["thought_id"], each["outdated_by"]) for each in history] == [(new, None), (old, new)]
    assert (await user.client.get("/api/profile/topics/weather")).status_code == 404


async def test_it_opens_the_context_and_no_section_has_the_former_value(user):
    await user.capture("The wifi password is larch-4490")
    await moved(user)
    lines = (await tool(user, "get_context"))["text"].splitlines()
    assert lines[1:3] == ["About them, in their words:", f"- Jun 2025: {NEW_HOME}"]
    assert not [line for line in lines if "Leeds" in line]
    assert not [line for line in await profile(user) if "larch" in line]
    then = (await tool(user, "get_context", as_of="2025-03-01"))["text"]
    assert ("Leeds" in then, "Otley" in then) == (True, False)


async def test_only_the_users_own_word_in_a_personal_space_counts(user):
    await user.capture(ALLERGY, speaker="Maria")
    await user.capture(ALLERGY, author="agent")
    await user.capture(ALLERGY, space="repo:shop")
    await user.call("POST", "/api/notes", {"title": "Health", "text": ALLERGY})
    own = await user.capture(ALLERGY, space="health")
    await user.settled()
    assert [line["thought_id"] for line in (await user.call("GET", "/api/profile"))["items"]] == [own["id"]]
    await edit(user, own["id"], speaker="Maria")
    assert await profile(user) == []


async def test_a_long_thought_is_clipped_to_what_states_the_fact(user):
    fact = "I am severely allergic to penicillin and must never be given it."
    await user.capture(
        f"Had to write this on the form again at the desk, which took ages. {fact} "
        "They said they would put it in the file this time."
    )
    await user.settled()
    (line,) = await profile(user)
    assert fact in line
    assert len(line) <= 160


async def test_a_pin_a_removal_and_a_topic_outlast_an_edit(user):
    allergy, heron = [(await user.capture(text))["id"] for text in (ALLERGY, "Saw a heron by the canal")]
    await moved(user)
    await user.call("PATCH", f"/api/profile/{allergy}", {"state": "removed"})
    await user.call("PATCH", f"/api/profile/{heron}", {"state": "pinned"})
    await user.call("PATCH", f"/api/profile/{heron}", {"topic": "hobby"})
    await edit(user, allergy, text=f"{ALLERGY}!")
    await edit(user, heron, text="Saw a grey heron by the canal")
    assert await profile(user) == [NEW_HOME, "Saw a grey heron by the canal"]
    assert "penicillin" not in (await tool(user, "get_context"))["text"]
    small = (await tool(user, "get_context", max_tokens=50))["text"]
    assert ("heron" in small, "Otley" in small, count_tokens(small) <= 50) == (True, False, True)
    assert (await user.client.patch(f"/api/profile/{heron}", json={"topic": "weather"})).status_code == 422


async def test_a_correction_takes_the_lines_place_at_once(user):
    old = (await user.capture(ALLERGY))["id"]
    await user.settled()
    new = await user.call("POST", f"/api/thoughts/{old}/correction", {"text": "Only amoxicillin"})
    (line,) = (await user.call("GET", "/api/profile"))["items"]
    assert (line["text"], line["topic"]) == ("Only amoxicillin", "allergy")
    assert await outdated_by(user, old) == new["id"]


async def test_a_store_from_before_the_conclusions_gains_them_in_the_background(user):
    old, new = await moved(user)
    async with user.tenant.transaction() as db:
        for table in ("gist", "succession", "fact"):
            await db.run(f"DELETE FROM {table}")
    assert await profile(user) == []
    async with user.tenant.transaction() as db:
        await enqueue(db, Job.REINDEX)  # As every start does.
    await user.settled()
    assert (await outdated_by(user, old), await profile(user)) == (new, [NEW_HOME])


async def test_a_limited_key_sees_nothing_of_other_spaces(user):
    old, new = await moved(user)
    await user.call("PATCH", f"/api/profile/{new}", {"state": "pinned"})
    own = await user.capture(ALLERGY, space="health")
    await user.settled()
    limited = await user.with_key(spaces=["health"])
    assert await profile(limited) == [ALLERGY]
    assert (await limited.call("GET", "/api/profile/topics/home"))["items"] == []
    assert "Otley" not in (await tool(limited, "get_context"))["text"]
    assert (await tool(limited, "capture_thought", raw="I now live in Ilkley"))["related"] == []
    for target, body in ((old, {"verdict": "still_true"}), (own["id"], {"verdict": "outdated", "by": new})):
        assert (await limited.client.post(f"/api/thoughts/{target}/verdict", json=body)).status_code == 404


async def test_a_diary_entry_is_no_routine(user):
    lasting = ["choir every tuesday 7pm", "I take my metformin at 8pm", "from monday I start work at 7am"]
    for text in ("yoga tomorrow 7pm", "coffee with Sam fri 10am", "train to London tmrw 8:15", *lasting):
        await user.capture(text, captured_at="2025-06-10T09:00")
    await user.settled()
    assert sorted(await profile(user)) == sorted(lasting)


async def test_a_code_is_told_only_to_an_assistant_that_asks(user):
    for text in ("wifi pw at mums is teapot42", "The bike lock code is 2468", "Saw a heron by the canal"):
        await user.capture(text)
    await user.settled()
    context = (await tool(user, "get_context"))["text"]
    assert [word in context for word in ("teapot42", "2468", "heron")] == [False, False, True]
    assert "2468" in (await tool(user, "retrieve_thoughts", query="bike lock"))["results"][0]["snippet"]
