"""Which thought a record is, if it is here already, and what it may change of that. In doubt it is new."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple
from uuid import UUID

from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.transfer.drafts import Incoming
from thoughtkeep.features.transfer.holds import Held, load_held
from thoughtkeep.features.transfer.restore import current_ids
from thoughtkeep.language.words import analyse
from thoughtkeep.memory.spaces.spaces import find_space
from thoughtkeep.memory.thoughts.labels import client_key, content_key
from thoughtkeep.memory.thoughts.versions import sealed_versions

ALREADY_THERE = "imported before"
ERASED = "erased here before"
SYNCED = "kept in step by sync"
# A text revises a note if more than this share of the note's words are still in it,
WORDS_KEPT = 0.5
# and if they make up this share of it: a long text holds a short one's words by chance.
WORDS_OLD = 0.2

_LABELS = re.compile(r"(?s)\A---\n.*?\n---\n|(?<!\S)#[^\s#]+")


class Match(NamedTuple):
    held: Held
    revises: bool = False


@dataclass
class Candidates:
    """What the account has that a batch's records could be."""

    import_id: UUID
    by_record: defaultdict[bytes | None, list[Held]] = field(default_factory=lambda: defaultdict(list))
    by_former_id: dict[UUID | None, Held] = field(default_factory=dict)
    by_first_text: defaultdict[str, list[Held]] = field(default_factory=lambda: defaultdict(list))
    left_out: dict[tuple[bytes | None, bytes | None], str] = field(default_factory=dict)
    """Why not to import a record's key with a text's key, or with None for any text."""
    purged: set[bytes] = field(default_factory=set)
    client_keys: set[bytes] = field(default_factory=set)
    spaces: dict[str | None, UUID] = field(default_factory=dict)
    claimed: set[UUID] = field(default_factory=set)
    """The thoughts that earlier records of this import turned out to be."""


async def find_candidates(db: Db, tenant: Tenant, import_id: UUID, batch: Sequence[Incoming]) -> Candidates:
    record_keys = [key for each in batch for key in (each.record_key, each.alias_key) if key]
    record_keys += [each.as_markdown[0] for each in batch if each.as_markdown]
    client_keys = [client_key(tenant, each.draft.client_id) for each in batch if each.draft.client_id]
    saved = [each.saved for each in batch if each.saved]
    holds = await db.all(
        """
        SELECT DISTINCT record_key, content_key, thought_id, i.dry_run
        FROM import_hold h JOIN import i ON i.id = h.import_id
        WHERE record_key = ANY(:keys) AND NOT undone AND (NOT i.dry_run OR i.id = :id)
        """,
        keys=record_keys,
        id=import_id,
    )
    others = await db.all(
        """
        SELECT id, client_key FROM thought WHERE client_key = ANY(:keys)
        UNION ALL SELECT id, client_key FROM thought WHERE created_at = ANY(:times)
        """,
        keys=client_keys,
        times=list({tenant.localize(each.created_at) for each in saved}),
    )
    purged = await db.column(
        "SELECT client_key FROM purged WHERE client_key = ANY(:keys)", keys=client_keys + record_keys
    )
    ids = await current_ids(db, [each.id for each in saved])
    held = await load_held(
        db,
        tenant,
        import_id,
        {*(row.thought_id for row in holds), *(row.id for row in others), *ids.values()},
    )
    found = Candidates(import_id, purged=set(purged), client_keys={row.client_key for row in others})
    found.by_former_id = {former: held[own] for former, own in ids.items() if own in held}
    found.left_out = {
        (row.record_key, row.content_key): ALREADY_THERE if row.dry_run else ERASED
        for row in holds
        if row.thought_id is None
    }
    # Of what was purged under 0.1.0, only the record's key is left.
    found.left_out |= {(key, None): ERASED for key in found.purged - {row.record_key for row in holds}}
    synced = await db.all(
        "SELECT path_key, content_key FROM synced_file WHERE path_key = ANY(:keys)", keys=record_keys
    )
    found.left_out |= {(row.path_key, row.content_key): SYNCED for row in synced if row.content_key}
    for name in {each.draft.space for each in batch} if held else ():
        if space := await find_space(db, tenant, name):
            found.spaces[name] = space.id
    texts = {each.content_key for each in batch}
    for each in held.values():
        found.by_first_text[each.thought.raw_text].append(each)
        # A row's key rests on its date. Once that is corrected, the old key is another row's.
        for key in {hold.record_key for hold in each.standing if hold.captured_at in (None, each.date)}:
            found.by_record[key].append(each)
        if any(hold.import_id == import_id for hold in each.holds):
            found.claimed.add(each.thought.id)
        if each.thought.version > 1 and (saved or each.content_key not in texts):
            each.versions = await sealed_versions(db, each.thought)
    return found


