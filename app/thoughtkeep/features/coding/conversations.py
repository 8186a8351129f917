"""What a conversation with a coding agent leaves: a few memories in one thread, and never its text."""

from datetime import UTC, datetime
from hashlib import sha256
from itertools import groupby
from typing import Annotated, Literal
from uuid import UUID

from pydantic import Field, StringConstraints

from thoughtkeep.core.errors import Conflict, Gone, Invalid, NotFound, Problem
from thoughtkeep.core.fields import Input, Moment, Output
from thoughtkeep.core.inference.models import ENGLISH
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Scope, Tenant
from thoughtkeep.features.coding.brief import ACCOUNT_SOURCE, ASKED, one_liner
from thoughtkeep.features.coding.lessons import found_lessons, request_in, told_lessons
from thoughtkeep.features.coding.memories import Memory, memory_of
from thoughtkeep.features.coding.repository import ensure_repository, find_repository, get_repository
from thoughtkeep.language.prose import is_a_request, own_words, without_lessons
from thoughtkeep.memory.capture.forget import forget_thought
from thoughtkeep.memory.capture.passwords import mask_passwords
from thoughtkeep.memory.capture.prepare import PreparedDraft
from thoughtkeep.memory.capture.secrets import mask_secrets
from thoughtkeep.memory.capture.store import Outcome, store
from thoughtkeep.memory.capture.write import capture_many, prepare_many
from thoughtkeep.memory.spaces.spaces import as_repository
from thoughtkeep.memory.thoughts.labels import client_key, label_key
from thoughtkeep.memory.thoughts.read import load_thoughts
from thoughtkeep.memory.thoughts.rows import Arrival
from thoughtkeep.memory.thoughts.schemas import DEFAULT_CONFIDENCE, FullDraft, Thought
from thoughtkeep.memory.thoughts.states import purge_thoughts, spend_client_keys

MAX_TURNS = 100
MAX_TURN = 20_000
LISTED = 30
TOPIC_WIDTH = 120
ACCOUNT_WIDTH = 280
LEAST_ANSWER_WORDS = 6
ACCOUNT_SPEAKER = "summary"

# A thought is outdated only by its own speaker. So nothing that an agent read can retire a user's rule, and
# an account cannot retire the lesson that it repeats.
_AS_TOLD = {"provenance": "user_stated", "confidence": DEFAULT_CONFIDENCE["user"], "importance": 0.7}
_AS_FOUND = {"speaker": "agent"}
_AS_ACCOUNT = {
    "speaker": ACCOUNT_SPEAKER,
    "category": "observation",
    "source": ACCOUNT_SOURCE,
    "importance": 0.3,
}
# The gate is passed over, since an account is a status report. It changes too often to be worth an LLM.
_ACCOUNT = Arrival("import", use_llm=False)


class Turn(Input):
    role: Literal["user", "agent"]
    text: str = Field(max_length=MAX_TURN)
    """A prompt, or the answer with which the agent stopped. Never a tool's output."""
    at: Moment | None = None


class Turns(Input):
    agent: Annotated[str, StringConstraints(min_length=1, max_length=50)]
    session: Annotated[str, StringConstraints(min_length=1, max_length=200)]
    """The agent's own id for the conversation."""
    topic: str = Field("", max_length=MAX_TURN)
    """The prompt with which it began."""
    last_prompt: str = Field("", max_length=MAX_TURN)
    """The latest before these turns. The topic stands in for it."""
    turns: list[Turn] = Field(max_length=MAX_TURNS)

    @property
    def thread(self) -> str:
        return f"{self.agent} {self.session}".strip()


class Kept(Output):
    added: int


class AgentConversation(Output):
    id: UUID
    """That of one of its memories."""
    thread: str
    last_at: datetime
    memories: list[Memory]


async def keep_turns(tenant: Tenant, repo: str, sent: Turns) -> Kept:
    """Keep the turns' lessons, and where the work stopped. The same turns again add nothing."""
    tenant.require(Scope.WRITE)
    lessons, account = await tenant.runtime.in_background(_drafts, tenant, repo, sent)
    if not (lessons or account):
        return Kept(added=0)
    async with tenant.transaction() as db:
        space = await ensure_repository(db, tenant, repo)
    outcomes = await capture_many(tenant, lessons)
    # A lesson that another conversation had left makes no thought to hold its id. Sent again, it would count
    # as heard once more, or come back after that conversation was removed.
    if repeats := [
        client_key(tenant, draft.client_id)
        for draft, each in zip(lessons, outcomes, strict=True)
        if draft.client_id and not (isinstance(each, Problem) or each.created)
    ]:
        async with tenant.transaction() as db:
            await spend_client_keys(db, repeats)
    if account:
        outcomes += await _replace_account(tenant, space.id, account)
    for outcome in outcomes:
        # Noise, and what was kept or erased before, is passed over. For the rest the sender must try again.
        if isinstance(outcome, Problem) and not isinstance(outcome, Invalid | Conflict | Gone):
            raise outcome
    return Kept(added=sum(not isinstance(each, Problem) and each.created for each in outcomes))


