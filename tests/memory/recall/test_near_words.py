import string

import pytest

from thoughtkeep.language import spelling
from thoughtkeep.memory.recall.bounds import find_scope
from thoughtkeep.memory.recall.keywords import search_keywords
from thoughtkeep.memory.recall.schemas import Query


async def keep(user, *texts):
    reply = await user.call("POST", "/api/thoughts/batch", {"thoughts": [{"text": text} for text in texts]})
    await user.settled()
    return dict(zip((each["id"] for each in reply["results"]), texts, strict=True))


async def by_keyword(user, kept, query):
    """Only this channel, since the embedder forgives some typos too."""
    async with user.tenant.transaction() as db:
        scope = await find_scope(db, user.tenant, Query(query=query))
        return [kept[str(each)] for each in (await search_keywords(db, user.tenant, query, scope, 10)).hits]


async def count_words(user):
    async with user.tenant.transaction() as db:
        return await db.value("SELECT count(*) FROM word")


async def test_typos_starts_and_links_are_found(stocked):
    wanted = {
        "My passport is in the grey box": ["pasport", "passp", "psasport", "where is my passprot?", "pas"],
        "Ferry booking X7K2QP, invoice RE-20417": ["X7K", "x7k2", "RE-204", "2041"],
        "The insurance is due in May": ["insuran", "insurnace", "nsurance", "insurranse"],
        "https://example.org/baking/rye-bread?page=2": [
            "what links have I saved",
            "URL",
            "rye",
            "example.org",
        ],
    }
    kept = await keep(stocked, *wanted)
    for text, queries in wanted.items():
        for query in queries:
            assert await by_keyword(stocked, kept, query) == [text], query
        assert (await stocked.recall(queries[0], mode="fast"))[0]["text"] == text
    for query in ("X7K2QR", "20418", "merry", "204"):
        assert await by_keyword(stocked, kept, query) == [], query


async def test_german_compounds_are_found_after_the_word_itself(new_user):
    user = await new_user(language="de")
    texts = ("Die Rechnung ist bezahlt", "Die Stromrechnungen sind bezahlt", "Termin beim Zahnarzt")
    kept = await keep(user, *texts)
    assert await by_keyword(user, kept, "Rechnung") == list(texts[:2])
    assert [each["text"] for each in await user.recall("Rechnung", mode="fast")][:2] == list(texts[:2])
    assert await by_keyword(user, kept, "Strom") == [texts[1]]
    for query in ("Arzt", "Zahnarzttermin"):
        assert await by_keyword(user, kept, query) == [texts[2]], query


async def test_a_word_goes_with_its_last_thought(user):
    first, second = kept = await keep(user, "passport drawer", "passport photo")
    assert await count_words(user) == 3
    await user.call("PATCH", f"/api/thoughts/{first}", {"tags": ["travel"]})
    await user.settled()
    assert await by_keyword(user, kept, "drawre") == await by_keyword(user, kept, "trav") == [kept[first]]
    await user.call("DELETE", f"/api/thoughts/{first}?purge=true")
    assert await count_words(user) == 2
    await user.call("PATCH", f"/api/thoughts/{second}", {"text": "photo"})
    await user.settled()
    assert await count_words(user) == 1


@pytest.mark.parametrize("word", ["diary", "boiler", "dentist", "accommodation"])
def test_every_single_typo_leads_to_its_word(word):
    filed = set(spelling.parts_of(word, word).items())
    for at in range(1, len(word)):
        start, end = word[:at], word[at + 1 :]
        typos = {start + end, start + end[:1] + word[at] + end[1:]}
        typos |= {start + new + rest for new in string.ascii_lowercase for rest in (end, word[at:])}
        for typo in typos - {word}:
            typed = spelling.as_typed(typo, "en", known=False, terse=False)
            assert filed & set(spelling.parts_to_try(typed)), typo
            assert 0 < spelling.nearness(typed, word, "en") < 1, typo


async def test_a_broken_word_alone_is_searched_as_the_word_and_a_real_one_as_itself(user):
    notes = "Planted garlic in the raised bed.", "Water the plant", "Our flight to Rome boards at gate 12"
    for text in (*notes, "The dishwasher's filter is under the lower rack."):
        await user.capture(text)
    await user.settled()

    async def scores(query):
        return {each["text"]: each["score"] for each in await user.recall(query)}

    whole = await scores("garlic")
    assert [await scores("garl"), await scores("garlci")] == [pytest.approx(whole, abs=0.01)] * 2
    assert whole[notes[0]] > 0.8
    assert (await scores("plane"))[notes[2]] > 2 * (await scores("plant"))[notes[2]]


async def test_a_word_finds_the_note_that_misspells_it_at_the_tools_threshold(user):
    for text in ("need to renew pasport b4 june", "nice walk by the river", "flight to lisbon 20 march"):
        await user.capture(text)
    await user.settled()
    found = await user.recall("passport", threshold=0.2)
    assert found[0]["text"] == "need to renew pasport b4 june"
    assert await user.recall("shoe size", threshold=0.2) == []


async def test_a_word_of_another_space_does_not_complete_a_search(user):
    for text in ("Ask the solicitor about the custody clause", "The printer is on the third floor"):
        await user.capture(text, space="work")

    async def scores():
        await user.settled()
        return {each["text"]: each["score"] for each in await user.recall("divo", space="work")}

    before = await scores()
    await user.capture("thinking about divorce")
    assert await scores() == pytest.approx(before, abs=0.002)
