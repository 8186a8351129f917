"""Notes which of the user's thoughts state something lasting, so that a profile has only to be read."""

from collections.abc import Sequence
from typing import Any, Literal
from uuid import UUID

from pydantic import BaseModel

from thoughtkeep.core.inference.gist import GistModel, Traits
from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.language.dates import is_diary_entry
from thoughtkeep.language.sentences import split_clauses
from thoughtkeep.language.traits import TOPICS
from thoughtkeep.memory.facts.corrections import reports_change, states_nothing
from thoughtkeep.memory.facts.topics import ONLY_ASKED_FOR, PROFILE_TOPICS, is_vital
from thoughtkeep.memory.index.gists import open_traits
from thoughtkeep.memory.index.vectors import VectorSet
from thoughtkeep.memory.thoughts.labels import label_key

# What an assistant must not miss, such as an allergy, is noted on weaker evidence.
LEAST_LASTING = 0.45
LEAST_IF_VITAL = 0.15
MOST_HAPPENING = 0.6
MOST_TASK = 0.5
# A less sure fact is shown as a guess.
SURE = 0.4
# A longer thought is clipped to the sentences that state its fact.
LINE_LENGTH = 160
MOST_SENTENCES = 24

OWN_WORD = """
    t.origin IN ('direct', 'import') AND t.author = 'user'
    AND (t.form = 'thought' OR t.form = 'file' AND EXISTS (
        SELECT FROM gist WHERE thought_id = t.id AND number = 0 AND whole OFFSET 0))
    AND coalesce(t.speaker_key = :own_speaker, true)
    AND EXISTS (SELECT FROM space WHERE id = t.space_id AND kind = 'personal' OFFSET 0)
"""
"""That the user said `thought t` of their own life. `own_speaker` gives its parameter.

Of a file, only a caption or a spoken note has a whole gist.
"""


class Fact(BaseModel):
    """Stored data depends on these names."""

    text: str
    topic: str
    of_another: bool = False
    is_preference: bool = False
    sureness: float = 1


def own_speaker(tenant: Tenant) -> int | None:
    """An imported chat calls the user so."""
    return label_key(tenant, "speaker", "user")


def topic_key(tenant: Tenant, topic: str, *, of_another: bool) -> int:
    return tenant.keys.blind("another's topic" if of_another else "topic", topic)


def open_fact(tenant: Tenant, thought_id: UUID, sealed: bytes) -> Fact:
    return Fact.model_validate_json(tenant.keys.unseal_bytes(sealed, "fact.content", thought_id))


async def note_facts(tenant: Tenant, model: GistModel, gists: VectorSet, thought_ids: Sequence[UUID]) -> None:
    """Read these thoughts, and those that outdate them. What an LLM made of the same text stays."""
    async with tenant.transaction() as db:
        successors = await db.column(
            "SELECT later_id FROM succession WHERE earlier_id = ANY(:ids) AND kind = 'outdates' AND holds",
            ids=list(thought_ids),
        )
        ids = list({*thought_ids, *successors})
        # A thought of several passages is never found outdated, so its line would never give way.
        rows = await db.all(
            f"""
            SELECT t.id, t.space_id, t.version, t.captured_at, t.text, own.traits, former.*
            FROM unnest(:ids::uuid[]) wanted (id)
                CROSS JOIN LATERAL (SELECT * FROM thought t WHERE id = wanted.id AND {OWN_WORD} OFFSET 0) t
                CROSS JOIN LATERAL (
                    SELECT traits FROM gist
                    WHERE thought_id = t.id AND version = t.version AND whole AND model = :model OFFSET 0
                ) own
                LEFT JOIN LATERAL (
                    SELECT earlier_id AS former_id, traits AS former_traits
                    FROM live_succession JOIN gist ON thought_id = earlier_id AND whole AND model = :model
                    WHERE later_id = t.id AND kind = 'outdates' AND holds ORDER BY chance DESC LIMIT 1
                ) former ON true
            """,
            ids=ids,
            model=gists.model,
            own_speaker=own_speaker(tenant),
        )
    facts = await tenant.runtime.in_background(lambda: [(row, _read(tenant, model, row)) for row in rows])
    async with tenant.transaction() as db:
        present = await db.all(
            "SELECT id, version FROM thought WHERE id = ANY(:ids) ORDER BY id FOR KEY SHARE", ids=ids
        )
        await db.run("SELECT pg_advisory_xact_lock(hashtextextended('facts' || current_tenant(), 0))")
        versions = {row.id: row.version for row in present}
        edited = {
            row.id for row, _ in facts if versions.get(row.id) != row.version
        }  # It has a job of its own.
        await db.run(
            f"""
            DELETE FROM fact f WHERE thought_id = ANY(:ids) AND (source = 'local' OR NOT EXISTS (
                SELECT FROM thought t
                WHERE id = f.thought_id AND version = f.version AND captured_at = f.said_at AND {OWN_WORD}))
            """,
            ids=list(versions.keys() - edited),
            own_speaker=own_speaker(tenant),
        )
        await store_facts(
            db, tenant, [each for each in facts if each[1] and each[0].id not in edited], "local"
        )


