"""Questions about what is on, and about what there is to do."""

import pytest

WEDNESDAY = "2026-12-09T10:00Z"


async def write(user, notes, **fields):
    """Capture each text on its day of 2026, and give the ids."""
    ids = [
        (await user.capture(text, captured_at=f"2026-{day}T08:00Z", **fields))["id"]
        for text, day in notes.items()
    ]
    await user.settled()
    return ids


async def found(user, question, **fields):
    return [each["id"] for each in await user.recall(question, as_of=WEDNESDAY, **fields)]


@pytest.mark.parametrize("mode", ["fast", "full"])
async def test_what_takes_place_leads_what_was_only_written(user, mode):
    plans = {
        "dentist 10 dec 3pm": "11-20",
        "choir every thursday 7pm": "10-02",
        "tax return due dec 11": "11-22",
        "vet 7 dec 9am": "11-20",
        "flight to oslo 15 dec 6:40am": "11-25",
    }
    dentist, choir, tax, vet, flight = await write(user, plans)
    tired, _ = await write(user, {"this week is dragging, so tired": "12-07", "ran 5k today": "12-08"})
    (paid,) = await write(user, {"pay the fine by 10 dec": "11-20"})
    await user.call("PATCH", f"/api/thoughts/{paid}", {"status": "completed"})
    for question, leading in {
        "what's on this week": [dentist, choir, tax, vet],
        "what do i have tomorrow": [dentist, choir],
        "was steht nächste Woche an": [flight, choir],
        "what did I do this week": [tired],
    }.items():
        assert (await found(user, question, mode=mode))[: len(leading)] == leading, question


async def test_a_german_account_looks_ahead_too(new_user):
    user = await new_user(language="de")
    notes = {
        "Zahnarzt 10.12. 15 Uhr": "11-20",
        "Steuer bis 11.12. abgeben": "11-22",
        "diese Woche zieht sich, bin müde": "12-07",
    }
    dentist, tax, tired = await write(user, notes)
    assert await found(user, "was steht diese Woche an") == [dentist, tax, tired]
    assert (await found(user, "was steht am Freitag an"))[0] == tax
    assert (await found(user, "was muss ich noch machen"))[0] == tax
    assert (await found(user, "was habe ich diese Woche gemacht"))[0] == tired


async def test_open_tasks_lead_and_finished_ones_follow(user):
    waiting = {
        "pay the fine by 11 dec": "10-01",
        "buy lightbulbs": "11-15",
        "book van for the move": "11-12",
        "renew the lease by 1 june 2027": "12-01",
    }
    waiting = await write(user, waiting, category="task")
    finished = {"todo: I need to do the laundry": "12-01", "need to order boxes for the move": "12-02"}
    for each in await write(user, finished, category="task"):
        await user.call("PATCH", f"/api/thoughts/{each}", {"status": "completed"})
    await write(user, {"need to renew my passport": "11-28", "renewed my passport today": "12-05"})
    elsewhere = await write(user, {"send the offer": "12-03"}, category="task", space="work")
    for question in ("what do I need to do", "my todos", "wat do i ned to do", "was muss ich noch machen"):
        results = await user.recall(question, as_of=WEDNESDAY)
        assert [each["id"] for each in results if each["score"] > 0.5] == waiting, question
    assert await found(user, "what do I need to do this week", limit=4) == waiting
    assert await found(user, "my todos", limit=2) == waiting[:2]
    assert await found(user, "my todos", space="work") == elsewhere
    assert (await found(user, "what do I need to do for the move"))[0] == waiting[2]


async def test_with_no_open_task_a_list_is_still_found_by_its_name(user):
    await user.capture("Priya is allergic to peanuts")
    listed = await user.capture("Todo list app ideas: tags, dark mode", category="idea")
    await user.settled()
    assert (await user.recall("todo list", threshold=0.2))[0]["id"] == listed["id"]
