"""Who the user is at some moment, in their own words. Reading it takes a bounded number of rows."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Literal, NamedTuple
from uuid import UUID

from thoughtkeep.core.errors import NotFound
from thoughtkeep.core.fields import Input, Moment, Output
from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.facts.noting import (
    LINE_LENGTH,
    SURE,
    Fact,
    open_fact,
    topic_key,
)
from thoughtkeep.memory.facts.topics import PROFILE_TOPICS, Section, section_of, worth_of
from thoughtkeep.memory.facts.verdicts import IN_DOUBT
from thoughtkeep.memory.thoughts.read import FIRST_SUCCESSOR

State = Literal["shown", "pinned", "removed"]

# The statements read for each topic, sure and new ones first: of the user, and as many of other people.
FOR_A_CONTEXT = 6
FOR_A_PROFILE = 25
FOR_A_HISTORY = 200
MOST_CHOICES = 200
# So many times more are looked through, for those that are neither hidden nor outdated.
_LOOKED_THROUGH = 8
# Among the statements on one topic, being a year or more older counts as this much doubt.
_A_YEAR_OLD = 0.5
# In a context, a line gives way to a successor from this chance, and from any to one on its topic
# that is half as sure.
GIVES_WAY = 0.2
_RIVAL = 0.5


class When(Input):
    as_of: Moment | None = None
    """Now, by default."""


class ProfileLine(Output):
    thought_id: UUID
    topic: str
    text: str
    """The thought, or the part of it that states the fact."""
    since: datetime
    section: Section
    state: State
    guess: bool
    """It may state nothing lasting, or be on another topic."""
    outdated_by: UUID | None
    doubted_by: UUID | None
    """A later thought that may outdate it."""


class Profile(Output):
    items: list[ProfileLine]


class Statement(NamedTuple):
    line: ProfileLine
    sureness: float
    """That it states something lasting on this topic."""
    successor: UUID | None
    chance: float
    """That the likeliest successor outdates it."""


_SUCCESSOR = f"""
    LEFT JOIN LATERAL (
        SELECT later_id, chance, holds FROM live_succession
        WHERE earlier_id = t.id AND kind = 'outdates' AND since <= :moment ORDER BY {FIRST_SUCCESSOR} LIMIT 1
    ) successor ON true
"""
_STANDING = "t.status <> 'archived' AND t.captured_at <= :moment"
# Each `OFFSET 0` keeps a look-up by id from being planned as a scan by date.
_STATEMENTS = f"""
    SELECT found.* FROM unnest(:keys::bigint[], :most::int[]) topic (key, most), LATERAL (
        SELECT t.id, t.captured_at, f.content, NULL::bytea AS text, 'shown' AS state, NULL::bytea AS topic,
            successor.*
        FROM (
            SELECT * FROM fact WHERE topic_key = topic.key AND said_at <= :moment
            ORDER BY sure DESC, said_at DESC LIMIT {_LOOKED_THROUGH} * topic.most
        ) f
            CROSS JOIN LATERAL (
                SELECT id, version, status, captured_at FROM live_thought WHERE id = f.thought_id OFFSET 0
            ) t
            {_SUCCESSOR}
        WHERE t.version = f.version AND {_STANDING} AND (:outdated OR successor.holds IS NOT TRUE)
            AND NOT EXISTS (SELECT FROM profile_choice WHERE thought_id = f.thought_id OFFSET 0)
        ORDER BY f.sure DESC, f.said_at DESC LIMIT topic.most
    ) found
    UNION ALL
    SELECT t.id, t.captured_at, f.content, CASE WHEN f.content IS NULL THEN t.text END,
        c.state, c.topic, successor.*
    FROM unnest(:states::text[]) wanted (state)
        CROSS JOIN LATERAL (
            SELECT * FROM profile_choice WHERE state = wanted.state
            ORDER BY chosen_at DESC LIMIT {MOST_CHOICES}
        ) c
        CROSS JOIN LATERAL (SELECT * FROM live_thought t WHERE id = c.thought_id OFFSET 0) t
        LEFT JOIN LATERAL (
            SELECT content FROM fact WHERE thought_id = t.id AND version = t.version AND topic_key IS NOT NULL
            OFFSET 0
        ) f ON true
        {_SUCCESSOR}
    WHERE {_STANDING} AND (:outdated OR successor.holds IS NOT TRUE)
