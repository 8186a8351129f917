"""The user's ways of working, such as "small commits", which hold in every repository."""

from uuid import UUID

from thoughtkeep.core.inference.gist import Traits
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.coding.brief import LONGEST_LINE, fit, one_liner
from thoughtkeep.language.traits import TOPICS
from thoughtkeep.memory.index.gists import gists_of, load_traits
from thoughtkeep.memory.index.vectors import has_index
from thoughtkeep.memory.recall.bounds import find_scope
from thoughtkeep.memory.recall.meaning import gist_of_query, search_vectors
from thoughtkeep.memory.recall.schemas import Query
from thoughtkeep.memory.spaces.spaces import DEFAULT_SPACE
from thoughtkeep.memory.thoughts.read import load_thoughts

# Traits are sealed, so only those of the thoughts nearest to this are opened.
QUESTION = "How do I like answers, writing, code and commits to be styled and formatted?"
NEAREST = 60
MOST_WAYS = 6
# Set by hand. A private note in a repository's context is worse than a missing habit.
LEAST_STYLE, LEAST_LASTING, MOST_OF_ANOTHER = 0.3, 0.6, 0.2


async def ways_of_working(tenant: Tenant, max_tokens: int) -> dict[str, UUID]:
    """Lines for a context, newest first, with their thoughts. None for a key that cannot read them."""
    gists, asked = gists_of(tenant), await gist_of_query(tenant, QUESTION)
    if gists is None or asked is None:
        return {}
    async with tenant.transaction() as db:
        scope = await find_scope(db, tenant, Query(query=QUESTION, space=DEFAULT_SPACE, form="thought"))
        if not scope.space_ids:
            return {}
        indexed = await has_index(db, gists)
        near = await search_vectors(db, tenant, gists, asked.vector, scope, NEAREST, indexed=indexed)
        traits = await load_traits(db, tenant, near)
        thoughts = await load_thoughts(db, tenant, [key for key, each in traits.items() if _is_a_way(each)])
    ways = [
        each
        for each in sorted(thoughts.values(), key=lambda each: each.captured_at, reverse=True)
        if each.status == "open"
        and not each.outdated_by
        and each.space_id not in scope.layer_ids
        and len(each.text) <= LONGEST_LINE
    ]
    lines = {f"[User] {one_liner(each.text)}": each.id for each in ways}
    return {line: lines[line] for line in fit(lines, max_tokens)[:MOST_WAYS]}


def _is_a_way(traits: Traits) -> bool:
    return bool(
        traits.topics[TOPICS.index("style")] >= LEAST_STYLE
        and traits.lasting >= LEAST_LASTING
        and traits.flag("of_another") < MOST_OF_ANOTHER
    )
