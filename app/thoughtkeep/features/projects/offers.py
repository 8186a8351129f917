"""The thoughts and notes that name a project and are not among its tasks, such as those from before it."""

import re
from collections.abc import Callable
from uuid import UUID

from thoughtkeep.core.fields import fold
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.projects.read import load_project
from thoughtkeep.language.words import analyse
from thoughtkeep.memory.index.terms import blind_term
from thoughtkeep.memory.thoughts.read import load_thoughts
from thoughtkeep.memory.thoughts.schemas import Thought

MOST_OFFERS = 20
MOST_READ = 60

_HOLDING = """
SELECT t.id FROM (
    SELECT thought_id FROM posting WHERE term = ANY(:terms)
    GROUP BY thought_id HAVING count(*) = cardinality(:terms::bigint[])
) holding, LATERAL (SELECT * FROM live_thought WHERE id = holding.thought_id OFFSET 0) t
WHERE t.space_id = :space_id AND t.status = 'open' AND t.id <> ALL(:own)
  AND NOT EXISTS (SELECT FROM project_task WHERE thought_id = t.id)
ORDER BY t.captured_at DESC LIMIT :limit
"""


def naming(label: str) -> Callable[[str], bool]:
    """Whether a text holds this name, in any letter case."""
    name = re.compile(rf"(?<!\w){re.escape(fold(label))}(?!\w)")
    return lambda text: bool(name.search(fold(text)))


async def list_offers(tenant: Tenant, project_id: UUID) -> list[Thought]:
    """The latest ones, without those that were put in another project or back in the inbox."""
    async with tenant.transaction() as db:
        project = await load_project(db, tenant, project_id)
        ids = await db.column(
            _HOLDING,
            terms=[blind_term(tenant, term) for term in set(analyse(project.label, tenant.language))],
            space_id=project.space_id,
            own=[task.id for task in project.tasks],
            limit=MOST_READ,
        )
        thoughts = await load_thoughts(db, tenant, ids)
    names = naming(project.label)
    found = [thoughts[each] for each in ids if each in thoughts]
    return await tenant.runtime.in_background(
        lambda: [each for each in found if names(f"{each.title or ''} {each.text}")][:MOST_OFFERS]
    )
