import random

from tests.features.transfer.importing import imported
from thoughtkeep.memory.thoughts import versions
from thoughtkeep.memory.thoughts.deltas import apply_delta, delta_of


def prose(generator, words):
    return " ".join("".join(generator.choices("aeiklmnöst🌱", k=5)) for _ in range(words))


def test_a_delta_gives_the_text_back_and_is_as_small_as_the_change():
    generator = random.Random(1)
    for source in (prose(generator, 3_000), "a" * 9_000, "ab\r\n\0" * 2_000, "short", ""):
        for _ in range(30):
            target = source
            for _ in range(3):
                at = generator.randint(0, len(target))
                target = target[:at] + prose(generator, 2) + target[at + generator.randint(0, 500) :]
            middle = len(target) // 2
            target = target[middle:] + target[:middle]
            delta = delta_of(target, source)
            assert apply_delta(delta, source) == target
            assert sum(len(piece) for piece in delta if isinstance(piece, str)) < 500


async def all_versions(user, note_id, **params):
    pages = [await user.call("GET", f"/api/thoughts/{note_id}/history", **params)]
    while cursor := pages[0]["next_cursor"]:
        pages.insert(0, await user.call("GET", f"/api/thoughts/{note_id}/history", cursor=cursor, **params))
    return len(pages), [version for page in pages for version in page["versions"]]


async def test_appends_take_little_room_and_every_version_is_paged_and_exported(
    user, other_user, monkeypatch
):
    monkeypatch.setattr(versions, "WHOLE_EVERY", 8)
    texts = [prose(random.Random(2), 5_000)]
    note = (await user.call("POST", "/api/notes", {"title": "Log", "text": texts[0]}))["id"]
    for line in range(11):
        texts.append((await user.call("POST", f"/api/notes/{note}/append", {"text": f"Line {line}"}))["text"])
    async with user.tenant.transaction() as db:
        sizes = await db.column("SELECT length(content) FROM thought_version ORDER BY version")
    assert [size < 200 for size in sizes] == [number != 8 for number in range(1, 12)]

    pages, history = await all_versions(user, note)
    assert (pages, [each["text"] for each in history]) == (2, texts)
    assert await all_versions(user, note, limit=1) == (12, history)

    await imported(other_user, (await user.client.get("/api/export")).content, "export.zip")
    (copy,) = (await other_user.call("GET", "/api/notes"))["items"]
    assert (await all_versions(other_user, copy["id"]))[1] == history
