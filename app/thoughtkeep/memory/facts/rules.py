"""Links a repository's changed rules to their successors. The judges of pairs know only people's notes."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any
from uuid import UUID

from thoughtkeep.core.store.database import Row
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.language.rules import read_rule, replaces

# A successor may share no word with its rule and lie far from it, so all of the latest are read.
LATEST = 1_000
LONGEST_RULE_BYTES = 500
CHANCE = 0.9


async def changed_rules(tenant: Tenant, thought_ids: Sequence[UUID]) -> list[dict[str, Any]]:
    """Rows of `succession` between these thoughts of repositories and others of their space and speaker."""
    if not thought_ids:
        return []
    async with tenant.transaction() as db:
        rows = await db.all(
            f"""
            SELECT t.* FROM (SELECT DISTINCT space_id, speaker_key FROM thought WHERE id = ANY(:ids)) own,
                LATERAL (
                    SELECT id, space_id, speaker_key, version, captured_at, seq, text FROM thought
                    WHERE space_id = own.space_id AND speaker_key IS NOT DISTINCT FROM own.speaker_key
                        AND form = 'thought' AND origin IN ('direct', 'import') AND trashed_at IS NULL
                        AND length(text) <= {LONGEST_RULE_BYTES}
                    ORDER BY id = ANY(:ids) DESC, captured_at DESC LIMIT {LATEST}
                ) t
            ORDER BY t.space_id, t.speaker_key, t.captured_at, t.seq
            """,
            ids=list(thought_ids),
        )
    groups = [list(each) for _, each in groupby(rows, key=lambda row: (row.space_id, row.speaker_key))]
    return await tenant.runtime.in_background(
        lambda: [link for group in groups for link in _links(tenant, group, set(thought_ids))]
    )


def _links(tenant: Tenant, rows: Sequence[Row], wanted: set[UUID]) -> list[dict[str, Any]]:
    rules = [read_rule(tenant.keys.unseal(row.text, "thought.text", row.id)) for row in rows]
    places = [place for place, row in enumerate(rows) if row.id in wanted]
    pairs = {(min(one, other), max(one, other)) for one in places for other in range(len(rows))}
    return [
        {
            "space_id": rows[old].space_id,
            "earlier_id": rows[old].id,
            "later_id": rows[new].id,
            "earlier_version": rows[old].version,
            "later_version": rows[new].version,
            "kind": "outdates",
            "chance": CHANCE,
            "holds": True,
        }
        for old, new in pairs
        if old < new and replaces(rules[new], rules[old])
    ]
