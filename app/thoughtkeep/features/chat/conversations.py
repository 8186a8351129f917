"""Conversations, kept sealed."""

from collections.abc import Collection
from datetime import datetime
from textwrap import shorten
from uuid import UUID, uuid4

from thoughtkeep.core.errors import Forbidden, Invalid, NotFound
from thoughtkeep.core.fields import Page
from thoughtkeep.core.store.cursors import read_cursor, write_cursor
from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.core.tenant import Scope, Tenant
from thoughtkeep.features.chat.schemas import Answer, Conversation, ConversationSummary, Exchange, Question
from thoughtkeep.memory.thoughts.browse import page_size

TITLE_CHARACTERS = 80
MOST_EXCHANGES = 200


def check_access(tenant: Tenant) -> None:
    """A conversation may quote any space, so it is only for a caller who can read them all."""
    tenant.require(Scope.READ)
    if tenant.grant.space_ids is not None:
        raise Forbidden("Chat needs a key that is not limited to some spaces.", code="insufficient_scope")


async def list_conversations(
    tenant: Tenant, limit: int | None = None, cursor: str | None = None
) -> Page[ConversationSummary]:
    """The conversations, the latest used first."""
    check_access(tenant)
    size = page_size(tenant.settings, limit)
    before, before_id = read_cursor(tenant.keys, "conversations", cursor) if cursor else (None, None)
    async with tenant.transaction() as db:
        rows = await db.all(
            "SELECT * FROM conversation WHERE :id::uuid IS NULL OR (updated_at, id) < (:before, :id)"
            " ORDER BY updated_at DESC, id DESC LIMIT :limit",
            before=before and datetime.fromisoformat(before),
            id=before_id,
            limit=size + 1,
        )
    page = Page[ConversationSummary](items=[_summary(tenant, row) for row in rows[:size]])
    if len(rows) > size:
        page.next_cursor = write_cursor(tenant.keys, "conversations", [rows[-2].updated_at, rows[-2].id])
    return page


async def get_conversation(tenant: Tenant, conversation_id: UUID) -> Conversation:
    """One conversation, whole."""
    check_access(tenant)
    async with tenant.transaction() as db:
        row = await db.first("SELECT * FROM conversation WHERE id = :id", id=conversation_id)
        rows = await db.all(
            "SELECT * FROM exchange WHERE conversation_id = :id ORDER BY asked_at", id=conversation_id
        )
    if row is None:
        raise _no_such_conversation()
    return Conversation(**vars(_summary(tenant, row)), exchanges=[_exchange(tenant, each) for each in rows])


async def delete_conversation(tenant: Tenant, conversation_id: UUID) -> None:
    """Erase a conversation for good."""
    check_access(tenant)
    async with tenant.transaction() as db:
        if not await db.run("DELETE FROM conversation WHERE id = :id", id=conversation_id):
            raise _no_such_conversation()


async def begin_exchange(tenant: Tenant, question: Question) -> Exchange:
    """Keep a question before it is answered, so that a failure cannot lose it."""
    exchange_id, conversation_id = uuid4(), question.conversation_id or uuid4()
    async with tenant.transaction() as db:
        if question.conversation_id is None:
            title = (
                shorten(question.message, TITLE_CHARACTERS, placeholder="")
                or question.message[:TITLE_CHARACTERS]
            )
            sealed = tenant.keys.seal(title, "conversation.title", conversation_id)
            await db.insert("conversation", id=conversation_id, title=sealed)
        elif not await db.run(
            "UPDATE conversation SET updated_at = now() WHERE id = :id", id=conversation_id
        ):
            raise _no_such_conversation()
        held = await db.value("SELECT count(*) FROM exchange WHERE conversation_id = :id", id=conversation_id)
        if held >= MOST_EXCHANGES:
            raise Invalid(f"A conversation holds at most {MOST_EXCHANGES} questions. Start a new one.")
        await db.insert(
            "exchange",
            id=exchange_id,
            conversation_id=conversation_id,
            question=tenant.keys.seal(question.message, "exchange.question", exchange_id),
            answer=tenant.keys.seal_json(Answer(kind="unfinished"), "exchange.answer", exchange_id),
        )
        return await lock_exchange(db, tenant, exchange_id)


async def finish_exchange(tenant: Tenant, exchange: Exchange, read: Collection[UUID]) -> None:
    """Keep the answer, tied to the thoughts that were read for it. One of them may be gone already."""
    async with tenant.transaction() as db:
        present = await db.column("SELECT id FROM thought WHERE id = ANY(:ids) FOR KEY SHARE", ids=list(read))
        if len(present) < len(read):
            exchange.answer = Answer(kind="erased")
        if await save_answer(db, tenant, exchange):
            await db.insert_many(
                "exchange_source", [{"exchange_id": exchange.id, "thought_id": each} for each in present]
            )


async def sources_of(tenant: Tenant, exchanges: Collection[Exchange]) -> list[UUID]:
    """The thoughts that were read for these answers."""
    async with tenant.transaction() as db:
        return await db.column(
            "SELECT DISTINCT thought_id FROM exchange_source WHERE exchange_id = ANY(:ids)",
            ids=[each.id for each in exchanges if each.answer.text],
        )


async def lock_exchange(db: Db, tenant: Tenant, exchange_id: UUID) -> Exchange:
    """One exchange, held until the transaction ends."""
    row = await db.first("SELECT * FROM exchange WHERE id = :id FOR NO KEY UPDATE", id=exchange_id)
    if row is None:
        raise NotFound("You have no exchange with that id.", code="exchange_not_found")
    return _exchange(tenant, row)


async def save_answer(db: Db, tenant: Tenant, exchange: Exchange) -> bool:
    """Store the answer, unless it has been erased or its conversation deleted."""
    sealed = tenant.keys.seal_json(exchange.answer, "exchange.answer", exchange.id)
    return bool(
        await db.run(
            "UPDATE exchange SET answer = :sealed WHERE id = :id AND answer IS NOT NULL",
            id=exchange.id,
            sealed=sealed,
        )
    )


def _no_such_conversation() -> NotFound:
    return NotFound("You have no conversation with that id.", code="conversation_not_found")


def _summary(tenant: Tenant, row: Row) -> ConversationSummary:
    title = tenant.keys.unseal(row.title, "conversation.title", row.id)
    return ConversationSummary(id=row.id, title=title, updated_at=tenant.localize(row.updated_at))


def _exchange(tenant: Tenant, row: Row) -> Exchange:
    answer = (
        tenant.keys.unseal_json(row.answer, "exchange.answer", row.id) if row.answer else {"kind": "erased"}
    )
    return Exchange(
        id=row.id,
        conversation_id=row.conversation_id,
        question=tenant.keys.unseal(row.question, "exchange.question", row.id),
        answer=Answer.model_validate(answer),
        asked_at=tenant.localize(row.asked_at),
    )