"""


async def get_profile(tenant: Tenant, when: When, states: Sequence[State] = ("shown", "pinned")) -> Profile:
    """What is true of the user at that time, by topic and newest first."""
    async with tenant.reading() as db:
        found = await _load(db, tenant, _moment(tenant, when), PROFILE_TOPICS, FOR_A_PROFILE, states)
    order = list(PROFILE_TOPICS)
    return Profile(items=sorted((each.line for each in found), key=lambda line: order.index(line.topic)))


async def get_topic_history(tenant: Tenant, topic: str, when: When) -> Profile:
    """What was said on one topic, outdated or not, newest first."""
    if topic not in PROFILE_TOPICS:
        raise NotFound("The profile has no such topic.", code="topic_not_found")
    async with tenant.reading() as db:
        found = await _load(db, tenant, _moment(tenant, when), [topic], FOR_A_HISTORY, outdated=True)
    return Profile(items=[each.line for each in found if each.line.topic == topic])


async def load_essentials(db: Db, tenant: Tenant, moment: datetime) -> list[ProfileLine]:
    """The lines for a context, those that an assistant needs most first."""
    return essentials(await _load(db, tenant, moment, PROFILE_TOPICS))


async def on_profile(db: Db, thought_ids: Sequence[UUID]) -> set[UUID]:
    """Those that have a line, also one that was removed."""
    return set(
        await db.column(
            """
            SELECT thought_id FROM fact WHERE thought_id = ANY(:ids) AND topic_key IS NOT NULL
            UNION SELECT thought_id FROM profile_choice WHERE thought_id = ANY(:ids)
            """,
            ids=list(thought_ids),
        )
    )


def essentials(statements: Sequence[Statement]) -> list[ProfileLine]:
    """Pinned lines, then the best of each topic, and so on.

    A former value misleads an assistant more than a missing line, so a line gives way on less than a mark.
    """
    by_id = {each.line.thought_id: each for each in statements}
    groups = defaultdict[tuple[str, bool], list[Statement]](list)
    for each in statements:
        if each.line.state == "pinned" or not (
            each.successor in by_id and _gives_way(each, by_id[each.successor])
        ):
            groups[each.line.topic, each.line.section == "people"].append(each)
    ranked = []
    for (topic, _), group in groups.items():
        newest = max(each.line.since for each in group)
        odds = {
            line.thought_id: sureness * (1 - chance) * _A_YEAR_OLD ** min((newest - line.since).days / 365, 1)
            for line, sureness, _, chance in group
        }
        for place, (line, *_) in enumerate(sorted(group, key=lambda each: -odds[each.line.thought_id])):
            worth = (
                worth_of(topic, line.section)
                * odds[line.thought_id]
                * PROFILE_TOPICS[topic].next_line ** place
            )
            ranked.append((line.state == "pinned", worth, line))
    return [line for *_, line in sorted(ranked, key=lambda each: each[:2], reverse=True)]


def _gives_way(old: Statement, new: Statement) -> bool:
    return old.chance >= GIVES_WAY or (
        new.line.topic == old.line.topic and new.sureness >= _RIVAL * old.sureness
    )


def _moment(tenant: Tenant, when: When) -> datetime:
    return tenant.localize(when.as_of or datetime.now(UTC))


def _for_a_context(topic: str, of_another: bool) -> int:
    """Further statements on a lesser topic would never be reached."""
    return round(FOR_A_CONTEXT * worth_of(topic, "people" if of_another else "self"))


async def _load(
    db: Db,
    tenant: Tenant,
    moment: datetime,
    topics: Iterable[str],
    each: int | None = None,
    states: Sequence[State] = ("shown", "pinned"),
    *,
    outdated: bool = False,
) -> list[Statement]:
    """Newest first."""
    wanted = [(topic, of_another) for topic in topics for of_another in (False, True)]
    rows = await db.all(
        _STATEMENTS,
        keys=[topic_key(tenant, topic, of_another=of_another) for topic, of_another in wanted],
        moment=moment,
        most=[each or _for_a_context(*pair) for pair in wanted],
        states=list(states),
        outdated=outdated,
    )
    rows = sorted(rows, key=lambda row: (row.captured_at, row.id), reverse=True)
    heavy = len(rows) > 200 or sum(len(row.text or b"") for row in rows) > 50_000
    return await tenant.runtime.in_background_if(heavy, lambda: [_statement(tenant, row) for row in rows])


def _statement(tenant: Tenant, row: Row) -> Statement:
    if row.content:
        fact = open_fact(tenant, row.id, row.content)
    else:
        fact = Fact(
            text=tenant.keys.unseal(row.text, "thought.text", row.id)[: 4 * LINE_LENGTH], topic="other"
        )
    if row.topic:
        fact.topic, fact.sureness = tenant.keys.unseal(row.topic, "profile_choice.topic", row.id), 1
    chance = row.chance or 0
    line = ProfileLine(
        thought_id=row.id,
        topic=fact.topic,
        text=fact.text,
        since=tenant.localize(row.captured_at),
        section=section_of(fact.topic, of_another=fact.of_another, is_preference=fact.is_preference),
        state=row.state,
        guess=fact.sureness < SURE and row.state != "pinned",
        outdated_by=row.later_id if row.holds else None,
        doubted_by=row.later_id if not row.holds and chance >= IN_DOUBT else None,
    )
    return Statement(line, fact.sureness, row.later_id, chance)
