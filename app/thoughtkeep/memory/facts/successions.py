"""Links each thought to the earlier ones that it outdates or reports done."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple
from uuid import UUID

from thoughtkeep.core.inference.gist import GistModel, Traits
from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.facts.corrections import warily
from thoughtkeep.memory.facts.pair_features import Statement
from thoughtkeep.memory.facts.pairs import NEAREST, Case, judge, worth_judging
from thoughtkeep.memory.facts.rules import changed_rules
from thoughtkeep.memory.index.gists import open_traits
from thoughtkeep.memory.index.vectors import VectorSet, has_index, nearest_passages

# A less likely pair is not stored.
LEAST_CHANCE = 0.08
# When a thought arrives late, as in an import, so many later ones are judged again with it in view.
REVISITED = 4
LEAST_SLOT_TO_REVISIT = 0.3

# A document is not outdated by a line, and what sleep, a pack or a repository's files say is not news.
_STATES = "form <> 'note' AND origin IN ('direct', 'import')"


class _Near(NamedTuple):
    id: UUID
    cosine: float
    is_earlier: bool
    traits: Traits


class _Surroundings(NamedTuple):
    traits: Traits
    near: list[_Near]

    def to_judge(self) -> list[_Near]:
        side = [each for each in self.near if each.is_earlier][:NEAREST]
        return [side[place] for place in worth_judging(self.traits, [each.traits for each in side])]

    def to_revisit(self) -> list[UUID]:
        slots = {each.id: each.traits.slot @ self.traits.slot for each in self.near if not each.is_earlier}
        nearest = sorted(slots, key=lambda later: -slots[later])[:REVISITED]
        return [later for later in nearest if slots[later] > LEAST_SLOT_TO_REVISIT]


async def link_thoughts(
    tenant: Tenant, model: GistModel, gists: VectorSet, thought_ids: Sequence[UUID]
) -> None:
    """Judge these against earlier thoughts, and later ones against them: no order of arrival matters."""
    async with tenant.transaction() as db:
        found = await _surroundings(db, tenant, gists, thought_ids)
        linked = await db.column(
            "SELECT later_id FROM succession WHERE earlier_id = ANY(:ids)", ids=thought_ids
        )
        later = {each for around in found.values() for each in around.to_revisit()}
        new = set(thought_ids)
        found |= await _surroundings(db, tenant, gists, (later | set(linked)) - new)
        chosen = {thought_id: around.to_judge() for thought_id, around in found.items()}
        # A later thought that is not judged against any of these would get the verdicts that it has.
        judged = new | set(linked)
        judged |= {each for each in later if any(near.id in new for near in chosen.get(each, ()))}
        chosen = {thought_id: near for thought_id, near in chosen.items() if thought_id in judged}
        rows = await db.all(
            """
            SELECT id, space_id, version, captured_at, text, thread_key IS NOT NULL AS in_thread,
                (SELECT kind = 'repository' FROM space WHERE id = t.space_id) AS in_repository
            FROM thought t WHERE id = ANY(:ids)
            """,
            ids=[*chosen, *(each.id for earlier in chosen.values() for each in earlier)],
        )
    thoughts = {row.id: row for row in rows}
    links = await tenant.runtime.in_background(_judge, tenant, model, thoughts, found, chosen)
    rules = await changed_rules(tenant, [row.id for row in rows if row.in_repository and row.id in chosen])
    async with tenant.transaction() as db:
        await _replace_links(db, list(judged), [*rules, *links])


async def _surroundings(
    db: Db, tenant: Tenant, gists: VectorSet, thought_ids: Collection[UUID]
) -> dict[UUID, _Surroundings]:
    """For each thought that is one statement, the nearest others of its space and speaker, nearest first."""
    own = await db.all(
        f"""
        SELECT thought_id, traits, vector_dims(embedding) AS size FROM gist
        WHERE thought_id = ANY(:ids) AND whole AND model = :model AND EXISTS (
            SELECT FROM thought WHERE id = thought_id AND version = gist.version AND {_STATES} OFFSET 0)
        """,
        ids=list(thought_ids),
        model=gists.model,
    )
    if not own:
        return {}
    indexed = await has_index(db, gists)
    async with nearest_passages(db, tenant, gists, "own.embedding", own[0].size, indexed=indexed) as nearest:
        rows = await db.all(
            f"""
            SELECT wanted.id AS own_id, near.* FROM unnest(:ids::uuid[]) wanted (id),
                LATERAL (SELECT * FROM thought WHERE id = wanted.id OFFSET 0) home,
                LATERAL (SELECT embedding FROM gist WHERE thought_id = wanted.id AND number = 0 OFFSET 0) own,
                LATERAL (
                    SELECT ranked.thought_id, similarity, traits,
                        (other.captured_at, other.seq) < (home.captured_at, home.seq) AS is_earlier
                    FROM ({nearest}) ranked,
                        LATERAL (SELECT * FROM thought WHERE id = thought_id AND {_STATES} OFFSET 0) other,
                        LATERAL (SELECT traits FROM gist WHERE thought_id = other.id AND whole OFFSET 0) read
                    WHERE other.id <> wanted.id AND other.space_id = home.space_id
                        AND other.speaker_key IS NOT DISTINCT FROM home.speaker_key
                    LIMIT {2 * NEAREST}
                ) near
            """,
            ids=[row.thought_id for row in own],
        )
    sealed = {row.thought_id: row.traits for row in (*own, *rows)}
    traits = {thought_id: open_traits(tenant, thought_id, each) for thought_id, each in sealed.items()}
    found = {row.thought_id: _Surroundings(traits[row.thought_id], []) for row in own}
    for row in sorted(rows, key=lambda row: -row.similarity):
        found[row.own_id].near.append(
            _Near(row.thought_id, row.similarity, row.is_earlier, traits[row.thought_id])
        )
    return found


def _judge(
    tenant: Tenant,
    model: GistModel,
    thoughts: dict[UUID, Row],
    found: dict[UUID, _Surroundings],
    chosen: dict[UUID, list[_Near]],
) -> list[dict[str, Any]]:
    def statement(thought_id: UUID, traits: Traits) -> Statement:
        row = thoughts[thought_id]
        return Statement(tenant.keys.unseal(row.text, "thought.text", row.id), row.captured_at, traits)

    # A thought may have been purged since it was found.
    present = [
        (thoughts[later_id], found[later_id].traits, [each for each in near if each.id in thoughts])
        for later_id, near in chosen.items()
        if later_id in thoughts
    ]
    cases = [
        Case(statement(later.id, traits), [(statement(each.id, each.traits), each.cosine) for each in near])
        for later, traits, near in present
    ]
    return [
        {
            "space_id": later.space_id,
            "earlier_id": near[place].id,
            "later_id": later.id,
            "earlier_version": thoughts[near[place].id].version,
            "later_version": later.version,
            **warily(
                verdict, olds[place][0], new, in_repository=later.in_repository, in_thread=later.in_thread
            )._asdict(),
        }
        for (later, _, near), (new, olds), verdicts in zip(present, cases, judge(model, cases), strict=True)
        for place, verdict in verdicts.items()
        if verdict.chance >= LEAST_CHANCE
    ]


async def lock_successions(db: Db) -> None:
    await db.run("SELECT pg_advisory_xact_lock(hashtextextended('successions' || current_tenant(), 0))")


async def _replace_links(db: Db, later_ids: Sequence[UUID], links: Sequence[dict[str, Any]]) -> None:
    """What the user or an LLM said of a pair stays."""
    # Two lanes may revisit one thought, and a purge may take either end of a link.
    await lock_successions(db)
    ends = {link[end] for link in links for end in ("earlier_id", "later_id")}
    kept = set(
        await db.column("SELECT id FROM thought WHERE id = ANY(:ids) ORDER BY id FOR KEY SHARE", ids=[*ends])
    )
    await db.run("DELETE FROM succession WHERE later_id = ANY(:ids) AND source = 'local'", ids=later_ids)
    await db.run_many(
        """
        INSERT INTO succession
            (space_id, earlier_id, later_id, earlier_version, later_version, kind, chance, holds, source)
        VALUES (:space_id, :earlier_id, :later_id, :earlier_version, :later_version, :kind, :chance, :holds,
                'local')
        ON CONFLICT DO NOTHING
        """,
        [link for link in links if link["earlier_id"] in kept and link["later_id"] in kept],
    )
