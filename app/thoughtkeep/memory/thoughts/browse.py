"""List thoughts, newest first."""

from collections import Counter
from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from pydantic import Field

from thoughtkeep.core.errors import Invalid
from thoughtkeep.core.fields import AnyCase, Input, LastMoment, Moment, Name, Output, Page, fold
from thoughtkeep.core.settings import Settings
from thoughtkeep.core.store.cursors import read_cursor, write_cursor
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.spaces.spaces import SPACES_NAMED, naming_keys
from thoughtkeep.memory.thoughts.labels import label_key, open_labels
from thoughtkeep.memory.thoughts.read import THOUGHT_COLUMNS, no_such_thought, open_thoughts
from thoughtkeep.memory.thoughts.schemas import Author, Form, Status, Thought
from thoughtkeep.memory.thoughts.tags import keys_within

View = Literal["live", "trash", "superseded", "expired", "all"]

DEFAULT_PAGE = 50

_VIEWS: dict[View, str] = {
    "live": "live_thought t WHERE true",
    "trash": "thought t WHERE trashed_at IS NOT NULL",
    "superseded": "thought t WHERE superseded_by IS NOT NULL",
    "expired": "thought t WHERE forget_after <= now()",
    "all": "thought t WHERE true",
}
_CONDITIONS = {
    "space": f"space_id = ({SPACES_NAMED})",
    "category": "category_key = :category",
    "tag": "tag_keys && :tag",
    "thread": "thread_key = :thread",
    "status": "status = :status",
    "author": "author = :author",
    "form": "form = :form",
    "since": "captured_at >= :since",
    "until": "captured_at <= :until",
    "before": "(captured_at, seq) < (:before, :before_seq)",
}


class ThoughtFilter(Input):
    limit: int | None = Field(None, ge=1)
    cursor: str | None = None
    space: Name | None = None
    """All spaces, by default."""
    category: Name | None = None
    tag: Name | None = None
    thread: Name | None = None
    status: AnyCase[Status] | None = None
    author: AnyCase[Author] | None = None
    form: AnyCase[Form] | None = None
    since: Moment | None = None
    until: LastMoment | None = None
    view: AnyCase[View] = "live"


class TagCount(Output):
    tag: str
    thoughts: int


def page_size(settings: Settings, limit: int | None) -> int:
    if limit is not None and limit > settings.max_results:
        raise Invalid(f"limit: the most is {settings.max_results}.", code="too_many_results")
    return limit or min(DEFAULT_PAGE, settings.max_results)


async def list_thoughts(tenant: Tenant, wanted: ThoughtFilter) -> Page[Thought]:
    limit = page_size(tenant.settings, wanted.limit)
    values: dict[str, Any] = {
        "space": wanted.space and naming_keys(tenant, wanted.space),
        "category": label_key(tenant, "category", wanted.category),
        "tag": wanted.tag,
        "thread": label_key(tenant, "thread", wanted.thread),
        "status": wanted.status,
        "author": wanted.author,
        "form": wanted.form,
        "since": tenant.localize(wanted.since),
        "until": tenant.localize(wanted.until),
    }
    if wanted.cursor:
        before, values["before_seq"] = read_cursor(tenant.keys, "thoughts", wanted.cursor)
        values["before"] = datetime.fromisoformat(before)
    conditions = "".join(f" AND {sql}" for name, sql in _CONDITIONS.items() if values.get(name) is not None)
    async with tenant.transaction() as db:
        if wanted.tag:
            (values["tag"],) = await keys_within(db, tenant, [wanted.tag])
        rows = await db.all(
            f"SELECT {THOUGHT_COLUMNS} FROM {_VIEWS[wanted.view]}{conditions}"
            " ORDER BY captured_at DESC, seq DESC LIMIT :limit",
            limit=limit + 1,
            **values,
        )
    page = Page[Thought](items=await open_thoughts(tenant, rows[:limit]))
    if len(rows) > limit:
        page.next_cursor = write_cursor(tenant.keys, "thoughts", [rows[-2].captured_at, rows[-2].seq])
    return page


async def cursor_after(tenant: Tenant, thought_id: UUID) -> str:
    """The cursor of the page that starts just after this thought."""
    async with tenant.transaction() as db:
        row = await db.first("SELECT captured_at, seq FROM thought WHERE id = :id", id=thought_id)
    if row is None:
        raise no_such_thought()
    return write_cursor(tenant.keys, "thoughts", [row.captured_at, row.seq])


async def list_tags(tenant: Tenant, limit: int) -> list[TagCount]:
    """The commonest tags. Postgres counts their keys, and one thought with each gives its spelling."""
    async with tenant.transaction() as db:
        rows = await db.all(
            """
            SELECT top.key, top.thoughts, t.id, t.labels FROM (
                SELECT key, count(*) AS thoughts, any_value(id) AS id FROM live_thought, unnest(tag_keys) key
                GROUP BY key ORDER BY thoughts DESC, key LIMIT :limit
            ) top JOIN thought t USING (id)
            """,
            limit=limit,
        )
    counts = Counter[str]()
    for row in rows:
        tags = open_labels(tenant, row.id, row.labels).tags
        counts[next(tag for tag in tags if label_key(tenant, "tag", tag) == row.key)] = row.thoughts
    ordered = sorted(counts.items(), key=lambda each: (-each[1], fold(each[0])))
    return [TagCount(tag=tag, thoughts=count) for tag, count in ordered]
