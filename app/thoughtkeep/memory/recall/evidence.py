"""Runs the channels, and gathers all that ranking reads."""

import asyncio
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from uuid import UUID

from thoughtkeep.core.inference.encoder import Floats
from thoughtkeep.core.inference.gist import Gist
from thoughtkeep.core.inference.models import ENGLISH
from thoughtkeep.core.jobs.kinds import Job
from thoughtkeep.core.llm.connection import LlmError
from thoughtkeep.core.llm.embedding import embedder_for
from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.language.traits import ASKS
from thoughtkeep.language.words import content_words
from thoughtkeep.memory.index.gists import gists_of
from thoughtkeep.memory.index.vectors import VectorSet, model_key, passages_of
from thoughtkeep.memory.recall.bounds import Scope, find_scope
from thoughtkeep.memory.recall.keywords import Keywords, search_keywords
from thoughtkeep.memory.recall.matching import gist_vectors
from thoughtkeep.memory.recall.meaning import Meaning, embed_query, gist_of_query, search_vectors
from thoughtkeep.memory.recall.pool import Candidate, load_pool
from thoughtkeep.memory.recall.schemas import Query
from thoughtkeep.memory.recall.times import Times, read_times, search_times
from thoughtkeep.memory.thoughts.labels import label_key

# How many candidates each channel names, unless the limit asks for more.
BY_VECTOR = 20
BY_GIST = 10
BY_KEYWORD = 10
BY_TIME = 15
# `full` mode has time for so many more, which finds answers that are far from the question's words.
MORE_BY_VECTOR, MORE_BY_GIST, MORE_BY_KEYWORD = 100, 40, 30
MOST_SPEAKER_WORDS = 60
MOST_COUNTED_BACKLOG = 1_000

_NAME_WORD = re.compile(r"\w+(?:[-.]\w+)*")


@dataclass(frozen=True, slots=True)
class Evidence:
    text: str
    now: datetime
    as_of: datetime
    pool: list[Candidate]
    keywords: Keywords
    meaning: Meaning | None
    gist: Gist | None
    gists: Floats
    """The vector of each candidate's gist."""
    language: str
    times: Times
    speaker_keys: set[int | None]
    layer_ids: frozenset[UUID]
    nudges: dict[str, float]
    degraded: list[str]

    @property
    def moment(self) -> datetime:
        """The time that is asked about. What was written after it had not outdated anything yet."""
        return min(self.as_of, max((end for _, end in self.times.periods), default=self.as_of))

    def asks(self, *names: str) -> float:
        """The chance that the question is of one of these kinds."""
        return sum(float(self.gist.asks[ASKS.index(name)]) for name in names) if self.gist else 0


@dataclass(frozen=True, slots=True)
class _ByWords:
    """What can be found from the query's words and its gist, which is quicker to make than its embedding."""

    scope: Scope
    keywords: Keywords
    times: Times
    nudges: dict[str, float]
    indexed: bool
    backlog: int
    gist: Gist | None
    gist_hits: list[UUID]


@dataclass(frozen=True, slots=True)
class Understood:
    """A query that has been embedded, and searched for by its words."""

    query: Query
    as_of: datetime
    meaning: Meaning | None
    by_words: _ByWords
    degraded: list[str]


async def understand(tenant: Tenant, query: Query) -> Understood:
    """Postgres searches by the query's words while the model embeds it."""
    understood = await _understand_as_written(tenant, query)
    meant = _respelt(tenant, query.query, understood.by_words.keywords)
    if meant == query.query:
        return understood
    return await _understand_as_written(tenant, query.model_copy(update={"query": meant}))


def _respelt(tenant: Tenant, text: str, keywords: Keywords) -> str:
    """A terse query with its broken words mended: of "dishw" alone, the models make nothing but noise.

    A real word stays, or "plane" would find the plant and not the flight. Only English ones can be told.
    """
    model = tenant.runtime.models.gist_model(ENGLISH)
    if not (keywords.meant and model):
        return text
    for word in reversed(content_words(text, ENGLISH)):
        typed = text[word.start : word.end]
        if word.term in keywords.meant and typed.isalpha() and not model.knows(typed):
            text = text[: word.start] + keywords.meant[word.term] + text[word.end :]
    return text


async def _understand_as_written(tenant: Tenant, query: Query) -> Understood:
    as_of = tenant.localize(query.as_of) or datetime.now(UTC)
    (meaning, degraded), by_words = await asyncio.gather(
        _embed(tenant, query.query), _search_words(tenant, query, as_of)
    )
    return Understood(query, as_of, meaning, by_words, degraded)


