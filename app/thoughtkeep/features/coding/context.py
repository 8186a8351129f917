"""What an agent reads first: a repository's best memories, in a few hundred tokens."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import islice
from uuid import UUID

from pydantic import Field

from thoughtkeep.core.fields import Input, Output
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.coding.brief import (
    ACCOUNT_SOURCE,
    MAX_LINES,
    Candidate,
    Rank,
    choose_lines,
    count_line,
    count_tokens,
    fit,
    is_rule_file,
)
from thoughtkeep.features.coding.preferences import DEFAULT_CONTEXT_TOKENS, MAX_CONTEXT_TOKENS, context_tokens
from thoughtkeep.features.coding.repository import TYPES, MemoryType, find_repository
from thoughtkeep.features.coding.ways import ways_of_working
from thoughtkeep.memory.facts.profile import GIVES_WAY
from thoughtkeep.memory.recall.weights import LAYER_FACTOR
from thoughtkeep.memory.spaces.layers import load_layers
from thoughtkeep.memory.spaces.spaces import Space
from thoughtkeep.memory.thoughts.labels import label_key, open_labels
from thoughtkeep.memory.thoughts.schemas import Labels

HALF_LIFE_DAYS = 7
FULL_USE = 10
SHARE_OF_WAYS = 0.25
# Enough of each type to fill the context alone, after repeats are dropped.
CANDIDATES_A_TYPE = MAX_LINES + 20
# A rule holds whatever a prompt is about, and seldom shares its words, so a conversation's opening has room
# for more of them. Claude Code and Codex show only the start of a hook's text that is over 2,500 tokens.
OPENING_FACTOR = 4
MOST_OPENING_TOKENS = 2_200
LATELY = 200

# Past this age, recency is under a millionth and is not worked out.
LONG_AGO_DAYS = 20 * HALF_LIFE_DAYS

_TYPE_PLACES = " ".join(f"WHEN :{name} THEN {place}" for place, name in enumerate(TYPES))
_BEST = f"""
    WITH scored AS MATERIALIZED (
        SELECT t.id, t.seq, t.captured_at, t.origin = 'intake' AS from_file,
            CASE t.category_key {_TYPE_PLACES} ELSE 0 END AS type,
            (0.30::float8 * t.importance + 0.15::float8 * t.confidence
             + CASE WHEN t.captured_at < (SELECT now() - interval '{LONG_AGO_DAYS} days') THEN 0
               ELSE 0.25::float8 * power(0.5::float8, greatest(0,
                   date_part('epoch', now() - t.captured_at) / {HALF_LIFE_DAYS * 86_400})) END
             + 0.30::float8 * least(coalesce(u.access_count, 0), {FULL_USE}) / {FULL_USE}
            ) * CASE t.space_id WHEN :own THEN 1 ELSE {LAYER_FACTOR}::float8 END AS score
        FROM {{thoughts}}
        WHERE t.space_id = ANY(:spaces) AND t.status = 'open' AND (t.category_key = :without) IS NOT TRUE
    )
    SELECT counted.type, counted.from_file, counted.total, t.id, t.space_id, t.text, t.labels
    FROM (SELECT type, from_file, count(*) AS total FROM scored GROUP BY type, from_file) counted,
        LATERAL (
            SELECT id, seq, captured_at, score FROM scored
            WHERE type = counted.type AND from_file = counted.from_file
            ORDER BY score DESC, captured_at DESC, seq LIMIT {CANDIDATES_A_TYPE}
        ) best,
        LATERAL (SELECT id, space_id, text, labels FROM thought WHERE id = best.id OFFSET 0) t
    ORDER BY best.score DESC, best.captured_at DESC, best.seq
