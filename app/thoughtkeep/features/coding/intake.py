"""Take in a project's own files, and keep their memories in step with them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple
from uuid import UUID

from pydantic import Field

from thoughtkeep.core.errors import Invalid, Problem, TooLarge
from thoughtkeep.core.fields import Input, Name, Output, Share, Tags
from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.core.tenant import Scope, Tenant
from thoughtkeep.features.coding.brief import one_liner
from thoughtkeep.features.coding.preferences import load_preferences
from thoughtkeep.features.coding.repository import ensure_repository, find_repository
from thoughtkeep.features.coding.sections import reading_order, split_file
from thoughtkeep.memory.capture.prepare import PreparedDraft
from thoughtkeep.memory.capture.secrets import mask_secrets
from thoughtkeep.memory.capture.store import store
from thoughtkeep.memory.capture.write import prepare_many
from thoughtkeep.memory.spaces.spaces import as_repository
from thoughtkeep.memory.thoughts.labels import content_key
from thoughtkeep.memory.thoughts.rows import Arrival
from thoughtkeep.memory.thoughts.schemas import DEFAULT_CONFIDENCE, FullDraft, Thought
from thoughtkeep.memory.thoughts.states import trash_thoughts

MAX_CHARACTERS = 4_000_000
MAX_SECTIONS = 5_000
MAX_LISTED = 100


class Intake(Input):
    content: dict[Name, str] | str | None = None
    """The files' text by their paths, or one Markdown text."""
    scope: Name | None = None
    """Names this set of files. A file that came with the same scope before, and not now, is retired."""
    importance: Share = 0.6
    tags: Tags = Field([], max_length=40)
    dry_run: bool = False


class IntakeReport(Output):
    files: int
    added: int
    superseded: int
    """Sections that changed."""
    retired: int
    """Sections that are gone."""
    unchanged: int
    dry_run: bool
    sections: list[str]
    """The first of the new and changed sections."""
    errors: list[str]


class _Wanted(NamedTuple):
    file_key: bytes
    content_key: bytes
    draft: FullDraft


@dataclass
class _Files:
    """What was sent: sections by their keys, and which files could and could not be read."""

    scope_key: bytes | None
    sections: dict[bytes, _Wanted] = field(default_factory=dict)
    read: set[bytes] = field(default_factory=set)
    broken: set[bytes] = field(default_factory=set)
    errors: list[str] = field(default_factory=list)

    def speak_for(self, row: Row) -> bool:
        in_scope = self.scope_key is not None and row.scope_key == self.scope_key
        return row.file_key in self.read or (in_scope and row.file_key not in self.broken)


class _Changes(NamedTuple):
    drafts: dict[bytes, FullDraft]
    retired: list[UUID]


async def take_in(tenant: Tenant, repo: str, intake: Intake) -> IntakeReport:
    """Add new sections, supersede those that changed, retire those that are gone, and do nothing else."""
    tenant.require(Scope.WRITE)
    if intake.content is None:
        raise Invalid("content: send the files' text, since the server cannot read your files.")
    files = await tenant.runtime.in_background(_split, tenant, repo, intake)
    while True:
        async with tenant.transaction() as db:
            space = await find_repository(db, tenant, repo)
            known = await _known_sections(db, space.id) if space else {}
        changes = _changes(files, known)
        if intake.dry_run or not (files.sections or known):
            return _report(files, changes, intake)
        prepared = await prepare_many(tenant, list(changes.drafts.values()))
        async with tenant.transaction() as db:
            space = await ensure_repository(db, tenant, repo)
            # A session's hook and its bridge both run intake as it starts. The later one plans again.
            await db.run("SELECT FROM space WHERE id = :id FOR NO KEY UPDATE", id=space.id)
            if await _known_sections(db, space.id) == known:
                await _apply(db, tenant, space.id, files, known, changes, prepared)
                break
    return _report(files, changes, intake)


async def adopt_sections(db: Db, tenant: Tenant, thoughts: Sequence[Thought]) -> None:
    """Tie restored memories to their files again, so that the next intake neither repeats nor keeps them."""
    rows = [
        {
            "space_id": thought.space_id,
            "section_key": thought.id.bytes,
            "file_key": tenant.keys.digest("intake", thought.source or ""),
            "content_key": content_key(tenant, thought.raw_text),
            "thought_id": thought.id,
        }
        for thought in thoughts
    ]
    await db.insert_many("intake_section", rows)


async def drop_sections(db: Db, thought_ids: Sequence[UUID]) -> None:
    """Untie memories from their files. Left behind, a section would count as forgotten, and never come in."""
    await db.run("DELETE FROM intake_section WHERE thought_id = ANY(:ids)", ids=list(thought_ids))


async def wants_automatic_intake(tenant: Tenant, repo: str) -> bool:
    """Whether the bridge should take in the project's files unasked: at first, and from then on."""
    if not tenant.grant.allows(Scope.WRITE):
        return False
    async with tenant.transaction() as db:
        space = await find_repository(db, tenant, repo)
        return space is None or (
            (await load_preferences(db, space.id)).automatic_intake
            and await db.value(
                """
                SELECT EXISTS (SELECT FROM intake_section WHERE space_id = :id AND scope_key = :project)
                    OR NOT EXISTS (SELECT FROM thought WHERE space_id = :id)
                """,
                id=space.id,
                project=tenant.keys.digest("intake", "project"),
            )
        )


