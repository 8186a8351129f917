"""Whatever a user does, in whatever order, they still have what a plain model says that they should."""

import asyncio
import io
import json
import random
import zipfile
from collections import Counter
from dataclasses import dataclass, field
from itertools import count

import pytest

from tests.features.transfer.importing import imported, thoughts, undone
from tests.features.transfer.samples import zipped
from tests.memory.sleep.nights import sleep

ROUNDS = 2
# Each is the text of a file called ideas.md.
TOPICS = (
    "Plant garlic beds early October",
    "Pitch ferry timetable phone app",
    "Quote slate roof repair costs",
)
ROWS = ("Tea", "Tea", "Call the plumber", "Use tabs instead of spaces", "Use spaces instead of tabs")


@dataclass(eq=False)
class Kept:
    """A thought as the user should find it."""

    raw_text: str
    id: str | None = None
    own_text: str | None = None
    own_tags: set = field(default_factory=set)
    trashed: bool = False
    touched: bool = False
    holds: dict = field(default_factory=dict)
    """By import, the text and the tags that it gave."""

    @property
    def from_files(self):
        return max(self.holds.values(), key=lambda said: (len(said[0]), len(said[1])), default=("", set()))

    @property
    def text(self):
        return self.own_text or self.from_files[0]

    @property
    def tags(self):
        return self.own_tags | self.from_files[1]


class Life:
    def __init__(self, user, seed):
        self.user, self.chance, self.numbers = user, random.Random(seed), count()
        self.kept, self.by_record, self.imports, self.uploads = [], {}, [], []
        self.files = {topic: (topic, set()) for topic in TOPICS}

    def word(self):
        return f"w{next(self.numbers)}"

    def pick(self, *, trashed=False):
        each = self.chance.choice([each for each in self.kept if each.trashed == trashed] or [None])
        if each:
            each.touched = True
        return each

    async def patch(self, each, **change):
        return await self.user.client.patch(f"/api/thoughts/{each.id}", json=change)

    async def capture(self):
        text = self.chance.choice([*ROWS, f"Remember {self.word()}"])
        self.kept.append(Kept(text, (await self.user.capture(text))["id"], own_text=text))

    async def edit(self):
        if each := self.pick():
            each.own_text = f"{each.text} {self.word()}"
            assert (await self.patch(each, text=each.own_text)).is_success

    async def tag(self):
        if each := self.pick():
            each.own_tags.add(self.word())
            assert (await self.patch(each, tags=sorted(each.tags))).is_success

    async def two_editors(self):
        """Both read it. Their tags are merged, and of two new texts one is refused."""
        if not (each := self.pick()):
            return
        base = {"text": each.text, "tags": sorted(each.tags)}
        edits = [(f"{each.text} {self.word()}", self.word()) for _ in range(2)]
        replies = await asyncio.gather(
            *(self.patch(each, text=text, base={"text": base["text"]}) for text, _ in edits),
            *(self.patch(each, tags=[*base["tags"], tag], base={"tags": base["tags"]}) for _, tag in edits),
        )
        assert sorted(reply.status_code for reply in replies) == [200, 200, 200, 409]
        each.own_text = edits[replies[1].is_success][0]
        each.own_tags |= {tag for _, tag in edits}

    async def trash(self):
        if each := self.pick():
            each.trashed = True
            await self.user.call("DELETE", f"/api/thoughts/{each.id}")

    async def restore(self):
        if each := self.pick(trashed=True):
            each.trashed = False
            await self.user.call("POST", f"/api/thoughts/{each.id}/restore")

    async def import_note(self):
        topic = self.chance.choice(TOPICS)
        text, tags = self.files[topic]
        self.files[topic] = f"{text} {self.word()}", tags | {self.word()}
        here = self.by_record.get(topic)
        # Where both sides changed there are two notes, which this model does not follow.
        text, tags = here.from_files if here and (here.own_text or here.trashed) else self.files[topic]
        await self.bring(
            zipped({"ideas.md": f"---\ntags: {sorted(tags)}\n---\n{text}"}), {topic: (text, tags)}
        )

    async def import_table(self):
        rows = ROWS[: self.chance.randint(1, len(ROWS))]
        self.uploads.append(rows)
        await self.bring_rows(rows)

    async def import_again(self):
        await self.bring_rows(self.chance.choice(self.uploads or [ROWS]))

    async def bring_rows(self, rows):
        table = zipped({"rows.csv": "\n".join(["text", *rows])})
        await self.bring(table, {number: (text, set()) for number, text in enumerate(rows)})

    async def bring(self, upload, records):
        done = await imported(self.user, upload)
        assert (done["imported"], done["errors"]) == (len(records.keys() - self.by_record.keys()), [])
        self.imports.append(done)
        known = {each.id for each in self.kept}
        new = [each for each in reversed(await self.stored()) if each["id"] not in known]
        for record, said in records.items():
            if record not in self.by_record:
                self.by_record[record] = Kept(said[0], new.pop(0)["id"])
                self.kept.append(self.by_record[record])
            self.by_record[record].holds[done["id"]] = said

    async def undo(self):
        if not self.imports:
            return
        done = self.imports.pop(self.chance.randrange(len(self.imports)))
        await undone(self.user, done)
        for record, each in list(self.by_record.items()):
            if list(each.holds) == [done["id"]]:
                del self.by_record[record]
                each.own_text, each.own_tags, each.trashed = each.text, each.tags, True
                if not each.touched:
                    self.kept.remove(each)
            each.holds.pop(done["id"], None)

    async def export(self):
        """It holds everything, and neither importing it nor undoing that changes anything."""
        export = (await self.user.client.get("/api/export")).content
        archive = zipfile.ZipFile(io.BytesIO(export))
        lines = [json.loads(line) for name in ("thoughts", "notes") for line in archive.open(f"{name}.jsonl")]
        texts = {line["id"]: line["text"] for line in lines if line["origin"] != "sleep"}
        assert texts == {each.id: each.text for each in self.kept}
        done = await imported(self.user, export)
        assert (done["imported"], done["updated"], done["errors"]) == (0, 0, [])
        await undone(self.user, done)
        return export

    async def stored(self, user=None):
        return [each for each in await thoughts(user or self.user, view="all") if each["origin"] != "sleep"]

    def expected(self):
        return {each.id: (each.text, each.raw_text, frozenset(each.tags), each.trashed) for each in self.kept}

    async def found(self, user=None):
        return {
            each["id"]: (each["text"], each["raw_text"], frozenset(each["tags"]), bool(each["trashed_at"]))
            for each in await self.stored(user)
        }

    async def sleep(self):
        await self.user.settled()
        await sleep(self.user)


@pytest.mark.parametrize("seed", range(2))
async def test_nothing_is_lost(user, other_user, seed):
    life = Life(user, seed)
    steps = [life.capture, life.edit, life.tag, life.two_editors, life.trash, life.restore]
    steps += [life.import_table, life.import_again, *[life.import_note] * 3, *[life.undo] * 3]
    steps = [*steps * ROUNDS, life.export, life.sleep]
    life.chance.shuffle(steps)
    for number, step in enumerate(steps, 1):
        await step()
        assert await life.found() == life.expected(), [each.__name__ for each in steps[:number]]
    await imported(other_user, await life.export())
    assert Counter((await life.found(other_user)).values()) == Counter(life.expected().values())
