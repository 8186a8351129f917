"""What an edit does to the successions that the user or an LLM gave. The local ones are judged again."""

from collections.abc import Sequence
from uuid import UUID

from thoughtkeep.core.inference.gist import GistModel
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.language.traits import KINDS
from thoughtkeep.memory.enrich.interpret import REWORDED, deviations
from thoughtkeep.memory.facts.successions import lock_successions
from thoughtkeep.memory.thoughts.read import load_thoughts
from thoughtkeep.memory.thoughts.versions import load_version

# Two wordings say the same if their gists are this near, and their odds of each kind hardly move.
LEAST_COSINE = 0.6
MOST_SHIFT = 0.25

_GIVEN = """
    SELECT s.*, earlier.version AS earlier_now, later.version AS later_now,
        (earlier.captured_at, earlier.seq) < (later.captured_at, later.seq) AS in_order
    FROM (
        SELECT * FROM succession WHERE earlier_id = ANY(:ids)
        UNION SELECT * FROM succession WHERE later_id = ANY(:ids)
    ) s,
        LATERAL (SELECT * FROM thought WHERE id = s.earlier_id OFFSET 0) earlier,
        LATERAL (SELECT * FROM thought WHERE id = s.later_id OFFSET 0) later
    WHERE source <> 'local' AND (
        (earlier_version, later_version) <> (earlier.version, later.version)
        OR (earlier.captured_at, earlier.seq) > (later.captured_at, later.seq))
"""
_AS_READ = """
    earlier_id = :earlier_id AND later_id = :later_id
    AND earlier_version = :earlier_version AND later_version = :later_version
"""


async def follow_edits(tenant: Tenant, model: GistModel | None, thought_ids: Sequence[UUID]) -> None:
    """Carry each over to the new texts if they mean the same and are still in order, or else drop it."""
    kept, dropped = list[dict[str, object]](), list[dict[str, object]]()
    async with tenant.transaction() as db:
        rows = await db.all(_GIVEN, ids=list(thought_ids))
        if not rows:
            return
        ends = {(row[f"{end}_id"], row[f"{end}_version"]) for row in rows for end in ("earlier", "later")}
        thoughts = await load_thoughts(db, tenant, [each for each, _ in ends])
        texts = {
            (each, number): (judged.text, thoughts[each].text)
            for each, number in ends
            if each in thoughts and (judged := await load_version(db, tenant, thoughts[each], number))
        }
    same = await tenant.runtime.in_background(
        lambda: {end for end, pair in texts.items() if _means_the_same(*pair, tenant.language, model)}
    )
    for row in rows:
        stands = row.in_order and same >= {
            (row.earlier_id, row.earlier_version),
            (row.later_id, row.later_version),
        }
        (kept if stands else dropped).append(row._asdict())
    async with tenant.transaction() as db:
        await lock_successions(db)
        await db.run_many(
            "UPDATE succession SET earlier_version = :earlier_now, later_version = :later_now"
            f" WHERE {_AS_READ}",
            kept,
        )
        await db.run_many(f"DELETE FROM succession WHERE {_AS_READ}", dropped)


def _means_the_same(before: str, after: str, language: str, model: GistModel | None) -> bool:
    differences = deviations(before, after, [], language)
    if model and differences == [REWORDED]:
        old, new = model.of_passages([before, after])
        shifts = [old.traits.kind(kind) - new.traits.kind(kind) for kind in KINDS]
        shifts.append(old.traits.flag("of_another") - new.traits.flag("of_another"))
        return bool(
            old.vector @ new.vector >= LEAST_COSINE and max(map(abs, map(float, shifts))) <= MOST_SHIFT
        )
    return not differences
