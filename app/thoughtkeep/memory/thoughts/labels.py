"""A thought's labels: sealed for reading, and blinded for filtering."""

from collections.abc import Iterable
from typing import Annotated, Literal, TypedDict
from uuid import UUID

from thoughtkeep.core.fields import fold
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.thoughts.schemas import FileInfo, Labels, LinkInfo


class LabelColumns(TypedDict):
    """Every column of `thought` that follows from its labels, with its type in Postgres."""

    labels: Annotated[bytes, "bytea"]
    category_key: Annotated[int | None, "bigint"]
    thread_key: Annotated[int | None, "bigint"]
    speaker_key: Annotated[int | None, "bigint"]
    tag_keys: list[int | None]


def label_key(
    tenant: Tenant, kind: Literal["tag", "category", "thread", "speaker"], name: str | None
) -> int | None:
    """What `tag_keys`, `category_key`, `thread_key` or `speaker_key` holds for this name."""
    return None if name is None else tenant.keys.blind(kind, fold(name))


def client_key(tenant: Tenant, client_id: str) -> bytes:
    return tenant.keys.digest("client_id", client_id)


def content_key(tenant: Tenant, text: str) -> bytes:
    return tenant.keys.digest("content", text.strip())


def distinct_tags(tags: Iterable[str]) -> list[str]:
    first_spelling: dict[str, str] = {}
    for tag in tags:
        first_spelling.setdefault(fold(tag), tag)
    return list(first_spelling.values())


def open_labels(tenant: Tenant, thought_id: UUID, sealed: bytes) -> Labels:
    return Labels.model_validate_json(tenant.keys.unseal_bytes(sealed, "thought.labels", thought_id))


def label_columns(tenant: Tenant, thought_id: UUID, labels: Labels) -> LabelColumns:
    plain = labels.model_dump_json(exclude_defaults=True)
    return {
        "labels": tenant.keys.seal(plain, "thought.labels", thought_id),
        "category_key": label_key(tenant, "category", labels.category),
        "thread_key": label_key(tenant, "thread", labels.thread),
        "speaker_key": label_key(tenant, "speaker", labels.speaker),
        "tag_keys": [label_key(tenant, "tag", tag) for tag in labels.tags],
    }


async def set_file(db: Db, tenant: Tenant, thought_id: UUID, file: FileInfo) -> None:
    """Store what is known of a thought's file."""
    await _set_label(db, tenant, thought_id, "file", file)


async def set_link(db: Db, tenant: Tenant, thought_id: UUID, link: LinkInfo) -> None:
    """Store how the fetch of a thought's link stands."""
    await _set_label(db, tenant, thought_id, "link", link)


async def set_source(db: Db, tenant: Tenant, thought_id: UUID, source: str | None) -> None:
    """Store where the file that a thought came from lies."""
    await _set_label(db, tenant, thought_id, "source", source)


async def _set_label(db: Db, tenant: Tenant, thought_id: UUID, name: str, value: object) -> None:
    sealed = await db.value("SELECT labels FROM thought WHERE id = :id FOR NO KEY UPDATE", id=thought_id)
    labels = open_labels(tenant, thought_id, sealed).model_copy(update={name: value})
    await db.run(
        "UPDATE thought SET labels = :labels WHERE id = :id",
        id=thought_id,
        labels=label_columns(tenant, thought_id, labels)["labels"],
    )


async def set_categories(db: Db, tenant: Tenant, categories: dict[UUID, str]) -> None:
    """Store what enrichment chose, except where the caller gave a category."""
    rows = await db.all(
        "SELECT id, labels FROM thought WHERE id = ANY(:ids) AND NOT category_given "
        "ORDER BY id FOR NO KEY UPDATE",
        ids=list(categories),
    )
    updates = []
    for row in rows:
        labels = open_labels(tenant, row.id, row.labels)
        labels.category = categories[row.id]
        updates.append({"id": row.id, **label_columns(tenant, row.id, labels)})
    await db.run_many(
        "UPDATE thought SET labels = :labels, category_key = :category_key WHERE id = :id", updates
    )
