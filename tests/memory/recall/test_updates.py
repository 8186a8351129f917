import pytest


async def pair(user, older, newer):
    first = await user.capture(older, captured_at="2024-01-10")
    second = await user.capture(newer, captured_at="2024-06-10")
    await user.settled()
    return first["id"], second["id"]


@pytest.mark.parametrize(
    ("older", "newer", "question"),
    [
        ("The locker code is 4711", "The locker code is 4712", "locker code"),
        ("I work at Acme", "I now work at Birch", "where do I work?"),
        ("Tom is my manager", "Sara is my manager", "who is my manager?"),
        ("Priya is my boss.", "jon is my new boss", "who is my boss?"),
        ("Mike Lowe is my landlord", "Anna is my landlord now", "who is my landlord?"),
        ("My dentist is Dr Okafor", "My dentist is Dr Lindqvist.", "who is my dentist?"),
        ("I live in Bristol", "I live in Leeds", "where do I live?"),
        ("My favourite colour is blue", "My favourite colour is green", "favourite colour"),
        ("The wifi password is maple42", "The wifi password is birch77", "wifi password"),
        (
            "The dentist appointment is on May 3",
            "They moved it: dentist on May 9",
            "when is the dentist appointment?",
        ),
    ],
)
async def test_the_newer_statement_comes_first_and_the_older_is_marked(user, older, newer, question):
    old, new = await pair(user, older, newer)
    results = await user.recall(question)
    assert [(each["id"], each["outdated_by"]) for each in results] == [(new, None), (old, new)]
    assert results[0]["score"] >= results[1]["score"]


@pytest.mark.parametrize(
    ("older", "newer", "question"),
    [
        ("Ana is CTO at Acme", "Ana runs Acme's Git account", "what does Ana do at Acme?"),
        ("The gym locker code is 4711", "The garage door code is 9035", "gym locker code"),
        ("Snow! Walked to work along the towpath", "I now work at Birch", "where do I work?"),
        ("Priya is allergic to peanuts", "Tom is allergic to peanuts", "who is allergic to peanuts?"),
        ("I visited Rome", "I visited Paris", "which cities did I visit?"),
        ("Tom is my neighbour", "Sara is my neighbour", "is Tom my neighbour?"),
        ("Tom is my manager", "Sara is my landlord", "who is my manager?"),
        ("Tom is my manager", "Sara is his manager", "who is my manager?"),
        ("Invoice 1041 was for the roof", "Invoice 1042 was for the roof", "invoice 1041"),
        ("Invoice 1041 is due on 3 May", "Invoice 1042 is due on 9 June", "when is invoice 1041 due?"),
        ("Mum's phone number is 555-0142", "Dad's phone number is 555-0199", "Mum's phone number"),
        ("The front door code is 4711", "The back door code is 9035", "front door code"),
        ("The wifi password is maple42", "The router password is birch77", "password"),
    ],
)
async def test_different_facts_both_stay_current(user, older, newer, question):
    await pair(user, older, newer)
    assert [each["outdated_by"] for each in await user.recall(question)] == [None, None]


async def test_a_question_about_the_past_gets_the_past(user):
    old, _ = await pair(user, "I work at Acme", "I now work at Birch")
    assert (await user.recall("where did I work in January 2024?"))[0]["id"] == old


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        (
            "Hi Ben! I went to a support group for carers yesterday and it was so powerful. How are you?",
            "Hey Ben, so much has happened since we last spoke! I went to a conference for carers two days "
            "ago and it was really special. What have you been up to?",
        ),
        (
            "I'll pass it on. Friday at 5.",
            "Thursday nights, for the live class. So you'd have them Thursday to Sunday. I want to teach at "
            "the college eventually. My wrist won't last, they've confirmed it's carpal tunnel.",
        ),
    ],
)
async def test_a_turn_that_rambles_outdates_nothing(user, older, newer):
    first = await user.capture(f"Dana: {older}", captured_at="2024-01-10", thread="jan", speaker="Dana")
    await user.capture(f"Dana: {newer}", captured_at="2024-06-10", thread="jun", speaker="Dana")
    await user.settled()
    assert (await user.call("GET", f"/api/thoughts/{first['id']}"))["outdated_by"] is None
