"""Change a thought. A new text or title makes a version, and `raw_text` stays as it was sent."""

from typing import Any
from uuid import UUID

from thoughtkeep.core import hooks
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.store.edits import rebase
from thoughtkeep.core.tenant import Scope, Tenant
from thoughtkeep.memory.capture.gates import check_category, check_labels, check_text, check_writable
from thoughtkeep.memory.index.terms import blind_terms, document_of, index_terms
from thoughtkeep.memory.ontology.kinds import category_names
from thoughtkeep.memory.thoughts.labels import distinct_tags, open_labels
from thoughtkeep.memory.thoughts.read import check_version, load_thought, lock_thought, open_thought
from thoughtkeep.memory.thoughts.rows import update_thought
from thoughtkeep.memory.thoughts.schemas import Editable, Labels, Thought
from thoughtkeep.memory.thoughts.versions import load_version

_LABELS = Editable.model_fields.keys() & Labels.model_fields.keys()
_TIMES = {"captured_at", "forget_after"}


class Change(Editable):
    """Fields that are left out stay as they are. Null clears one that may be empty."""

    version: int | None = None
    """The version that this edit is based on. With no `base`, any later version makes the reply a 409."""
    base: Editable | None = None
    """What you read of the fields that you change; `version` may stand for the text and the title.

    What others have changed since is then kept, and tags are merged. If both changed one field, it is a 409.
    """


async def edit_thought(tenant: Tenant, thought_id: UUID, change: Change) -> Thought:
    tenant.require(Scope.WRITE)
    tenant.require(Scope.READ)  # The reply holds the thought.
    if change.text is not None:
        await tenant.runtime.in_background_if_long(change.text, check_text, tenant.settings, change.text)
        await hooks.before(
            tenant.settings, "preStore", lambda: {"user_id": tenant.id, "id": thought_id, "thought": change}
        )
    async with tenant.transaction() as db:
        thought = await apply_change(db, tenant, thought_id, change)
    if change.text is not None:
        hooks.after(tenant.settings, "postStore", lambda: {"user_id": tenant.id, "thought": thought})
    return thought


async def apply_change(db: Db, tenant: Tenant, thought_id: UUID, change: Change) -> Thought:
    """Edit within the caller's transaction. The caller has passed any new text through `check_text`."""
    row = await lock_thought(db, thought_id)
    old = open_thought(tenant, row)
    check_writable(row.space_kind)
    if change.base is None:
        check_version(old, change.version)
    else:
        change = await _rebased(db, tenant, old, change, change.base, category_given=row.category_given)
    labels = await _changed_labels(db, tenant, open_labels(tenant, old.id, row.labels), change)
    labels.undated &= tenant.localize(change.captured_at) in (None, old.captured_at)
    text = old.text if change.text is None else change.text
    await update_thought(db, tenant, old, change, text, labels)
    document = document_of(old.id, text, labels)
    if document != document_of(old.id, old.text, old):
        words = "".join((text, *document.fields))
        terms = await tenant.runtime.in_background_if_long(words, blind_terms, tenant, document)
        await index_terms(db, [terms], replace=True)
    return await load_thought(db, tenant, old.id)


async def _rebased(
    db: Db, tenant: Tenant, old: Thought, change: Change, base: Editable, *, category_given: bool
) -> Change:
    wanted, read = (_comparable(tenant, each) for each in (change, base))
    if change.version is not None and wanted.keys() & {"text", "title"} - read.keys():
        if then := await load_version(db, tenant, old, change.version):
            read = {"text": then.text, "title": then.title} | read
        else:
            check_version(old, change.version)
    if not category_given and wanted.get("category") != read.get("category"):
        read.pop("category", None)  # A choice that enrichment made meanwhile yields to the user's.
    return Change.model_construct(**rebase(wanted, read, vars(old)))


def _comparable(tenant: Tenant, fields: Editable) -> dict[str, Any]:
    values = fields.model_dump(include=set(Editable.model_fields), exclude_unset=True)
    return values | {name: tenant.localize(values[name]) for name in values.keys() & _TIMES}


async def _changed_labels(db: Db, tenant: Tenant, labels: Labels, change: Change) -> Labels:
    changed = labels.model_copy(update=change.model_dump(include=_LABELS, exclude_unset=True))
    changed.tags = distinct_tags(changed.tags or ())
    check_labels(tenant.settings, changed)
    if change.category:
        check_category(tenant, change.category, await category_names(db, tenant))
    return changed