"""
_CURRENT = """(
    SELECT * FROM live_thought
    WHERE id NOT IN (SELECT earlier_id FROM live_succession WHERE holds AND kind = 'outdates')
) t LEFT JOIN thought_use u ON u.thought_id = t.id"""
# What is on somebody's mind is among their newest thoughts, and nothing since has cast doubt on it.
# `IS TRUE` keeps the planner to the index by date. A file has gist 0 only if it has a caption or is spoken:
# the others are passed over here, so that a folder of photos crowds out nothing.
_LATELY = f"""(
    SELECT * FROM (
        SELECT * FROM live_thought t WHERE (space_id = :own) IS TRUE AND captured_at <= :moment
            AND (form <> 'file' OR EXISTS (SELECT FROM gist WHERE thought_id = t.id AND number = 0 OFFSET 0))
        ORDER BY captured_at DESC LIMIT {LATELY}
    ) t WHERE NOT EXISTS (
        SELECT FROM live_succession
        WHERE earlier_id = t.id AND since <= :moment AND (holds OR chance >= {GIVES_WAY}) OFFSET 0)
) t LEFT JOIN LATERAL (SELECT access_count FROM thought_use WHERE thought_id = t.id OFFSET 0) u ON true"""


class Budget(Input):
    max_tokens: int | None = Field(None, ge=1, le=MAX_CONTEXT_TOKENS)
    """The most that the context may take: 600, unless the repository's settings say otherwise."""


class Context(Output):
    text: str
    tokens: int
    """A high estimate of the text's tokens."""
    counts: dict[MemoryType, int]
    ids: list[UUID]
    """The memory of each line after the first."""


async def get_context(tenant: Tenant, repo: str, budget: Budget, *, opening: bool = False) -> Context:
    """A line of counts, then up to 20 memories from the repository and its layers; more in an opening."""
    counts: dict[MemoryType, int] = dict.fromkeys(TYPES, 0)
    candidates: Iterable[Candidate] = []
    max_tokens = budget.max_tokens or DEFAULT_CONTEXT_TOKENS
    async with tenant.transaction() as db:
        if space := await find_repository(db, tenant, repo):
            max_tokens = budget.max_tokens or await context_tokens(db, space.id)
            layers = [layer.space for layer in await load_layers(db, tenant, space.id)]
            counts, candidates = await _best_memories(db, tenant, space, layers)
    whole = min(OPENING_FACTOR * max_tokens, MOST_OPENING_TOKENS) if opening else max_tokens
    max_tokens = min(max_tokens, whole)
    head = fit([count_line(counts)], max_tokens)
    left = max_tokens - count_tokens(f"{head[0]}\n") if head else 0
    ways = await ways_of_working(tenant, int(left * SHARE_OF_WAYS))
    lines = choose_lines(
        list(candidates), left - sum(count_tokens(f"{line}\n") for line in ways), whole - max_tokens
    )
    text = "\n".join([*head, *lines, *ways])
    ids = [*(each.id for each in lines.values()), *ways.values()]
    return Context(text=text, tokens=count_tokens(text), counts=counts, ids=ids)


async def personal_highlights(db: Db, tenant: Tenant, space: Space, moment: datetime) -> list[Candidate]:
    """A personal space's best thoughts at that time by the same score, without its tasks."""
    _, candidates = await _best_memories(db, tenant, space, [], without="task", lately=moment)
    return list(islice(candidates, MAX_LINES))


async def _best_memories(
    db: Db,
    tenant: Tenant,
    space: Space,
    layers: Sequence[Space],
    without: str | None = None,
    lately: datetime | None = None,
) -> tuple[dict[MemoryType, int], Iterator[Candidate]]:
    """How many memories each type has, and the best few of each, best first and opened only when taken."""
    names = {layer.id: layer.name for layer in layers}
    rows = await db.all(
        _BEST.format(thoughts=_LATELY if lately else _CURRENT),
        moment=lately,
        own=space.id,
        without=label_key(tenant, "category", without),
        spaces=[space.id, *names],
        **{name: label_key(tenant, "category", name) for name in TYPES},
    )
    counts = dict.fromkeys(TYPES, 0)
    for place, _, total in {(row.type, row.from_file, row.total) for row in rows}:
        counts[TYPES[place]] += total
    opened = (
        (row, tenant.keys.unseal(row.text, "thought.text", row.id), open_labels(tenant, row.id, row.labels))
        for row in rows
    )
    return counts, (
        Candidate(
            row.id,
            TYPES[row.type],
            text,
            names.get(row.space_id),
            Rank.FILE if row.from_file else _rank(labels, own=row.space_id == space.id),
        )
        for row, text, labels in opened
        if labels.leaves_own_words(text) and not (row.from_file and is_rule_file(labels.source))
    )


def _rank(labels: Labels, *, own: bool) -> Rank:
    if labels.source == ACCOUNT_SOURCE:
        return Rank.ACCOUNT
    # A pack can claim any provenance.
    return Rank.TOLD if own and labels.provenance == "user_stated" else Rank.LEARNED
