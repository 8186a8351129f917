"""What an LLM adds to the local analysis. Of its reply, only what the text bears out is kept."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from typing import get_args
from uuid import UUID

from pydantic import BaseModel

from thoughtkeep.core.fields import YEARS, fold
from thoughtkeep.core.llm.gateway import Purpose, ask
from thoughtkeep.core.llm.providers import Provider, provider_for
from thoughtkeep.core.llm.trust import Matter, is_trusted
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.language.dates import DatePhrase
from thoughtkeep.language.traits import TOPICS
from thoughtkeep.language.words import analyse
from thoughtkeep.memory.enrich.analysis import Analysis, Source
from thoughtkeep.memory.enrich.happenings import MOST_EVENTS, Happening
from thoughtkeep.memory.enrich.one_liner import WIDTH, clipped
from thoughtkeep.memory.enrich.readings import Part, Reading, load_readings
from thoughtkeep.memory.enrich.subjects import Subject
from thoughtkeep.memory.graph.events import EventKind
from thoughtkeep.memory.graph.links import Relation
from thoughtkeep.memory.graph.mentions import MOST_MENTIONS
from thoughtkeep.memory.graph.names.found import FoundName, name_key, without_overlaps
from thoughtkeep.memory.index.vectors import Neighbour
from thoughtkeep.memory.ontology.edit import MOST_KINDS
from thoughtkeep.memory.ontology.kinds import Kind, Ontology

# With the instructions and the reply, this fits Ollama's default context of 4,096 tokens.
READ_LENGTH = 5_000
EARLIER_SHOWN = 3
# The prompt also shows the earlier thoughts that this one most likely outdates or finishes.
SUSPECTS_SHOWN = 3
_LONGEST_SUMMARY = 600
_MOST_PARTS = 20
_LONGEST_NAME = 60
_CLAUSE_END = re.compile(r"[.!?;,\n。]+\s*(?=\S)")
_RELATION_NAME = re.compile(r"[a-z]{2,12}(?:_[a-z]{2,12}){0,2}")

INSTRUCTIONS = f"""\
You file a note in its writer's memory. Write in the note's language, and invent nothing.
- category: the name of the best of `categories`.
- one_liner: the note in at most 15 words. summary: at most three sentences.
- hint: when the note will matter again, as "Relevant when ...".
- entities: the named people, places and things, each spelt as in the note, with one of `entity_types`.
- relations: what the note says of two of those entities. Prefer one of `relation_types`.
- events: each date or time. `phrase` is the note's own words for it. `start` is YYYY-MM-DD or \
YYYY-MM-DDTHH:MM, counted from `written_at`. `kind` is one of {", ".join(get_args(EventKind))}.
- parts: only if the note is several unrelated notes in one, each of them, copied word for word.
- links: the `earlier` notes that this one bears on, by number, with one of \
{", ".join(get_args(Relation)[1:])}.
- lasting: "fact" or "preference" if it states something that holds until it changes, else "no". Then its \
`topic`, one of {", ".join(TOPICS)}; and `of_another`, if it is of somebody other than the writer.
- outdates: the `earlier` notes that are no longer true because of this one. A second payment, a second run \
or another person's doctor outdates nothing. finishes: the `earlier` tasks that it reports as done."""


class _Entity(BaseModel):
    name: str
    type: str


class _Relation(BaseModel):
    source: str
    relation: str
    target: str


class _Event(BaseModel):
    phrase: str
    start: str
    kind: str


class _Link(BaseModel):
    number: int
    relation: str


class Filing(BaseModel):
    """The LLM's reply."""

    category: str
    one_liner: str
    summary: str
    hint: str
    entities: list[_Entity] = []
    relations: list[_Relation] = []
    events: list[_Event] = []
    parts: list[Part] = []
    links: list[_Link] = []
    lasting: str | None = None
    topic: str | None = None
    of_another: bool = False
    outdates: list[int] | None = None
    finishes: list[int] | None = None


@dataclass(frozen=True, slots=True)
class Conclusions:
    """What the LLM made of a thought, for `facts` to keep. Of what it left out, it has no opinion."""

    provider: Provider
    lasting: str | None
    topic: str | None
    of_another: bool
    shown: dict[UUID, int]
    """The versions of the other thoughts that it read."""
    successions: dict[str, set[UUID]]
    """For each kind of succession, those of them that it named."""


class _Wording:
    """Tells words about a note from words about the earlier ones, which a small model mixes up with it."""

    def __init__(self, note: str, earlier: Sequence[str], language: str) -> None:
        self._language = language
        self._note = self._terms(note)
        self._earlier = [self._terms(each) for each in earlier]

    def is_copied(self, written: str) -> bool:
        """Whether it is mostly an earlier note's. In the index, it would make the two look alike."""
        terms = self._terms(written)
        own = max(len(terms & self._note), len(terms) / 2)
        return any(len(terms & each) > own for each in self._earlier)

    def is_borne_out(self, written: str) -> bool:
        return not self._note.isdisjoint(self._terms(written)) and not self.is_copied(written)

    def _terms(self, text: str) -> set[str]:
        return set(analyse(text[:READ_LENGTH], self._language))


