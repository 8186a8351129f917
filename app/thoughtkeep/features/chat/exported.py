"""The conversations that the user had with their memory, in an export."""

from collections import defaultdict
from datetime import datetime
from typing import Any, Literal
from uuid import UUID, uuid4

from thoughtkeep.core.exports import Line, Made, Part, Restoring, opened
from thoughtkeep.core.fields import Moment
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.index.sections import Place


class SavedSource(Line):
    number: int
    id: UUID
    title: str | None = None
    passage: str
    captured_at: Moment
    file: str | None = None
    place: Place | None = None


class SavedAnswer(Line):
    kind: Literal["cited", "uncited", "excerpts", "nothing", "unfinished"]
    text: str = ""
    sources: list[SavedSource] = []
    actions: list[dict[str, Any]] = []


class SavedExchange(Line):
    question: str
    answer: SavedAnswer | None = None
    asked_at: Moment
    drew_on: list[UUID] = []


class SavedChat(Line):
    id: UUID
    title: str
    updated_at: Moment
    exchanges: list[SavedExchange] = []


async def _read(db: Db, tenant: Tenant) -> list[SavedChat]:
    exchanges = defaultdict(list)
    for row in await db.all(
        """
        SELECT *, ARRAY(
            SELECT t.id FROM exchange_source s JOIN thought t ON t.id = s.thought_id
            WHERE s.exchange_id = e.id ORDER BY t.captured_at, t.seq
        ) AS drew_on
        FROM exchange e ORDER BY asked_at
        """
    ):
        answer = row.answer and tenant.keys.unseal_json(row.answer, "exchange.answer", row.id)
        fields = opened(tenant, row, "exchange", "question") | {"answer": answer}
        exchanges[row.conversation_id].append(SavedExchange(**fields))
    return [
        SavedChat(**opened(tenant, row, "conversation", "title"), exchanges=exchanges[row.id])
        for row in await db.all("SELECT * FROM conversation ORDER BY updated_at")
    ]


async def _restore(db: Db, tenant: Tenant, line: SavedChat, restoring: Restoring) -> None:
    made = await db.run(
        "INSERT INTO conversation (id, title, updated_at) VALUES (:id, :title, :at) ON CONFLICT DO NOTHING",
        id=line.id,
        title=tenant.keys.seal(line.title, "conversation.title", line.id),
        at=line.updated_at,
    )
    restoring.hold("conversation", line.id, made=bool(made))
    rows = await db.all("SELECT asked_at, id FROM exchange WHERE conversation_id = :id", id=line.id)
    here = {row.asked_at: row.id for row in rows}
    for exchange in line.exchanges:
        found = here.get(exchange.asked_at)
        restoring.hold(
            "exchange", found or await _add(db, tenant, line.id, exchange, restoring), made=not found
        )


async def _add(
    db: Db, tenant: Tenant, conversation_id: UUID, exchange: SavedExchange, restoring: Restoring
) -> UUID:
    exchange_id, answer = uuid4(), exchange.answer
    ids = await restoring.ids(exchange.drew_on)
    if answer:
        answer.actions = []  # An imported file must not bring in an action that one click would run.
        for source in answer.sources:
            source.id = ids.get(source.id, source.id)
    await db.insert(
        "exchange",
        id=exchange_id,
        conversation_id=conversation_id,
        asked_at=exchange.asked_at,
        question=tenant.keys.seal(exchange.question, "exchange.question", exchange_id),
        answer=answer and tenant.keys.seal_json(answer, "exchange.answer", exchange_id),
    )
    rows = [{"exchange_id": exchange_id, "thought_id": thought_id} for thought_id in set(ids.values())]
    await db.insert_many("exchange_source", rows)
    return exchange_id


async def _take_back(db: Db, tenant: Tenant, made: Made, since: datetime) -> None:
    await db.run(
        "DELETE FROM exchange WHERE id = ANY(:ids)"
        " AND conversation_id IN (SELECT id FROM conversation WHERE updated_at < :since)",
        ids=made["exchange"],
        since=since,
    )
    await db.run(
        "DELETE FROM conversation WHERE id = ANY(:ids) AND updated_at < :since",
        ids=made["conversation"],
        since=since,
    )


PARTS = [
    Part(
        "chats",
        ("conversation", "exchange", "exchange_source"),
        SavedChat,
        _read,
        _restore,
        _take_back,
        order=90,
    )
]