async def store_facts(
    db: Db, tenant: Tenant, facts: Sequence[tuple[Row, Fact | None]], source: Literal["local", "llm"]
) -> None:
    """For rows of `thought`. Only an LLM's word replaces what is there."""
    rows: list[dict[str, Any]] = [
        {
            "space_id": thought.space_id,
            "id": thought.id,
            "version": thought.version,
            "said_at": thought.captured_at,
            "key": fact and topic_key(tenant, fact.topic, of_another=fact.of_another),
            "sure": bool(fact and fact.sureness >= SURE),
            "content": tenant.keys.seal_json(fact, "fact.content", thought.id),
            "source": source,
        }
        for thought, fact in facts
    ]
    await db.run_many(
        """
        INSERT INTO fact (space_id, thought_id, version, said_at, topic_key, sure, content, source)
        VALUES (:space_id, :id, :version, :said_at, :key, :sure, :content, :source)
        ON CONFLICT (user_id, thought_id) DO UPDATE
        SET version = :version, said_at = :said_at, topic_key = :key, sure = :sure, content = :content,
            source = :source
        WHERE excluded.source = 'llm'
        """,
        rows,
    )


def fact_in(text: str, traits: Traits, former: Traits | None) -> Fact | None:
    """ "Sold the Volvo" reads like a happening, but is the news on what it outdates."""
    if former and traits.kind("fact", "preference") < former.kind("fact", "preference"):
        traits = Traits((traits.values + former.values) / 2)
    lasting, topic = float(traits.kind("fact", "preference")), TOPICS[int(traits.topics.argmax())]
    if topic not in PROFILE_TOPICS or traits.kind("happening") > MOST_HAPPENING:
        return None
    is_errand = traits.kind("task") > MOST_TASK
    if lasting < (LEAST_IF_VITAL if is_vital(topic) and not is_errand else LEAST_LASTING):
        return None
    if states_nothing(text, traits):
        return None
    return Fact(
        text=text,
        topic=topic,
        of_another=bool(traits.flag("of_another") > 0.5),
        is_preference=bool(traits.kind("preference") > traits.kind("fact")),
        sureness=round(lasting * float(traits.topics.max()) ** 0.5, 3),
    )


def is_only_asked_for(traits: Traits) -> bool:
    """Whether it gives a code, a number or a hiding place, which no assistant is told unasked."""
    return bool(TOPICS[int(traits.topics.argmax())] in ONLY_ASKED_FOR and traits.kind("fact") > LEAST_LASTING)


def _read(tenant: Tenant, model: GistModel, row: Row) -> Fact | None:
    text = tenant.keys.unseal(row.text, "thought.text", row.id)
    former = open_traits(tenant, row.former_id, row.former_traits) if row.former_id else None
    traits = open_traits(tenant, row.id, row.traits)
    fact = fact_in(text, traits, former)
    # The model takes "yoga tomorrow 7pm" for a routine, but the date says that it is once.
    is_news = former or reports_change(traits)
    if fact and not is_news and is_diary_entry(text, row.captured_at, tenant.timezone, tenant.language):
        return None
    if fact and len(text) > LINE_LENGTH:
        fact.text = _stating(model, text, fact.topic)
    return fact


def _stating(model: GistModel, text: str, topic: str) -> str:
    """The run of sentences or clauses that fits a line and says most on the topic."""
    sentences = split_clauses(text, LINE_LENGTH)[:MOST_SENTENCES]
    if len(sentences) < 2:
        return text
    traits = Traits.stack([gist.traits for gist in model.of_passages([each.text for each in sentences])])
    says = traits.lasting * traits.topics[:, TOPICS.index(topic)]
    runs = [
        (first, last)
        for first in range(len(sentences))
        for last in range(first, len(sentences))
        if first == last or sentences[last].stop - sentences[first].start <= LINE_LENGTH
    ]
    # A sentence has to earn its place.
    first, last = max(runs, key=lambda run: float((says[run[0] : run[1] + 1] - 0.1 * says.max()).sum()))
    return text[sentences[first].start : sentences[last].stop]