async def ask_about(
    tenant: Tenant, subject: Subject, analysis: Analysis, nearest: Sequence[Neighbour], ontology: Ontology
) -> Conclusions | None:
    """Add the LLM's reading to an analysis. None if it is not asked, or is known to make things up."""
    if subject.trashed:
        return None
    source = subject.source
    async with tenant.transaction() as db:
        suspects = await db.column(
            "SELECT earlier_id FROM succession WHERE later_id = :id AND source <> 'user'"
            " ORDER BY chance DESC LIMIT :most",
            id=subject.id,
            most=SUSPECTS_SHOWN,
        )
        shareable = await db.all(
            "SELECT id, version FROM live_thought WHERE id = ANY(:ids) AND use_llm",
            ids=[*suspects, *(each.id for each in nearest)],
        )
        versions = {row.id: row.version for row in shareable}
        readings = await load_readings(db, tenant, list(versions))
    earlier = [neighbour.id for neighbour in nearest if neighbour.id in readings][:EARLIER_SHOWN]
    earlier += [each for each in suspects if each in readings and each not in earlier]
    # What every prompt shares comes first, where a provider can cache it.
    data = {
        "categories": _described(ontology.categories),
        "entity_types": _described(ontology.entity_types),
        "relation_types": list(ontology.relation_types),
        "earlier": {number: readings[id_].one_liner for number, id_ in enumerate(earlier, 1)},
        "written_at": f"{tenant.localize(source.captured_at):%A %Y-%m-%dT%H:%M}",
        "note": source.text[:READ_LENGTH],
    }
    provider = await provider_for(tenant, Purpose.ENRICH)
    filing = await ask(tenant, Purpose.ENRICH, Filing, INSTRUCTIONS, data, most=_bounds(source, len(earlier)))
    if filing is None or provider is None:
        return None
    allowed = {name for name in ontology.categories if source.may_be_task or name != "task"}
    category = fold(filing.category)
    vote = analysis.category == "task", category == "task"
    wording = _Wording(
        source.text[:READ_LENGTH], [readings[id_].one_liner for id_ in earlier], analysis.language
    )
    checks = [(True, holds) for holds in _checks(filing, source, analysis, ontology, wording)]
    async with tenant.transaction() as db:
        if not await is_trusted(db, tenant, provider, Matter.QUOTES, checks):
            return None
        if not await is_trusted(db, tenant, provider, Matter.TASKS, [vote] if "task" in allowed else []):
            allowed = set() if analysis.category == "task" else allowed - {"task"}
    if category in allowed:
        analysis.category = category
    analysis.reading = _reading(filing, source, analysis.reading, allowed, wording)
    _add_events(filing, analysis, tenant)
    _add_names(filing, analysis, ontology)
    analysis.links = {
        earlier[link.number - 1]: link.relation
        for link in filing.links
        if 1 <= link.number <= len(earlier) and link.relation in get_args(Relation)
    }
    named = {"outdates": filing.outdates, "finishes": filing.finishes}
    return Conclusions(
        provider=provider,
        lasting=filing.lasting and fold(filing.lasting),
        topic=filing.topic and fold(filing.topic),
        of_another=filing.of_another,
        shown={each: versions[each] for each in earlier},
        successions={
            kind: {each for number, each in enumerate(earlier, 1) if number in numbers}
            for kind, numbers in named.items()
            if numbers is not None
        },
    )


def new_relation_types(analysis: Analysis, ontology: Ontology) -> set[str]:
    """Return the relation types that the LLM coined."""
    return set(analysis.relations.values()) - ontology.relation_types.keys()


