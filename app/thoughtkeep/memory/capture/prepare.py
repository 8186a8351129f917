"""Everything about a capture that needs no database: the gates, the sealing and the blind terms."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any
from uuid import UUID, uuid4

from thoughtkeep.core.errors import Forbidden
from thoughtkeep.core.tenant import Scope, Tenant
from thoughtkeep.memory.capture.gates import check_labels, check_text
from thoughtkeep.memory.capture.secrets import refuse_secrets
from thoughtkeep.memory.index.terms import Terms, blind_terms, document_of
from thoughtkeep.memory.thoughts.labels import content_key, distinct_tags, label_columns
from thoughtkeep.memory.thoughts.schemas import (
    DEFAULT_CONFIDENCE,
    DEFAULT_IMPORTANCE,
    Draft,
    FullDraft,
    Labels,
)

OBSERVATION = "observation"


@dataclass(frozen=True, slots=True)
class Prepared:
    id: UUID
    draft: FullDraft
    labels: Labels
    terms: Terms
    columns: dict[str, Any]


def prepare(tenant: Tenant, given: Draft) -> Prepared:
    draft = _within_scope(tenant, FullDraft.model_construct(**vars(given)))
    check_text(tenant.settings, draft.text)
    labels = Labels(**vars(draft), written_by=None if tenant.grant.kind == "session" else tenant.grant.name)
    labels.tags = distinct_tags(labels.tags)
    check_labels(tenant.settings, labels)
    if draft.space:
        refuse_secrets(draft.space)
    thought_id, author = uuid4(), draft.author or "user"
    columns = {
        "id": thought_id,
        "form": draft.form,
        "status": draft.status,
        "author": author,
        "importance": DEFAULT_IMPORTANCE if draft.importance is None else draft.importance,
        "confidence": DEFAULT_CONFIDENCE[author] if draft.confidence is None else draft.confidence,
        "captured_at": tenant.localize(draft.captured_at) or datetime.now(UTC),
        "forget_after": tenant.localize(draft.forget_after),
        "supersedes": draft.supersedes,
        "category_given": draft.category is not None,
        "client_key": client_key(tenant, draft.client_id) if draft.client_id else None,
        "content_key": content_key(tenant, draft.text),
        "text": tenant.keys.seal(draft.text, "thought.text", thought_id),
        **label_columns(tenant, thought_id, labels),
    }
    terms = blind_terms(tenant, document_of(thought_id, draft.text, labels))
    return Prepared(thought_id, draft, labels, terms, columns)


def client_key(tenant: Tenant, client_id: str) -> bytes:
    return tenant.keys.digest("client_id", client_id)


def _within_scope(tenant: Tenant, draft: FullDraft) -> FullDraft:
    if tenant.grant.allows(Scope.WRITE):
        return draft
    tenant.require(Scope.OBSERVE)
    if draft.category not in (None, OBSERVATION) or draft.supersedes or draft.form != "thought":
        raise Forbidden(
            f"This key may only add observations. Anything else needs the scope {Scope.WRITE}.",
            code="insufficient_scope",
        )
    return draft.model_copy(update={"category": OBSERVATION})
