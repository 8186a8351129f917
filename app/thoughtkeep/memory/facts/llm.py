"""Keeps what an LLM concluded of a thought. If trusted, it overrules the local models; never the user."""

from thoughtkeep.core.llm.trust import Matter, is_trusted
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.language.traits import TOPICS
from thoughtkeep.memory.enrich.improve import Conclusions
from thoughtkeep.memory.enrich.subjects import Subject
from thoughtkeep.memory.facts.noting import OWN_WORD, Fact, open_fact, own_speaker, store_facts
from thoughtkeep.memory.facts.successions import lock_successions
from thoughtkeep.memory.facts.topics import PROFILE_TOPICS
from thoughtkeep.memory.facts.verdicts import IN_DOUBT
from thoughtkeep.memory.index.gists import gists_of

LLM_CHANCE = 0.9
# A longer thought is a document.
LONGEST_STATEMENT = 600


async def keep_conclusions(db: Db, tenant: Tenant, subject: Subject, said: Conclusions) -> None:
    """The thought is locked, and is as the LLM read it."""
    if len(subject.source.text) > LONGEST_STATEMENT:
        return
    if said.successions and said.shown:
        await _keep_successions(db, tenant, subject, said)
    if said.lasting == "no" or (said.lasting in ("fact", "preference") and said.topic in TOPICS):
        await _keep_fact(db, tenant, subject, said)


async def _is_heeded(
    db: Db, tenant: Tenant, said: Conclusions, matter: Matter, votes: list[tuple[bool, bool]]
) -> bool:
    """With the gist model off, there is no local word to agree with or to overrule."""
    return gists_of(tenant) is None or await is_trusted(db, tenant, said.provider, matter, votes)


async def _keep_successions(db: Db, tenant: Tenant, subject: Subject, said: Conclusions) -> None:
    """A mark that it denies goes to the review list, since the two judges disagree."""
    await lock_successions(db)
    others = await db.all(
        """
        SELECT other.id, other.version FROM thought other, thought own
        WHERE own.id = :id AND other.id = ANY(:ids)
            AND (other.captured_at, other.seq) < (own.captured_at, own.seq)
            AND other.space_id = own.space_id AND other.speaker_key IS NOT DISTINCT FROM own.speaker_key
            AND other.form <> 'note' AND other.origin IN ('direct', 'import')
            AND own.form <> 'note' AND own.origin IN ('direct', 'import')
        ORDER BY other.id FOR KEY SHARE OF other
        """,
        id=subject.id,
        ids=list(said.shown),
    )
    earlier = {row.id for row in others if row.version == said.shown[row.id]}
    marked = await db.column(
        "SELECT earlier_id FROM succession WHERE later_id = :id AND holds AND source = 'local'", id=subject.id
    )
    votes = [(each in marked, any(each in named for named in said.successions.values())) for each in earlier]
    if not await _is_heeded(db, tenant, said, Matter.SUCCESSIONS, votes):
        return
    for kind, named in said.successions.items():
        await db.run(
            """
            UPDATE succession SET source = 'llm', holds = false,
                chance = CASE WHEN holds THEN :doubt::real ELSE 0 END
            WHERE later_id = :id AND earlier_id = ANY(:denied) AND kind = :kind AND source = 'local'
            """,
            id=subject.id,
            denied=list(earlier - named),
            kind=kind,
            doubt=IN_DOUBT,
        )
    await db.run_many(
        """
        INSERT INTO succession
            (space_id, earlier_id, later_id, earlier_version, later_version, kind, chance, holds, source)
        VALUES (:space_id, :earlier_id, :later_id, :earlier_version, :later_version, :kind, :chance,
                true, 'llm')
        ON CONFLICT (user_id, earlier_id, later_id) DO UPDATE
        SET earlier_version = :earlier_version, later_version = :later_version, kind = :kind,
            chance = :chance, holds = true, source = 'llm'
        WHERE succession.source <> 'user'
        """,
        [
            {
                "space_id": subject.space_id,
                "earlier_id": each,
                "later_id": subject.id,
                "earlier_version": said.shown[each],
                "later_version": subject.version,
                "kind": kind,
                "chance": LLM_CHANCE,
            }
            for kind, named in said.successions.items()
            for each in named & earlier
        ],
    )


async def _keep_fact(db: Db, tenant: Tenant, subject: Subject, said: Conclusions) -> None:
    row = await db.first(
        f"""
        SELECT id, space_id, version, captured_at, (
            SELECT content FROM fact
            WHERE thought_id = t.id AND version = t.version AND topic_key IS NOT NULL)
        FROM thought t WHERE id = :id AND {OWN_WORD}
        """,
        id=subject.id,
        own_speaker=own_speaker(tenant),
    )
    if row is None:
        return
    fact = None
    if said.lasting != "no" and said.topic in PROFILE_TOPICS:
        text = open_fact(tenant, row.id, row.content).text if row.content else subject.source.text
        fact = Fact(
            text=text,
            topic=said.topic,
            of_another=said.of_another,
            is_preference=said.lasting == "preference",
        )
    if await _is_heeded(db, tenant, said, Matter.FACTS, [(bool(row.content), fact is not None)]):
        await store_facts(db, tenant, [(row, fact)], "llm")