async def list_conversations(tenant: Tenant, repo: str) -> list[AgentConversation]:
    """The latest conversations that left something, newest first."""
    async with tenant.transaction() as db:
        if not (space := await find_repository(db, tenant, repo)):
            return []
        ids = await db.column(
            f"""
            SELECT unnest(ids) FROM (
                SELECT array_agg(id ORDER BY captured_at, seq) AS ids FROM live_thought
                WHERE space_id = :space AND thread_key IS NOT NULL AND author = 'agent'
                GROUP BY thread_key ORDER BY max(captured_at) DESC LIMIT {LISTED}
            ) latest
            """,
            space=space.id,
        )
        thoughts = await load_thoughts(db, tenant, ids)
    threads = groupby((thoughts[each] for each in ids if each in thoughts), key=lambda each: each.thread)
    return [_conversation(list(members)) for _, members in threads]


async def forget_conversation(tenant: Tenant, repo: str, memory_id: UUID) -> None:
    """Move all that a conversation left to the trash. Sending its turns again brings none of it back."""
    async with tenant.transaction() as db:
        ids = await db.column(
            """
            SELECT id FROM live_thought WHERE space_id = :space AND author = 'agent'
                AND thread_key = (SELECT thread_key FROM thought WHERE id = :id)
            """,
            space=(await get_repository(db, tenant, repo)).id,
            id=memory_id,
        )
    if not ids:
        raise NotFound("That conversation has left nothing here.", code="conversation_not_found")
    for each in ids:
        await forget_thought(tenant, each)


def _conversation(thoughts: list[Thought]) -> AgentConversation:
    return AgentConversation(
        id=thoughts[0].id,
        thread=thoughts[0].thread or "",
        last_at=thoughts[-1].captured_at,
        memories=[memory_of(each) for each in thoughts],
    )


def _drafts(tenant: Tenant, repo: str, sent: Turns) -> tuple[list[FullDraft], FullDraft | None]:
    def draft(text: str, at: datetime, **fields: object) -> FullDraft:
        key = sha256(f"{repo}\n{sent.thread}\n{text}".encode(errors="replace")).hexdigest()
        shared = {"space": as_repository(repo), "thread": sent.thread, "author": "agent"}
        own = {"text": text, "captured_at": at, "client_id": key, "redacted": "[redacted]" in text}
        return FullDraft.model_validate(shared | own | {"provenance": "agent_inferred"} | fields)

    topic = one_liner(_cleaned(sent.topic), TOPIC_WIDTH)
    embedder = tenant.runtime.models.embedder(ENGLISH)
    lessons, account = [], None
    last = _cleaned(sent.last_prompt or sent.topic)
    for turn in sent.turns:
        text, at = _cleaned(turn.text), tenant.localize(turn.at or datetime.now(UTC))
        if turn.role == "user":
            told = told_lessons(embedder, text)
            # A rule comes with the request that it is for, or else corrects the work on the one before.
            source = _source(request_in(text, told) or request_in(last, told))
            lessons += [draft(each.text, at, category=each.type, source=source, **_AS_TOLD) for each in told]
            last = text if is_a_request(text) else last
            continue
        found, source = found_lessons(embedder, text), _source(request_in(last, []))
        lessons += [draft(each.text, at, category=each.type, source=source, **_AS_FOUND) for each in found]
        if len((answer := without_lessons(text)).split()) >= LEAST_ANSWER_WORDS:
            about = f" on “{topic}”" if topic else ""
            text = f"{at:%Y-%m-%d}, work{about} stopped at: {one_liner(answer, ACCOUNT_WIDTH)}"
            account = draft(text, at, **_AS_ACCOUNT)
    return list({each.client_id: each for each in lessons}.values()), account


def _source(request: str) -> str | None:
    return f"{ASKED}“{one_liner(request, TOPIC_WIDTH)}”" if request else None


def _cleaned(text: str) -> str:
    return own_words(mask_passwords(mask_secrets(text)[0]))


async def _replace_account(tenant: Tenant, space_id: UUID, draft: FullDraft) -> list[Outcome]:
    (prepared,) = await prepare_many(tenant, [draft])
    if not isinstance(prepared, PreparedDraft):
        return [prepared]
    async with tenant.transaction() as db:
        earlier = await _lock_accounts(db, tenant, space_id, draft.thread)
        if any(each.trashed_at or each.captured_at >= prepared.row["captured_at"] for each in earlier):
            return []
        (outcome,) = await store(db, tenant, [prepared], _ACCOUNT)
        unedited = [each.id for each in earlier if each.version == 1]
        if unedited and not isinstance(outcome, Problem) and outcome.created:
            await purge_thoughts(db, unedited)
    return [outcome]


async def _lock_accounts(db: Db, tenant: Tenant, space_id: UUID, thread: str | None) -> list[Thought]:
    key = label_key(tenant, "thread", thread)
    # Two hooks that deliver one conversation's turns at once must not leave an account each.
    await db.run("SELECT pg_advisory_xact_lock(:key)", key=key)
    ids = await db.column(
        "SELECT id FROM thought WHERE space_id = :space AND thread_key = :key", space=space_id, key=key
    )
    return [each for each in (await load_thoughts(db, tenant, ids)).values() if each.source == ACCOUNT_SOURCE]