def _bounds(source: Source, earlier: int) -> dict[str, int]:
    """As much as a note of this length can hold. What the local methods found is kept besides."""
    note = source.text[:READ_LENGTH]
    clauses = 1 + len(_CLAUSE_END.findall(note))
    names = ("category", "name", "type", "source", "relation", "target", "phrase", "start", "kind")
    return {
        **dict.fromkeys((*names, "lasting", "topic"), _LONGEST_NAME),
        **dict.fromkeys(("links", "number", "outdates", "finishes"), earlier),
        "one_liner": WIDTH + 1,  # So that one which was stopped here is then clipped at a word.
        "summary": min(WIDTH + len(note), _LONGEST_SUMMARY),
        "hint": 2 * WIDTH,
        "entities": min(3 + len(note) // 40, 16),
        "relations": min(2 + len(note) // 100, 8),
        "events": min(2 + len(note) // 100, 8),
        "parts": min(clauses, _MOST_PARTS) if source.may_split and clauses > 1 else 0,
        "text": min(len(note), _LONGEST_SUMMARY),
    }


def _described(kinds: dict[str, Kind]) -> dict[str, str]:
    return {name: kind.description for name, kind in kinds.items()}


def _checks(
    filing: Filing, source: Source, analysis: Analysis, ontology: Ontology, wording: _Wording
) -> list[bool]:
    """For each thing in the reply that can be checked, whether it holds."""
    return [
        *(wording.is_borne_out(each) for each in (filing.one_liner, filing.summary) if each.strip()),
        *(_found(each, analysis, ontology) is not None for each in filing.entities[:MOST_MENTIONS]),
        *(_locate(each.phrase, analysis.prose) is not None for each in filing.events[:MOST_EVENTS]),
        *(each.text in source.text for each in filing.parts[:_MOST_PARTS]),
    ]


def _reading(
    filing: Filing, source: Source, local: Reading, categories: set[str], wording: _Wording
) -> Reading:
    def borne_out(written: str) -> str:
        return written.strip() if wording.is_borne_out(written) else ""

    parts = [
        Part(text=part.text, category=part.category if part.category in categories else None)
        for part in filing.parts
    ]
    faithful = 1 < len(parts) <= _MOST_PARTS and _divide(source.text, parts)
    hint = "" if wording.is_copied(filing.hint) else filing.hint.strip()
    return Reading(
        one_liner=clipped(borne_out(filing.one_liner)) or local.one_liner,
        summary=borne_out(filing.summary)[:_LONGEST_SUMMARY] or None,
        hint=hint[:_LONGEST_SUMMARY] or None,
        parts=parts if faithful and source.may_split and categories else local.parts,
    )


def _divide(text: str, parts: Sequence[Part]) -> bool:
    """Whether each part is a stretch of the text that no other part has."""
    for part in sorted(parts, key=lambda part: -len(part.text)):
        if not part.text.strip() or part.text not in text:
            return False
        text = text.replace(part.text, "\0", 1)
    return True


def _locate(words: str, prose: str) -> tuple[int, int] | None:
    match = re.search(rf"(?<![a-z0-9]){re.escape(words.strip())}(?![a-z0-9])", prose[:READ_LENGTH], re.I)
    return match.span() if match and words.strip() else None


def _found(entity: _Entity, analysis: Analysis, ontology: Ontology) -> FoundName | None:
    if fold(entity.type) in ontology.entity_types and (span := _locate(entity.name, analysis.prose)):
        return FoundName(entity.name.strip(), fold(entity.type), *span)
    return None


def _add_names(filing: Filing, analysis: Analysis, ontology: Ontology) -> None:
    names = [name for each in filing.entities[:MOST_MENTIONS] if (name := _found(each, analysis, ontology))]
    analysis.names = without_overlaps([*names, *analysis.names])
    analysis.types = {name_key(name.label): name.type for name in names}
    keys = {name_key(name.label) for name in (*analysis.shaped, *analysis.names)}
    for each in filing.relations[:MOST_MENTIONS]:
        pair, relation = (name_key(each.source), name_key(each.target)), fold(each.relation)
        coined = "_".join(relation.split())
        room = len(ontology.relation_types) + len(analysis.relations) < MOST_KINDS // 2
        if keys.issuperset(pair) and relation in ontology.relation_types:
            analysis.relations[pair] = relation
        elif keys.issuperset(pair) and room and _RELATION_NAME.fullmatch(coined):
            analysis.relations[pair] = coined


def _add_events(filing: Filing, analysis: Analysis, tenant: Tenant) -> None:
    """Rules count days better than a model does: where they found the date, the LLM gives only its kind."""
    for event in filing.events[:MOST_EVENTS]:
        span = _locate(event.phrase, analysis.prose)
        kind: EventKind | None = next((kind for kind in get_args(EventKind) if kind == event.kind), None)
        if span is None or kind is None:
            continue
        for index, known in enumerate(analysis.events):
            if known.when.span[0] < span[1] and span[0] < known.when.span[1]:
                analysis.events[index] = replace(known, kind=kind)
                break
        else:
            if when := _when(event, span, tenant):
                analysis.events.append(Happening(kind, when, analysis.reading.one_liner, (0, READ_LENGTH)))


def _when(event: _Event, span: tuple[int, int], tenant: Tenant) -> DatePhrase | None:
    timed = "T" in event.start
    try:
        start = (
            datetime.fromisoformat(event.start)
            if timed
            else datetime.combine(date.fromisoformat(event.start), time())
        )
    except ValueError:
        return None
    if start.year not in YEARS:
        return None
    start = tenant.localize(start)
    end = start + (timedelta(hours=1) if timed else timedelta(days=1))
    return DatePhrase(event.phrase, span, start, end, "exact" if timed else "day")
