"""What local methods make of a text. Nothing here touches the database."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from uuid import UUID
from zoneinfo import ZoneInfo

from thoughtkeep.core.inference.gist import GistModel, Traits
from thoughtkeep.core.inference.tagger import Tagger
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.language.dates import DatePhrase, find_dates
from thoughtkeep.language.sentences import language_of, split_sentences
from thoughtkeep.memory.enrich.anchors import dates_as_written
from thoughtkeep.memory.enrich.classify import classify
from thoughtkeep.memory.enrich.happenings import Happening, happenings
from thoughtkeep.memory.enrich.one_liner import clipped, one_liner
from thoughtkeep.memory.enrich.readings import Part, Reading
from thoughtkeep.memory.enrich.split import split_notes
from thoughtkeep.memory.enrich.tasks import TaskReader
from thoughtkeep.memory.graph.mentions import alias_key
from thoughtkeep.memory.graph.names.cues import guessed_names, listed_names
from thoughtkeep.memory.graph.names.found import FoundName, Word, anchor, name_key, without_overlaps, words_of
from thoughtkeep.memory.graph.names.known import Register
from thoughtkeep.memory.graph.names.patterns import prose_of, shaped_names
from thoughtkeep.memory.graph.names.tagged import tagged_names
from thoughtkeep.memory.ontology.kinds import Kind
from thoughtkeep.memory.thoughts.schemas import Version


@dataclass(frozen=True, slots=True)
class Source:
    """A text, and what is known of how it came about."""

    text: str
    captured_at: datetime
    title: str | None = None
    in_repository: bool = False
    may_be_task: bool = True
    may_split: bool = True
    undated: bool = False
    """Nobody knows when it was written, so its "tomorrow" names no day."""
    may_recur: bool = True
    versions: Callable[[], Iterable[Version]] = tuple
    """Its texts, from this one back to the first."""
    own_words: bool = True
    """A file's name is not, and its dates are nobody's appointments."""
    read: str = ""
    """How its file begins. Only names are taken from that."""
    traits: Traits | None = None
    """What the gist model made of it, if that is known already."""
    is_task: bool = False
    """That is settled, whatever its words say."""


@dataclass(frozen=True, slots=True)
class Reader:
    """Whose texts these are, and those of the models that are there."""

    zone: ZoneInfo
    language: str
    categories: Mapping[str, Kind]
    tagger: Tagger | None
    gist: GistModel | None = None


@dataclass(slots=True)
class Analysis:
    """The findings about one text. An LLM may then add to them."""

    prose: str
    words: list[Word]
    language: str
    category: str | None
    reading: Reading
    shaped: list[FoundName]
    """Names of a telling shape, which no other name may overlap."""
    names: list[FoundName]
    events: list[Happening]
    types: dict[str, str] = field(default_factory=dict)
    """Entity types by a name's key, which replace those that were only guessed."""
    relations: dict[tuple[str, str], str] = field(default_factory=dict)
    """The type of the relation from one name's key to another's."""
    links: dict[UUID, str] = field(default_factory=dict)
    """How this thought relates to others."""

    def with_names(self, *ranks: Iterable[FoundName]) -> list[FoundName]:
        """Return the shaped names, then these, less any that overlaps a better one or lies in a date."""
        dates = [event.when.span for event in self.events]
        return [
            name
            for name in without_overlaps(self.shaped, *ranks)
            if not any(start <= name.start and name.stop <= stop for start, stop in dates)
        ]


def analyse_all(sources: Sequence[Source], reader: Reader) -> list[Analysis]:
    """Analyse a batch. This blocks, mostly in the tagger."""
    analyses = [_analyse(source, reader) for source in sources]
    if reader.tagger:
        english = [analysis for analysis in analyses if analysis.language == "en"]
        tagged = tagged_names(reader.tagger, [analysis.prose for analysis in english])
        for analysis, names in zip(english, tagged, strict=True):
            analysis.names = without_overlaps([*analysis.names, *names])
    return analyses


def _analyse(source: Source, reader: Reader) -> Analysis:
    text, prose = source.text, prose_of(source.text)
    language = language_of(text if source.own_words else source.read, reader.language)
    sentences = split_sentences(prose) or split_sentences(text)
    categories = {
        name: kind for name, kind in reader.categories.items() if source.may_be_task or name != "task"
    }

    find = partial(find_dates, zone=reader.zone, language=reader.language)
    tasks = TaskReader(
        # In a repository's memory an imperative is advice to the next agent, and no errand.
        None if source.in_repository else reader.gist,
        language,
        lambda sentence: find(sentence, source.captured_at),
        {text.strip(): source.traits} if source.traits else {},
    )
    category = classify(text, sentences, language, categories, tasks, in_repository=source.in_repository)
    splits = source.may_split and category != "procedure"
    notes = split_notes(text, sentences, language, tasks.is_task) if splits else []
    parts = [
        Part(
            text=note,
            category=classify(
                note, split_sentences(note), language, categories, tasks, in_repository=source.in_repository
            ),
        )
        for note in notes
    ]
    if source.is_task or any(part.category == "task" for part in parts):
        category = "task"

    named = "\n\n".join(filter(None, [prose * source.own_words, prose_of(source.read)]))
    words, names = words_of(named), list(listed_names(named, language))
    if language != "en" or reader.tagger is None:
        names += guessed_names(
            named, words, language, reader.tagger.vocabulary if reader.tagger else frozenset()
        )
    dates = dates_as_written(prose, source.captured_at, source.versions(), find) if source.own_words else []
    dates = [each for each in dates if source.may_recur or not each.repeat or each.repeat.unit == "year"]
    if source.undated and dates:
        # With no date to count from, keep only absolute dates, and those that an edit added.
        same = set(map(_meaning, find(prose, source.captured_at - timedelta(days=1_000))))
        dates = [each for each in dates if each.written_at or _meaning(each) in same]
    line = clipped(source.title) if source.title else one_liner(sentences, language)
    return Analysis(
        prose=named,
        words=words,
        language=language,
        category=category,
        reading=Reading(one_liner=line, parts=parts),
        shaped=shaped_names(named),
        names=without_overlaps(names),
        events=happenings(
            text, sentences, dates, source.captured_at, tasks.is_task if category == "task" else None
        ),
    )


def _meaning(phrase: DatePhrase) -> tuple[object, ...]:
    yearly = phrase.repeat and phrase.repeat.unit == "year"
    return phrase.span, f"{phrase.start:%m-%d}" if yearly else phrase.start


def anchors_of(tenant: Tenant, analyses: Iterable[Analysis]) -> list[int]:
    """Return the blinded words under which a name in these texts could be known."""
    anchors: set[str] = set()
    for analysis in analyses:
        anchors.update(word.folded for word in analysis.words)
        anchors.update(anchor(name_key(name.label)) for name in (*analysis.shaped, *analysis.names))
    return [alias_key(tenant, word) for word in anchors]


def names_of(analysis: Analysis, register: Register, ordinary: Set[str]) -> list[FoundName]:
    """Return a text's names: those that were found in it, and those that are known."""
    text = (analysis.prose, analysis.words, analysis.language, ordinary)
    return analysis.with_names([*register.names_in(*text), *analysis.names], register.first_names_in(*text))