def _split(tenant: Tenant, repo: str, intake: Intake) -> _Files:
    content = intake.content or {}
    if isinstance(content, str):  # Its first line stands in for a file name.
        content = {one_liner(mask_secrets(content.strip().partition("\n")[0])[0], 80) or "text": content}
    if sum(map(len, content.values())) > MAX_CHARACTERS:
        raise TooLarge(f"content: the limit is {MAX_CHARACTERS:,} characters. Send fewer files at a time.")
    files = _Files(tenant.keys.digest("intake", intake.scope) if intake.scope else None)
    # They share one time, so that their order here decides which of them get into the context.
    now = datetime.now(UTC)
    for path, text in sorted(content.items(), key=lambda file: reading_order(file[0])):
        file_key = tenant.keys.digest("intake", path)
        try:
            sections = split_file(path, text)
        except Problem as problem:
            files.broken.add(file_key)
            files.errors.append(f"{path}: {problem.detail}")
            continue
        files.read.add(file_key)
        if len(files.sections) + len(sections) > MAX_SECTIONS:
            raise TooLarge(f"content: the limit is {MAX_SECTIONS:,} sections. Send fewer files at a time.")
        for section in sections:
            draft = FullDraft(
                text=section.text,
                space=as_repository(repo),
                captured_at=now,
                category=section.type,
                tags=intake.tags,
                importance=intake.importance,
                confidence=DEFAULT_CONFIDENCE["user"],
                author="agent",
                provenance="intake",
                source=path,
                redacted=section.redacted,
            )
            key = tenant.keys.digest("intake", f"{path}\0{section.name}")
            files.sections[key] = _Wanted(file_key, content_key(tenant, section.text), draft)
    return files


async def _known_sections(db: Db, space_id: UUID) -> dict[bytes, Row]:
    rows = await db.all(
        """
        SELECT section_key, file_key, scope_key, content_key, thought_id,
               EXISTS (SELECT FROM live_thought WHERE id = thought_id OFFSET 0) AS live
        FROM intake_section WHERE space_id = :id
        """,
        id=space_id,
    )
    return {row.section_key: row for row in rows}


def _changes(files: _Files, known: dict[bytes, Row]) -> _Changes:
    """Sections with the same words, in CLAUDE.md and AGENTS.md say, share one memory."""
    said = {row.content_key for row in known.values()}
    still_said = {wanted.content_key for wanted in files.sections.values()}
    still_said |= {row.content_key for row in known.values() if not files.speak_for(row)}
    outdated = {row.thought_id for row in known.values() if row.live and row.content_key not in still_said}
    drafts = {}
    for key, wanted in files.sections.items():
        if wanted.content_key not in said and wanted.content_key not in drafts:
            replaced = known[key].thought_id if key in known and known[key].thought_id in outdated else None
            outdated.discard(replaced)
            drafts[wanted.content_key] = wanted.draft.model_copy(update={"supersedes": replaced})
    return _Changes(drafts, list(outdated))


async def _apply(
    db: Db,
    tenant: Tenant,
    space_id: UUID,
    files: _Files,
    known: dict[bytes, Row],
    changes: _Changes,
    prepared: Sequence[PreparedDraft | Problem],
) -> None:
    thought_ids = {row.content_key: row.thought_id for row in known.values()}
    passed = [each for each in prepared if isinstance(each, PreparedDraft)]
    stored = iter(await store(db, tenant, passed, Arrival("intake")))
    for (key, draft), each in zip(list(changes.drafts.items()), prepared, strict=True):
        outcome = next(stored) if isinstance(each, PreparedDraft) else each
        if isinstance(outcome, Problem):
            files.errors.append(f"{draft.source}: {outcome.detail}")
            changes.retired.extend(filter(None, [changes.drafts.pop(key).supersedes]))
        else:
            thought_ids[key] = outcome.thought.id
    await trash_thoughts(db, tenant, changes.retired, "Its section is no longer in the file.")
    await db.run(
        "DELETE FROM intake_section WHERE space_id = :id AND section_key = ANY(:keys)",
        id=space_id,
        keys=[key for key, row in known.items() if files.speak_for(row)],
    )
    rows = [
        {
            "space_id": space_id,
            "section_key": key,
            "file_key": wanted.file_key,
            "scope_key": (key in known and known[key].scope_key) or files.scope_key,
            "content_key": wanted.content_key,
            "thought_id": thought_ids[wanted.content_key],
        }
        for key, wanted in files.sections.items()
        if wanted.content_key in thought_ids
    ]
    await db.insert_many("intake_section", rows)


def _report(files: _Files, changes: _Changes, intake: Intake) -> IntakeReport:
    drafts = list(changes.drafts.values())
    superseded = sum(draft.supersedes is not None for draft in drafts)
    return IntakeReport(
        files=len(files.read),
        added=len(drafts) - superseded,
        superseded=superseded,
        retired=len(changes.retired),
        unchanged=len(files.sections) - len(drafts),
        dry_run=intake.dry_run,
        sections=[f"{draft.source}: {one_liner(draft.text, 80)}" for draft in drafts[:MAX_LISTED]],
        errors=files.errors[:MAX_LISTED],
    )