async def gather_evidence(db: Db, tenant: Tenant, understood: Understood) -> Evidence:
    """Run the channels that need the query's vector, and load all the candidates. `db` is a `reading`."""
    query, meaning, found = understood.query, understood.meaning, understood.by_words
    scope = found.scope
    named = await search_times(db, tenant, found.times, meaning, scope, max(BY_TIME, query.limit))
    if meaning:
        limit, extra = max(BY_VECTOR, query.limit), MORE_BY_VECTOR * (query.mode == "full")
        named += await search_vectors(
            db, tenant, passages_of(tenant), meaning.vector, scope, limit, indexed=found.indexed, extra=extra
        )
    named += found.keywords.hits + found.gist_hits
    pool = await load_pool(db, tenant, named, meaning, found.gist, scope)
    behind = found.backlog or (meaning and any(each.sketch is None for each in pool))
    spoken = any(each.speaker_key for each in pool)
    return Evidence(
        text=query.query,
        now=datetime.now(UTC),
        as_of=understood.as_of,
        pool=pool,
        keywords=found.keywords,
        meaning=meaning,
        gist=found.gist,
        gists=gist_vectors(pool),
        language=tenant.language,
        times=found.times,
        speaker_keys=_speaker_keys(tenant, query.query) if spoken else set(),
        layer_ids=scope.layer_ids,
        nudges=found.nudges,
        degraded=understood.degraded + ([_backlog_notice(found.backlog)] if behind else []),
    )


async def _embed(tenant: Tenant, text: str) -> tuple[Meaning | None, list[str]]:
    """The query's meaning, and a sentence for each model that is missing."""
    embedder = embedder_for(tenant)
    degraded = tenant.runtime.models.degraded(tenant.language)
    try:
        return await embed_query(tenant, embedder, text) if embedder else None, degraded
    except LlmError as error:
        return None, [*degraded, f"Only keywords were searched, since embedding failed. {error.detail}"]


async def _search_words(tenant: Tenant, query: Query, as_of: datetime) -> _ByWords:
    gist, gists, hits = await gist_of_query(tenant, query.query), gists_of(tenant), []
    async with tenant.reading() as db:
        state = await _read_state(db, tenant, gists)
        scope = await find_scope(db, tenant, query)
        limit = max(BY_KEYWORD, query.limit) + MORE_BY_KEYWORD * (query.mode == "full")
        keywords = await search_keywords(db, tenant, query.query, scope, limit)
        times = await read_times(db, tenant, query.query, as_of)
        if gist and gists:
            limit, extra = max(BY_GIST, query.limit), MORE_BY_GIST * (query.mode == "full")
            hits = await search_vectors(
                db, tenant, gists, gist.vector, scope, limit, indexed=state.gists_indexed, extra=extra
            )
    return _ByWords(scope, keywords, times, state.nudges or {}, state.indexed, state.backlog, gist, hits)


async def _read_state(db: Db, tenant: Tenant, gists: VectorSet | None) -> Row:
    return await db.one(
        f"""
        SELECT (SELECT nudges FROM recall_tuning),
            to_regclass(vector_index_name(current_tenant(), :model)) IS NOT NULL AS indexed,
            to_regclass(vector_index_name(current_tenant(), :gists)) IS NOT NULL AS gists_indexed,
            (SELECT count(*) FROM (
                SELECT FROM job WHERE kind = '{Job.EMBED}' AND dead_at IS NULL
                LIMIT {MOST_COUNTED_BACKLOG}
            ) waiting) AS backlog
        """,
        model=model_key(tenant),
        gists=gists and gists.model,
    )


def _backlog_notice(backlog: int) -> str:
    many = f"{backlog:,} or more" if backlog == MOST_COUNTED_BACKLOG else backlog
    subject = {0: "Some thoughts are", 1: "1 thought is"}.get(backlog, f"{many} thoughts are")
    return f"{subject} not embedded yet, and can be found only by keyword."


def _speaker_keys(tenant: Tenant, text: str) -> set[int | None]:
    """The key of every run of up to three words, any of which may be a speaker's name."""
    words = _NAME_WORD.findall(text)[:MOST_SPEAKER_WORDS]
    runs = {" ".join(words[at : at + size]) for at in range(len(words)) for size in (1, 2, 3)}
    return {label_key(tenant, "speaker", run) for run in runs}
