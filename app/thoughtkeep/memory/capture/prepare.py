"""Everything about a capture that needs no database: the gates, the sealing and the blind terms."""

from dataclasses import dataclass
from uuid import UUID, uuid4

from thoughtkeep.core.errors import Forbidden
from thoughtkeep.core.tenant import Scope, Tenant
from thoughtkeep.memory.capture.gates import check_labels, check_text
from thoughtkeep.memory.capture.secrets import refuse_secrets
from thoughtkeep.memory.index.terms import Terms, blind_terms, document_of
from thoughtkeep.memory.thoughts.labels import distinct_tags
from thoughtkeep.memory.thoughts.rows import NewRow, new_row
from thoughtkeep.memory.thoughts.schemas import (
    Draft,
    FullDraft,
    Labels,
)

OBSERVATION = "observation"


@dataclass(frozen=True, slots=True)
class PreparedDraft:
    id: UUID
    draft: FullDraft
    terms: Terms
    row: NewRow


def prepare(tenant: Tenant, given: Draft) -> PreparedDraft:
    draft = _within_scope(tenant, FullDraft.model_construct(**vars(given)))
    check_text(tenant.settings, draft.text)
    labels = Labels(**vars(draft), written_by=None if tenant.grant.kind == "session" else tenant.grant.name)
    labels.tags = distinct_tags(labels.tags)
    check_labels(tenant.settings, labels)
    if draft.space:
        refuse_secrets(draft.space)
    thought_id = uuid4()
    terms = blind_terms(tenant, document_of(thought_id, draft.text, labels))
    return PreparedDraft(thought_id, draft, terms, new_row(tenant, thought_id, draft, labels))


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