def match(tenant: Tenant, incoming: Incoming, found: Candidates, *, any_space: bool) -> Match | str | None:
    """The thought that a record is, or why it is left out, or None if it is new."""
    incoming = _as_known(incoming, found)
    space_id = found.spaces.get(incoming.draft.space)
    family = sorted(_family(tenant, incoming, found), key=lambda each: each.thought.space_id != space_id)
    near = [each for each in family if incoming.saved or each.thought.space_id == space_id]
    for each in family if any_space else near:
        if incoming.content_key in (each.content_key, *each.texts):
            return Match(each)
    for each in near:
        if _had_text(tenant, each, incoming):
            return Match(each)
    for each in reversed(near):
        if (
            not each.thought.trashed_at
            and each.thought.id not in found.claimed
            and _revises(tenant, incoming, each)
        ):
            return Match(each, revises=True)
    if incoming.draft.client_id and client_key(tenant, incoming.draft.client_id) in found.purged:
        return ERASED
    if incoming.record_key is None:
        return None
    return (
        found.left_out.get((incoming.record_key, incoming.content_key))
        or (found.left_out.get((incoming.alias_key, incoming.content_key)) if incoming.alias_key else None)
        or (None if family else found.left_out.get((incoming.record_key, None)))
    )


def _as_known(incoming: Incoming, found: Candidates) -> Incoming:
    """By its path, if that is all that an earlier import knew of it."""
    if incoming.as_markdown and not found.by_record[incoming.record_key]:
        key, known_by = incoming.as_markdown
        if found.by_record[key] or (known_by == "id" and (key, None) in found.left_out):
            return incoming._replace(record_key=key, known_by=known_by)
    return incoming


def _family(tenant: Tenant, incoming: Incoming, found: Candidates) -> list[Held]:
    if not (saved := incoming.saved):
        return list(
            (incoming.alias_key and found.by_record[incoming.alias_key])
            or found.by_record[incoming.record_key]
        )
    if known := found.by_former_id.get(saved.id):
        return [known]
    # Every account gives it another id. Its first words stay, with the moment at which they were stored.
    stored = tenant.localize(saved.created_at).timestamp()
    return [
        each
        for each in found.by_first_text[saved.versions[0].text if saved.versions else saved.text]
        if each.thought.id not in found.claimed
        and (
            each.thought.created_at.timestamp() == stored or (saved.client_id or "") == each.thought.client_id
        )
    ]


def _had_text(tenant: Tenant, held: Held, incoming: Incoming) -> bool:
    """An older file must not undo what came after it."""
    return any(key == incoming.content_key for key, _ in held.past(tenant))


def _revises(tenant: Tenant, incoming: Incoming, held: Held) -> bool:
    """Never where the thought holds words that the source has not seen."""
    if incoming.saved:
        return any(content_key(tenant, each.text) == held.content_key for each in incoming.saved.versions)
    if held.content_key not in held.texts:
        return False
    if incoming.known_by == "content":  # The same row, with more of its columns.
        return incoming.draft.text.startswith(f"{held.thought.text}\n")
    if incoming.known_by == "id":
        return True
    old, new = (
        set(analyse(_LABELS.sub(" ", text), tenant.language))
        for text in (held.thought.text, incoming.draft.text)
    )
    return len(old & new) > WORDS_KEPT * len(old) and len(old & new) >= WORDS_OLD * len(new)
