"""Sections: what was read from a thought's file, by which the thought is found too."""

from collections.abc import AsyncIterator, Sequence
from typing import Any
from uuid import UUID

from thoughtkeep.core.fields import Output
from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.language.words import analyser_name
from thoughtkeep.memory.index.terms import Document, blind_terms
from thoughtkeep.memory.index.vectors import VectorSet

LONGEST_SECTION = 4_000
SECTIONS_AT_ONCE = 25
_OPENING_SECTIONS = 8
_SEALED_AS = "section.content"


class Place(Output):
    """Where in a file something stands."""

    section: int = 0
    """Counts from 1. The thought's page opens there with `?section=`."""
    page: int | None = None
    seconds: float | None = None
    """From the start of a recording."""
    part: str | None = None
    """The attachment or the message, in a file that holds several."""

    @property
    def address(self) -> str:
        """What follows the address of the thought's page, for it to open here."""
        return f"?section={self.section}#{'read' if self.seconds is None else 'file'}"

    def cited(self) -> str | None:
        """In words, such as "page 12" or "at 3:07"."""
        named = [self.part, f"page {self.page}" if self.page else None]
        if self.seconds is not None:
            named.append(f"at {clock(self.seconds)}")
        return ", ".join(filter(None, named)) or None


class Section(Place):
    text: str

    @property
    def place(self) -> Place:
        return Place(**self.model_dump(exclude={"text"}))


def clock(seconds: float) -> str:
    """A time in a recording, as players show it."""
    minutes, second = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{second:02}" if minutes >= 60 else f"{minutes}:{second:02}"


def section_row(tenant: Tenant, thought_id: UUID, section: Section, *, indexed: bool) -> dict[str, Any]:
    """Analyse and seal a section. This blocks."""
    terms = blind_terms(tenant, Document(thought_id, section.text))
    content = section.model_dump_json(exclude_defaults=True)
    return {
        "thought_id": thought_id,
        "number": section.section,
        "indexed": indexed,
        "analyser": terms.analyser,
        "terms": terms.keys.tolist(),
        "counts": terms.counts.tolist(),
        "content": tenant.keys.seal(content, _SEALED_AS, f"{thought_id}/{section.section}"),
    }


def open_section(tenant: Tenant, row: Row) -> Section:
    """From a row's `thought_id`, `number` and `content`."""
    plain = tenant.keys.unseal_bytes(row.content, _SEALED_AS, f"{row.thought_id}/{row.number}")
    return Section.model_validate_json(plain)


async def clear_sections(db: Db, thought_id: UUID) -> None:
    await db.run("DELETE FROM passage WHERE thought_id = :id AND section > 0", id=thought_id)
    await db.run("DELETE FROM gist WHERE thought_id = :id AND section > 0", id=thought_id)
    await db.run("DELETE FROM section WHERE thought_id = :id", id=thought_id)


async def add_sections(db: Db, rows: Sequence[dict[str, Any]]) -> None:
    """Store what `section_row` gave. The caller has locked the thought, and then has it indexed."""
    await db.insert_many("section", rows)


async def load_sections(
    db: Db, tenant: Tenant, thought_id: UUID, first: int = 1, limit: int | None = None
) -> list[Section]:
    rows = await db.all(
        "SELECT thought_id, number, content FROM section WHERE thought_id = :id AND number >= :first"
        " ORDER BY number LIMIT :limit",
        id=thought_id,
        first=first,
        limit=limit,
    )
    return [open_section(tenant, row) for row in rows]


async def all_sections(tenant: Tenant, thought_id: UUID) -> AsyncIterator[list[Section]]:
    """A few at a time. No connection is held in between."""
    first = 1
    while True:
        async with tenant.transaction() as db:
            sections = await load_sections(db, tenant, thought_id, first, SECTIONS_AT_ONCE)
        if not sections:
            return
        yield sections
        first = sections[-1].section + 1


async def load_openings(
    db: Db, tenant: Tenant, thought_ids: Sequence[UUID], characters: int
) -> dict[UUID, str]:
    """How each file begins that is indexed beside its thought's text."""
    if not thought_ids:
        return {}
    rows = await db.all(
        "SELECT thought_id, number, content FROM section"
        " WHERE thought_id = ANY(:ids) AND number <= :last AND indexed ORDER BY number",
        ids=list(thought_ids),
        last=_OPENING_SECTIONS,
    )
    openings: dict[UUID, str] = {}
    for row in rows:
        if len(so_far := openings.get(row.thought_id, "")) < characters:
            openings[row.thought_id] = f"{so_far}\n\n{open_section(tenant, row).text}".lstrip()[:characters]
    return openings


async def without_vectors(
    db: Db, vectors: VectorSet, thought_id: UUID, last: int | None = None
) -> Sequence[Row]:
    """The next few sections that lack these vectors. A few at a time, so that a restart repeats little."""
    return await db.all(
        f"""
        SELECT thought_id, number, content FROM section s WHERE thought_id = :id AND indexed
            AND number <= coalesce(:last::int, number) AND :model IS DISTINCT FROM (
                SELECT model FROM {vectors.table}
                WHERE thought_id = :id AND number = 1 AND section = s.number)
        ORDER BY number LIMIT {SECTIONS_AT_ONCE}
        """,
        id=thought_id,
        model=vectors.model,
        last=last,
    )


async def lock_unchanged(db: Db, thought_id: UUID, rows: Sequence[Row]) -> list[int]:
    """The numbers of those of these sections whose file was neither purged nor read again meanwhile."""
    await db.run("SELECT FROM thought WHERE id = :id FOR NO KEY UPDATE", id=thought_id)
    return await db.column(
        "SELECT number FROM section"
        " WHERE thought_id = :id AND number = ANY(:numbers) AND content = ANY(:contents)",
        id=thought_id,
        numbers=[row.number for row in rows],
        contents=[row.content for row in rows],
    )


async def reanalyse_sections(tenant: Tenant, thought_ids: Sequence[UUID]) -> None:
    """Blind the terms again of those sections that another analyser read."""
    while True:
        async with tenant.transaction() as db:
            stale = await db.all(
                "SELECT thought_id, number, content FROM section"
                " WHERE thought_id = ANY(:ids) AND analyser <> :analyser"
                f" LIMIT {SECTIONS_AT_ONCE} FOR UPDATE",
                ids=list(thought_ids),
                analyser=analyser_name(tenant.language),
            )
            if not stale:
                return
            await db.run_many(
                "UPDATE section SET analyser = :analyser, terms = :terms, counts = :counts"
                " WHERE thought_id = :thought_id AND number = :number",
                await tenant.runtime.in_background(_analysed, tenant, stale),
            )


def _analysed(tenant: Tenant, rows: Sequence[Row]) -> list[dict[str, Any]]:
    return [section_row(tenant, row.thought_id, open_section(tenant, row), indexed=True) for row in rows]
