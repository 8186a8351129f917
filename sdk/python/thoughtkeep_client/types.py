"""Generated from /api/schema by `sdk/run.sh generate`. Do not edit."""

from __future__ import annotations

from typing import Any, Literal, NotRequired, TypeAlias, TypedDict


class Account(TypedDict):
    id: str
    email: str
    is_admin: bool
    timezone: str
    language: str
    created_at: str


class AccountChange(TypedDict):
    timezone: NotRequired[str | None]
    language: NotRequired[str | None]
    """
    Chooses the stemmer, stop words and embedding model. A change reindexes in the background.
    """


class AccountPage(TypedDict):
    items: list[Account]
    next_cursor: NotRequired[str | None]


class Addition(TypedDict):
    text: str
    """
    Goes at the end, as a new paragraph.
    """


class Arrived(TypedDict):
    id: str
    path: str


class AssessQualityQuery(TypedDict):
    repo: str
    """
    The repository's name.
    """


class AuthoredMemory(TypedDict):
    content: str
    """
    What was learned, in words that will make sense in a later session.
    """
    type: Literal["observation", "insight", "procedure", "heuristic"]
    """
    observation: a fact noticed. insight: a cause or decision understood. procedure: the steps for
    something. heuristic: a rule of thumb.
    """
    tags: NotRequired[list[str]]
    importance: NotRequired[float]
    supersedes: NotRequired[str | None]
    """
    The id of a memory that this one corrects or replaces.
    """
    provenance: NotRequired[Literal["user_stated", "agent_inferred", "tool_output"]]
    """
    user_stated if the user said it; it then starts with more confidence.
    """
    forget_after: NotRequired[str | None]
    """
    For a fact that will stop being true: when.
    """
    author: NotRequired[Literal["user", "agent"]]
    """
    What a `user` wrote skips the noise gate, and neither expires nor is folded.
    """


class Brief(TypedDict):
    goal: NotRequired[str | None]
    """
    What it should achieve.
    """


class BriefAgentQuery(TypedDict):
    repo: str
    """
    The repository's name.
    """


class Briefing(TypedDict):
    text: str
    """
    Empty if there is nothing to say.
    """
    ids: list[str]
    degraded: list[str]


class BrowserKeys(TypedDict):
    p256dh: str
    auth: str


class ChangeRepositorySettingsQuery(TypedDict):
    repo: str
    """
    The repository's name.
    """


class Choice(TypedDict):
    state: NotRequired[Literal["shown", "pinned", "removed"] | None]
    """
    A `pinned` line comes first in a context. Removing a line leaves its thought alone.
    """
    topic: NotRequired[str | None]


class Closing(TypedDict):
    id: str
    kind: Literal["outdates", "finishes"]
    text: str
    captured_at: str


class CodingLinkedReposNewLink(TypedDict):
    target_repo: str
    """
    Its name, or the end of it: `lib` for `github.com/acme/lib`. Over stdio, also its path or remote.
    """
    relation: Literal[
        "depends-on", "uses-library", "forked-from", "related", "supports", "conflicts", "refines"
    ]
    target_memory_id: NotRequired[str | None]
    """
    One memory of that repository, if the link is to that alone.
    """


class CodingMemoriesMemory(TypedDict):
    id: str
    type: Literal["observation", "insight", "procedure", "heuristic"]
    content: str
    tags: list[str]
    importance: float
    confidence: float
    provenance: str | None
    repo: str
    """
    The repository, shared space or pack that holds it.
    """
    source: str | None
    """
    The file or pack that it came from.
    """
    created_at: str
    superseded_by: str | None
    forget_after: str | None
    forgotten_at: str | None
    forget_reason: str | None


class Community(TypedDict):
    id: str
    level: int
    """
    0 is a space's root, 1 a domain, 2 a leaf.
    """
    label: str
    summary: str
    parent_id: str | None
    space: str
    thoughts: int
    written_by: Literal["local", "llm"]
    """
    A local summary is made of quotations, one a line.
    """


class CommunityPage(TypedDict):
    items: list[Community]
    next_cursor: NotRequired[str | None]


class Confirmation(TypedDict):
    text: str
    version: int


class ConsolidateRepositoryQuery(TypedDict):
    repo: str
    """
    The repository's name.
    """


class ConsolidationRequest(TypedDict):
    wait: NotRequired[bool]
    """
    Answer when it is done, or after ten minutes with the run as it then stands.
    """
    dry_run: NotRequired[bool]
    """
    Count what would change, and change nothing.
    """
    user_id: NotRequired[str | None]
    """
    All users, by default.
    """


class Context(TypedDict):
    text: str
    tokens: int
    """
    A high estimate of the text's tokens.
    """
    counts: dict[str, int]
    ids: list[str]
    """
    The memory of each line after the first.
    """


class ConversationSummary(TypedDict):
    id: str
    title: str
    updated_at: str


class ConversationSummaryPage(TypedDict):
    items: list[ConversationSummary]
    next_cursor: NotRequired[str | None]


class Correction(TypedDict):
    text: str
    """
    What is true now.
    """
    client_id: NotRequired[str | None]


class CostEstimate(TypedDict):
    model: str
    calls: int
    tokens: int
    cost: float


class Decision(TypedDict):
    confirm: bool
    """
    True runs the action, and false declines it.
    """


class Definition(TypedDict):
    description: NotRequired[str]
    """
    Classification goes by this: locally by its words, and with an LLM by its sense.
    """
    half_life_days: NotRequired[float | None]
    """
    For a category: the age at which a thought has half its importance. Left out, the default applies.
    """
    shape: NotRequired[float | None]
    """
    Above 1 a thought holds and then drops; below 1 it fades with a long tail.
    """


class DeleteNoteQuery(TypedDict):
    purge: NotRequired[bool]
    version: NotRequired[int | None]


Reason: TypeAlias = str


Reason1: TypeAlias = None


class DeleteThoughtQuery(TypedDict):
    purge: NotRequired[bool]
    reason: NotRequired[Reason | Reason1]
    version: NotRequired[int | None]
    if_trashed: NotRequired[bool]


class Deletion(TypedDict):
    folder: str
    """
    Its name, by which it is known from every machine.
    """
    id: str


class Draft(TypedDict):
    text: str
    captured_at: NotRequired[str | None]
    """
    When it was thought. Now, by default.
    """
    client_id: NotRequired[str | None]
    """
    Makes a retry safe: the same one again gives the same thought.
    """
    space: NotRequired[str | None]
    """
    Naming a space creates it. The default is `personal`.
    """
    thread: NotRequired[str | None]
    """
    Groups the thoughts of one conversation or document.
    """
    speaker: NotRequired[str | None]
    category: NotRequired[str | None]
    """
    One of your ontology's categories. Without it, enrichment chooses.
    """
    tags: NotRequired[list[str]]
    importance: NotRequired[float | None]
    confidence: NotRequired[float | None]
    supersedes: NotRequired[str | None]
    """
    A thought that this one replaces, and so hides from recall.
    """
    forget_after: NotRequired[str | None]
    """
    After this it is no longer recalled.
    """
    author: NotRequired[Literal["user", "agent"] | None]
    """
    `user` by default.
    """


class Edge(TypedDict):
    source: str
    target: str
    relation: str
    weight: int


class Editable(TypedDict):
    text: NotRequired[str | None]
    title: NotRequired[str | None]
    tags: NotRequired[list[str] | None]
    status: NotRequired[Literal["open", "completed", "archived"] | None]
    category: NotRequired[str | None]
    """
    Null hands the choice back to enrichment.
    """
    thread: NotRequired[str | None]
    speaker: NotRequired[str | None]
    importance: NotRequired[float | None]
    confidence: NotRequired[float | None]
    captured_at: NotRequired[str | None]
    forget_after: NotRequired[str | None]


class Entity(TypedDict):
    id: str
    label: str
    type: str
    space_id: str
    aliases: list[str]
    """
    Its other names.
    """
    mentions: int
    """
    How many thoughts mention it.
    """


class EntityBase(TypedDict):
    label: NotRequired[str | None]
    type: NotRequired[str | None]
    aliases: NotRequired[list[str] | None]


class EntityChange(TypedDict):
    label: NotRequired[str | None]
    type: NotRequired[str | None]
    """
    An entity type of the ontology.
    """
    aliases: NotRequired[list[str] | None]
    """
    Replaces the other names that you gave it. Names that thoughts use stay.
    """
    base: NotRequired[EntityBase | None]
    """
    What others have changed since is then kept. If both changed the label or the type, it is a 409.
    """


class EntityPage(TypedDict):
    items: list[Entity]
    next_cursor: NotRequired[str | None]


class EraseAccountQuery(TypedDict):
    confirm: NotRequired[str]


class EvalFigure(TypedDict):
    system: str
    """
    What was measured: `thoughtkeep`, or a peer.
    """
    case: str
    """
    On what: a data set and a mode, or a store's size.
    """
    metric: str
    value: float


class EvalRun(TypedDict):
    id: str
    created_at: str
    benchmark: str
    label: str | None
    setup: dict[str, str]
    figures: list[EvalFigure]


class EvalRunPage(TypedDict):
    items: list[EvalRun]
    next_cursor: NotRequired[str | None]


class Example(TypedDict):
    id: str
    text: str


class ExportPackQuery(TypedDict):
    repo: str
    """
    The repository's name.
    """


class ExportRepositoryQuery(TypedDict):
    repo: str
    """
    The repository's name.
    """


class Exported(TypedDict):
    memories: int
    content: str
    """
    The file's text.
    """


class FailedJob(TypedDict):
    id: int
    kind: str
    subject: str | None
    """
    What the job was about: usually a thought.
    """
    attempts: int
    error: str
    failed_at: str


class FailedJobPage(TypedDict):
    items: list[FailedJob]
    next_cursor: NotRequired[str | None]


class FeaturesChatSchemasAction(TypedDict):
    tool: str
    title: str
    arguments: dict[str, Any]
    subjects: list[str]
    """
    What the ids among its arguments stand for, as the server reads them.
    """
    premises: NotRequired[dict[str, Any] | None]
    """
    What it would replace, as that stood when it was proposed, where its arguments do not say.
    """
    state: Literal["waiting", "done", "declined", "failed"]
    detail: NotRequired[str | None]
    """
    Why it failed.
    """


Rank: TypeAlias = int
"""
Or its place, from 1.
"""


Rank1: TypeAlias = None
"""
Or its place, from 1.
"""


class FeaturesProjectsOrderPlace(TypedDict):
    after_thought_id: NotRequired[str | None]
    """
    By default it goes last.
    """
    rank: NotRequired[Rank | Rank1]
    """
    Or its place, from 1.
    """


class Feed(TypedDict):
    enabled: bool
    url: NotRequired[str | None]
    """
    Given only when the feed is made. Whoever has it can read the feed.
    """


class Feedback(TypedDict):
    used: bool
    """
    It helped.
    """


class Fetch(TypedDict):
    url: NotRequired[str | None]
    """
    Which of the thought's addresses. It may be left out if there is only one.
    """
    replace: NotRequired[bool]
    """
    Fetch a page that is already kept, and give up that copy if it succeeds.
    """


class FileInfo(TypedDict):
    name: str
    media_type: str
    size: int
    sha256: str
    state: NotRequired[Literal["reading", "read", "kept", "failed"]]
    """
    `kept` is a kind that nothing reads. With `failed` the file is kept too, and whatever was read.
    """
    problem: NotRequired[str | None]
    """
    With `failed`: the cause and the remedy.
    """
    title: NotRequired[str | None]
    """
    What the document calls itself.
    """
    pages: NotRequired[int | None]
    seconds: NotRequired[float | None]
    sections: NotRequired[int]
    """
    How many pieces of text were read from it.
    """
    has_thumbnail: NotRequired[bool]
    transcribed_in: NotRequired[int | None]
    """
    The version in which what is spoken in it became the thought's text.
    """


class ForgetAgentConversationQuery(TypedDict):
    repo: str
    """
    The repository's name.
    """


class ForgetMemoryQuery(TypedDict):
    repo: str
    """
    The repository's name.
    """


class ForgetReason(TypedDict):
    reason: NotRequired[str | None]


Section1: TypeAlias = int


Section2: TypeAlias = None


Limit: TypeAlias = int


Limit1: TypeAlias = None


class GetFileContentsQuery(TypedDict):
    section: NotRequired[Section1 | Section2]
    limit: NotRequired[Limit | Limit1]


class GetGraphQuery(TypedDict):
    space: NotRequired[str | None]
    limit: NotRequired[int]
    """
    The most entities.
    """


Limit2: TypeAlias = int


Limit3: TypeAlias = None


class GetHistoryQuery(TypedDict):
    limit: NotRequired[Limit2 | Limit3]
    cursor: NotRequired[str | None]


class GetIntakeStateQuery(TypedDict):
    repo: str
    """
    The repository's name.
    """


Month: TypeAlias = str


Month1: TypeAlias = None


class GetLlmUsageQuery(TypedDict):
    month: NotRequired[Month | Month1]


class GetMapQuery(TypedDict):
    dimensions: NotRequired[int]
    space: NotRequired[str | None]
    """
    All spaces, by default.
    """


class GetProfileQuery(TypedDict):
    as_of: NotRequired[str | None]
    """
    Now, by default.
    """


class GetRepositoryContextQuery(TypedDict):
    repo: str
    """
    The repository's name.
    """
    max_tokens: NotRequired[int | None]


class GetRepositorySettingsQuery(TypedDict):
    repo: str
    """
    The repository's name.
    """


class GetTopicHistoryQuery(TypedDict):
    as_of: NotRequired[str | None]
    """
    Now, by default.
    """


class GetUsageQuery(TypedDict):
    days: NotRequired[int]


class Half(TypedDict):
    start: str
    """
    The event's `start`, to confirm it, or its `other_start`.
    """


class Health(TypedDict):
    status: NotRequired[Literal["ok"]]


class Hour(TypedDict):
    start: str
    calls: dict[str, int]


class ImportPackQuery(TypedDict):
    repo: str
    """
    The repository's name.
    """


Tag: TypeAlias = str


class Intake(TypedDict):
    content: NotRequired[dict[str, str] | str | None]
    """
    The files' text by their paths, or one Markdown text.
    """
    scope: NotRequired[str | None]
    """
    Names this set of files. A file that came with the same scope before, and not now, is retired.
    """
    importance: NotRequired[float]
    tags: NotRequired[list[Tag]]
    dry_run: NotRequired[bool]


class IntakeReport(TypedDict):
    files: int
    added: int
    superseded: int
    """
    Sections that changed.
    """
    retired: int
    """
    Sections that are gone.
    """
    unchanged: int
    dry_run: bool
    sections: list[str]
    """
    The first of the new and changed sections.
    """
    errors: list[str]


class IntakeState(TypedDict):
    automatic: bool
    """
    Whether the bridge should send the project's files unasked.
    """


class JudgeMemoryQuery(TypedDict):
    repo: str
    """
    The repository's name.
    """


class KeepTurnsQuery(TypedDict):
    repo: str
    """
    The repository's name.
    """


class Kept(TypedDict):
    added: int


class Kind(TypedDict):
    name: str
    description: str
    half_life_days: NotRequired[float | None]
    """
    A category's decay; null if it never goes stale.
    """
    shape: NotRequired[float | None]
    """
    The exponent of that decay curve.
    """
    made_by: NotRequired[Literal["default", "user", "llm"]]


class Kinds(TypedDict):
    categories: list[Kind]
    entity_types: list[Kind]
    relation_types: list[Kind]


class LaneCount(TypedDict):
    user_id: str
    kind: str
    waiting: int
    failed: int
    oldest: str | None


class LaneCountPage(TypedDict):
    items: list[LaneCount]
    next_cursor: NotRequired[str | None]


class LinkInfo(TypedDict):
    url: str
    state: NotRequired[Literal["fetching", "fetched", "failed", "unfetched"]]
    """
    Once it is `fetched`, the thought's `file` says how reading it went.
    """
    problem: NotRequired[str | None]
    """
    With `failed`: the cause and the remedy. An earlier copy of the page stays.
    """
    fetched_at: NotRequired[str | None]


class LinkRepositoryQuery(TypedDict):
    repo: str
    """
    The repository's name.
    """


class LinksKeepNewLink(TypedDict):
    text: NotRequired[str]
    """
    Your own words about it.
    """
    captured_at: NotRequired[str | None]
    """
    When it was thought. Now, by default.
    """
    client_id: NotRequired[str | None]
    """
    Makes a retry safe: the same one again gives the same thought.
    """
    space: NotRequired[str | None]
    """
    Naming a space creates it. The default is `personal`.
    """
    thread: NotRequired[str | None]
    """
    Groups the thoughts of one conversation or document.
    """
    speaker: NotRequired[str | None]
    category: NotRequired[str | None]
    """
    One of your ontology's categories. Without it, enrichment chooses.
    """
    tags: NotRequired[list[str]]
    importance: NotRequired[float | None]
    confidence: NotRequired[float | None]
    supersedes: NotRequired[str | None]
    """
    A thought that this one replaces, and so hides from recall.
    """
    forget_after: NotRequired[str | None]
    """
    After this it is no longer recalled.
    """
    author: NotRequired[Literal["user", "agent"] | None]
    """
    `user` by default.
    """
    url: str
    title: NotRequired[str | None]
    """
    What the page is called, in case it cannot be fetched. It makes no task.
    """


class ListAgentConversationsQuery(TypedDict):
    repo: str
    """
    The repository's name.
    """


class ListCommunitiesQuery(TypedDict):
    space: NotRequired[str | None]
    """
    All spaces, by default.
    """
    level: NotRequired[int | None]
    limit: NotRequired[int | None]
    """
    All of them, by default.
    """
    cursor: NotRequired[str | None]


Limit4: TypeAlias = int


Limit5: TypeAlias = None


class ListConversationsQuery(TypedDict):
    limit: NotRequired[Limit4 | Limit5]
    cursor: NotRequired[str | None]


class ListEntitiesQuery(TypedDict):
    limit: NotRequired[int | None]
    cursor: NotRequired[str | None]
    space: NotRequired[str | None]
    query: NotRequired[str | None]
    """
    Gives one page, the closest in meaning first.
    """
    type: NotRequired[str | None]


class ListEvalRunsQuery(TypedDict):
    limit: NotRequired[int]
    cursor: NotRequired[str | None]


class ListEventsQuery(TypedDict):
    limit: NotRequired[int | None]
    cursor: NotRequired[str | None]
    space: NotRequired[str | None]
    query: NotRequired[str | None]
    """
    Gives one page, the closest in meaning first.
    """
    kind: NotRequired[
        Literal["deadline", "appointment", "milestone", "period", "reminder", "inferred_event"] | None
    ]
    since: NotRequired[str | None]
    until: NotRequired[str | None]


class ListInboxQuery(TypedDict):
    limit: NotRequired[int | None]
    cursor: NotRequired[str | None]


class ListLayersQuery(TypedDict):
    space: NotRequired[str]


class ListNotesQuery(TypedDict):
    query: NotRequired[str | None]
    """
    Search by meaning and keyword. Without it, the newest are listed.
    """
    space: NotRequired[str | None]
    """
    All spaces, by default.
    """
    limit: NotRequired[int | None]
    cursor: NotRequired[str | None]


class ListOpenLoopsQuery(TypedDict):
    limit: NotRequired[int | None]
    cursor: NotRequired[str | None]


class ListProjectsQuery(TypedDict):
    status: NotRequired[Literal["active", "someday", "completed"] | None]
    author: NotRequired[Literal["user", "agent"] | None]


class ListRepositoryLinksQuery(TypedDict):
    repo: str
    """
    The repository's name.
    """


class ListSleepActionsQuery(TypedDict):
    limit: NotRequired[int | None]
    cursor: NotRequired[str | None]


class ListSleepRunsQuery(TypedDict):
    limit: NotRequired[int | None]
    cursor: NotRequired[str | None]


Limit6: TypeAlias = int


Limit7: TypeAlias = None


class ListSplitCapturesQuery(TypedDict):
    limit: NotRequired[Limit6 | Limit7]


class ListTagsQuery(TypedDict):
    limit: NotRequired[int]


class ListThoughtsQuery(TypedDict):
    limit: NotRequired[int | None]
    cursor: NotRequired[str | None]
    space: NotRequired[str | None]
    """
    All spaces, by default.
    """
    category: NotRequired[str | None]
    tag: NotRequired[str | None]
    thread: NotRequired[str | None]
    status: NotRequired[Literal["open", "completed", "archived"] | None]
    author: NotRequired[Literal["user", "agent"] | None]
    form: NotRequired[Literal["thought", "note", "file"] | None]
    since: NotRequired[str | None]
    until: NotRequired[str | None]
    view: NotRequired[Literal["live", "trash", "superseded", "expired", "all"]]


class Listing(TypedDict):
    folder: str
    """
    Its name, by which it is known from every machine.
    """
    place: str
    """
    Where it lies. This tells two folders of one name apart.
    """
    files: str
    """
    A line for each file: its SHA-256 in hex, or `-` if it cannot be read; a space; and its path.
    """


class LogEntry(TypedDict):
    minute: str
    operation: str
    """
    A route's method and template, or a tool's name.
    """
    kind: Literal["capture", "recall", "change", "read"]
    credential: Literal["key", "session", "oauth"] | None
    """
    Null once it has been revoked.
    """
    credential_name: str | None
    calls: int
    failures: int
    mean_seconds: float


class MaintainRepositoryQuery(TypedDict):
    repo: str
    """
    The repository's name.
    """


class Match(TypedDict):
    id: str
    type: Literal["observation", "insight", "procedure", "heuristic"]
    content: str
    tags: list[str]
    importance: float
    confidence: float
    provenance: str | None
    repo: str
    """
    The repository, shared space or pack that holds it.
    """
    source: str | None
    """
    The file or pack that it came from.
    """
    created_at: str
    superseded_by: str | None
    forget_after: str | None
    forgotten_at: str | None
    forget_reason: str | None
    score: float
    layer: str | None
    """
    Set if it is from a pack, a shared space or another repository, and so read-only here.
    """
    warning: str | None


class Matches(TypedDict):
    results: list[Match]
    degraded: list[str]


class MemoryEnrichUnderstandingLink(TypedDict):
    thought_id: str
    one_liner: str | None
    relation: Literal[
        "related",
        "leads_to",
        "motivates",
        "informs",
        "supports",
        "triggered_by",
        "recalls",
        "refines",
        "resolves",
        "clarifies",
        "emerges_from",
    ]
    outgoing: bool
    """
    Whether the relation points from this thought to the other.
    """
    weight: float


class MemoryIndexSectionsPlace(TypedDict):
    section: NotRequired[int]
    """
    Counts from 1. The thought's page opens there with `?section=`.
    """
    page: NotRequired[int | None]
    seconds: NotRequired[float | None]
    """
    From the start of a recording.
    """
    part: NotRequired[str | None]
    """
    The attachment or the message, in a file that holds several.
    """


class MemorySleepUndoableAction(TypedDict):
    id: str
    run_id: str
    kind: Literal["expired", "folded", "merged_entity"]
    subject_id: str
    """
    The thought or the entity that went.
    """
    text: str
    """
    Its first line or its label.
    """
    kept_id: str | None
    """
    The one that it was folded or merged into.
    """
    kept_text: str | None
    undone: bool


class Merger(TypedDict):
    ids: list[str]


class Milestone(TypedDict):
    id: str
    label: str
    target_date: str | None
    linked_thought_id: str | None
    rank: int
    completed: bool
    """
    It was marked so, or its linked thought is completed.
    """
    overdue: bool


Rank2: TypeAlias = int
"""
Its place, from 1.
"""


Rank3: TypeAlias = None
"""
Its place, from 1.
"""


class MilestoneChange(TypedDict):
    label: NotRequired[str | None]
    target_date: NotRequired[str | None]
    """
    Null clears it.
    """
    linked_thought_id: NotRequired[str | None]
    """
    The task that completes it.
    """
    rank: NotRequired[Rank2 | Rank3]
    """
    Its place, from 1.
    """
    completed: NotRequired[bool | None]


Rank4: TypeAlias = int
"""
Its place, from 1.
"""


Rank5: TypeAlias = None
"""
Its place, from 1.
"""


class MilestoneEdit(TypedDict):
    label: NotRequired[str | None]
    target_date: NotRequired[str | None]
    """
    Null clears it.
    """
    linked_thought_id: NotRequired[str | None]
    """
    The task that completes it.
    """
    rank: NotRequired[Rank4 | Rank5]
    """
    Its place, from 1.
    """
    completed: NotRequired[bool | None]
    base: NotRequired[MilestoneChange | None]
    """
    What you read of the fields that you change. If another edit has changed one since, it is a 409.
    """


class Missing(TypedDict):
    id: str
    thought_id: str


class Mount(TypedDict):
    space: str
    """
    The space that reads.
    """
    layer: str
    """
    The space or pack that it reads.
    """


class Move(TypedDict):
    folder: str
    """
    Its name, by which it is known from every machine.
    """
    id: str
    path: str


class NewEvalRun(TypedDict):
    benchmark: str
    label: NotRequired[str | None]
    setup: NotRequired[dict[str, str]]
    """
    The commit, the hardware and its load.
    """
    figures: list[EvalFigure]


class NewKey(TypedDict):
    id: str
    api_key: str
    """
    Shown only this once.
    """


class NewNote(TypedDict):
    title: str
    text: str
    """
    In Markdown.
    """
    tags: NotRequired[list[str]]
    space: NotRequired[str | None]
    client_id: NotRequired[str | None]
    """
    Makes a retry safe: the same one again gives the same note.
    """


class NewProject(TypedDict):
    label: str
    """
    Its name. Tasks that use the name join it.
    """
    target_date: NotRequired[str | None]
    space: NotRequired[str | None]


class NewTask(TypedDict):
    text: str


class NoteChange(TypedDict):
    title: NotRequired[str | None]
    text: NotRequired[str | None]
    """
    The whole new text.
    """
    tags: NotRequired[list[str] | None]
    version: NotRequired[int | None]
    """
    The version that you read. A new text needs it, so that it cannot overwrite a later edit.
    """
    base: NotRequired[Editable | None]
    """
    The `title` and `tags` that you read. What others have changed since is then kept, as for a thought.
    """


class NoteSummary(TypedDict):
    id: str
    title: str | None
    passage: str
    """
    The passage that matched the query, or the note's opening.
    """
    space: str
    tags: list[str]
    version: int
    captured_at: str
    updated_at: str


class Notes(TypedDict):
    items: list[NoteSummary]
    next_cursor: NotRequired[str | None]
    degraded: NotRequired[list[str]]


Prompt: TypeAlias = str
"""
Left out at the start of a conversation.
"""


Prompt1: TypeAlias = None
"""
Left out at the start of a conversation.
"""


class Occasion(TypedDict):
    prompt: NotRequired[Prompt | Prompt1]
    """
    Left out at the start of a conversation.
    """
    shown: NotRequired[list[str]]
    """
    Memories that the agent has been given already.
    """


class PackChoice(TypedDict):
    pack_id: str
    """
    A short name such as `react-patterns`. The pack is mounted as `pack:` and this.
    """
    name: NotRequired[str | None]
    version: NotRequired[str]
    author: NotRequired[str | None]
    description: NotRequired[str | None]
    types: NotRequired[list[Literal["observation", "insight", "procedure", "heuristic"]]]
    """
    By default insights, procedures and heuristics.
    """
    tags: NotRequired[list[str]]
    """
    Only memories that have one of these.
    """


class PackImport(TypedDict):
    content: str | dict[str, Any]
    """
    The text of an `.eidet` file.
    """
    as_own: NotRequired[bool]
    """
    Make them the repository's own, writable memories: for someone who moves from Eidet.
    """


class PackReport(TypedDict):
    pack_id: str
    space: str
    """
    Where its memories now are.
    """
    imported: int
    skipped: int
    removed: int
    """
    Memories of an earlier import of the pack that this one no longer has.
    """
    errors: list[str]


class Part(TypedDict):
    text: str
    category: str | None


class Picture(TypedDict):
    nodes: list[Entity]
    edges: list[Edge]
    truncated: bool


class Point(TypedDict):
    id: str
    label: str
    position: list[float]
    """
    From -1 to 1 on each axis.
    """
    community_id: str | None
    """
    The domain that the thought belongs to.
    """


ContextTokens: TypeAlias = int
"""
The context's size, when the caller gives none.
"""


ContextTokens1: TypeAlias = None
"""
The context's size, when the caller gives none.
"""


DuplicateThreshold: TypeAlias = float
"""
The share of their words that makes two memories near-duplicates.
"""


DuplicateThreshold1: TypeAlias = None
"""
The share of their words that makes two memories near-duplicates.
"""


class PreferenceChange(TypedDict):
    context_tokens: NotRequired[ContextTokens | ContextTokens1]
    """
    The context's size, when the caller gives none.
    """
    automatic_intake: NotRequired[bool | None]
    """
    Whether the bridge takes in the project's files by itself.
    """
    duplicate_threshold: NotRequired[DuplicateThreshold | DuplicateThreshold1]
    """
    The share of their words that makes two memories near-duplicates.
    """


ContextTokens2: TypeAlias = int
"""
The context's size, when the caller gives none.
"""


ContextTokens3: TypeAlias = None
"""
The context's size, when the caller gives none.
"""


DuplicateThreshold2: TypeAlias = float
"""
The share of their words that makes two memories near-duplicates.
"""


DuplicateThreshold3: TypeAlias = None
"""
The share of their words that makes two memories near-duplicates.
"""


class PreferenceEdit(TypedDict):
    context_tokens: NotRequired[ContextTokens2 | ContextTokens3]
    """
    The context's size, when the caller gives none.
    """
    automatic_intake: NotRequired[bool | None]
    """
    Whether the bridge takes in the project's files by itself.
    """
    duplicate_threshold: NotRequired[DuplicateThreshold2 | DuplicateThreshold3]
    """
    The share of their words that makes two memories near-duplicates.
    """
    base: NotRequired[PreferenceChange | None]
    """
    What you read of the fields that you change. If another edit has changed one since, it is a 409.
    """


class Preferences(TypedDict):
    context_tokens: int
    automatic_intake: bool
    duplicate_threshold: float


class ProblemDetails(TypedDict):
    type: NotRequired[str]
    title: str
    status: int
    code: str
    """
    Stays the same from release to release.
    """
    detail: str
    """
    The cause and the remedy.
    """


class ProfileLine(TypedDict):
    thought_id: str
    topic: str
    text: str
    """
    The thought, or the part of it that states the fact.
    """
    since: str
    section: Literal["self", "people", "preferences"]
    state: Literal["shown", "pinned", "removed"]
    guess: bool
    """
    It may state nothing lasting, or be on another topic.
    """
    outdated_by: str | None
    doubted_by: str | None
    """
    A later thought that may outdate it.
    """


class ProjectFields(TypedDict):
    label: NotRequired[str | None]
    status: NotRequired[Literal["active", "someday", "completed"] | None]
    target_date: NotRequired[str | None]
    """
    Null clears it.
    """


class ProjectsPlanMemory(TypedDict):
    id: str
    text: str
    captured_at: str


class Proposal(TypedDict):
    text: str
    version: int
    """
    The version that it was made from.
    """
    deviates: bool
    """
    Whether it may mean something other than the thought does.
    """
    deviations: list[str]
    source: Literal["local", "llm"]
    degraded: list[str]


Purpose: TypeAlias = Literal["enrich", "rerank", "summaries", "chat"]
"""
What an LLM can be turned on for.
"""


class PurposeUsage(TypedDict):
    purpose: str
    own: bool
    """
    Whether the account's own provider was used, and not the operator's.
    """
    calls: int
    failures: int
    input_tokens: int
    output_tokens: int
    cost: float
    mean_seconds: float


class PushDetails(TypedDict):
    endpoint: str
    keys: BrowserKeys


Space1: TypeAlias = str


class Query(TypedDict):
    query: str
    """
    A question, or a few words.
    """
    limit: NotRequired[int]
    mode: NotRequired[Literal["full", "fast"]]
    """
    `fast` skips the rerank.
    """
    space: NotRequired[str | None]
    """
    The space to search, with its layers. The default is `personal`.
    """
    spaces: NotRequired[list[Space1]]
    """
    Further spaces to search, with their layers.
    """
    all_spaces: NotRequired[bool]
    category: NotRequired[str | None]
    tags: NotRequired[list[str]]
    """
    A result has all of these.
    """
    author: NotRequired[Literal["user", "agent"] | None]
    form: NotRequired[Literal["thought", "note", "file"] | None]
    """
    Only thoughts, only notes, or only files.
    """
    since: NotRequired[str | None]
    until: NotRequired[str | None]
    include_expired: NotRequired[bool]
    """
    Also search thoughts that are past their `forget_after`.
    """
    as_of: NotRequired[str | None]
    """
    The moment that "last Tuesday" counts from. Now, by default.
    """
    threshold: NotRequired[float | None]
    """
    The least score of a result.
    """
    reinforce: NotRequired[bool]
    """
    Whether the results count as used.
    """
    explain: NotRequired[bool]


class Question(TypedDict):
    message: str
    conversation_id: NotRequired[str | None]
    """
    The conversation to go on with. Without it, a new one begins.
    """
    space: NotRequired[str | None]
    """
    The space to answer from, with its layers. By default, all that you can read.
    """


class RecallMemoriesQuery(TypedDict):
    repo: str
    """
    The repository's name.
    """


class RecordError(TypedDict):
    file: str
    place: str
    """
    A line, row or record; empty if the whole file is meant.
    """
    cause: str


class Redefinition(TypedDict):
    description: NotRequired[str]
    """
    Classification goes by this: locally by its words, and with an LLM by its sense.
    """
    half_life_days: NotRequired[float | None]
    """
    For a category: the age at which a thought has half its importance. Left out, the default applies.
    """
    shape: NotRequired[float | None]
    """
    Above 1 a thought holds and then drops; below 1 it fades with a long tail.
    """
    replace: NotRequired[bool]
    """
    False makes a name that is in use a 409.
    """
    base: NotRequired[Definition | None]
    """
    What you read. What others have changed since is kept. If both changed a field, it is a 409.
    """


class Region(TypedDict):
    id: str
    label: str
    points: int


class Related(TypedDict):
    entity: Entity
    relation: str
    """
    A relation type of the ontology, or `occurs_with`.
    """
    outgoing: bool
    """
    Whether the relation points to this entity.
    """
    weight: int
    """
    How many thoughts support it.
    """


class Repeat(TypedDict):
    unit: Literal["day", "week", "month", "year"]
    every: NotRequired[int]
    weekdays: NotRequired[list[int]]
    nth: NotRequired[int | None]
    until: NotRequired[str | None]


class Repository(TypedDict):
    id: str
    name: str
    counts: dict[str, int]
    last_stored_at: str | None


class RepositoryPage(TypedDict):
    items: list[Repository]
    next_cursor: NotRequired[str | None]


class Result(TypedDict):
    id: str
    text: str
    raw_text: str
    """
    The text as it was first sent. No edit changes it.
    """
    title: str | None
    form: Literal["thought", "note", "file"]
    file: NotRequired[FileInfo | None]
    """
    With no caption, `text` is the file's name.
    """
    link: NotRequired[LinkInfo | None]
    captured_at: str
    space: str
    space_id: str
    category: str | None
    tags: list[str]
    status: Literal["open", "completed", "archived"]
    author: Literal["user", "agent"]
    thread: str | None
    speaker: str | None
    importance: float
    confidence: float
    enrichment: Literal["pending", "embedded", "done", "failed"]
    """
    `pending` is found by keyword, `embedded` by meaning too, and `done` is fully enriched.
    """
    version: int
    client_id: str | None
    supersedes: str | None
    superseded_by: str | None
    outdated_by: str | None
    """
    The later thought that leaves this one no longer true.
    """
    finished_by: NotRequired[str | None]
    """
    The later thought that reports this task done. Setting `status` to `open` reopens it.
    """
    forget_after: str | None
    trashed_at: str | None
    trash_reason: str | None
    origin: Literal["direct", "import", "intake", "pack", "sleep"]
    written_by: str | None
    """
    The name of the key or app that wrote it.
    """
    provenance: str | None
    source: str | None
    """
    The file or pack that it came from.
    """
    redacted: bool
    """
    Whether an import masked a secret in it.
    """
    undated: NotRequired[bool]
    """
    Whether it was imported with no date, so that `captured_at` is only when it came.
    """
    created_at: str
    updated_at: str
    score: float
    """
    From 0 to 1. The best is about the chance that an answer was found; the others fall away from it.
    """
    passage: str
    """
    The part of the text that matched, which for a short thought is all of it.
    """
    layer: str | None
    """
    The name of its space, if that was searched only as a read-only layer.
    """
    signals: dict[str, float] | None
    """
    With `explain`: what each signal added to its relevance, compared with the average candidate.
    """
    place: NotRequired[MemoryIndexSectionsPlace | None]
    """
    For a file, where `passage` stands in it.
    """


class Retried(TypedDict):
    retried: int


class RetryRequest(TypedDict):
    ids: NotRequired[list[int] | None]
    """
    All failed jobs, by default.
    """


class RunRequest(TypedDict):
    wait: NotRequired[bool]
    """
    Answer when it is done, or after ten minutes with the run as it then stands.
    """
    dry_run: NotRequired[bool]
    """
    Count what would change, and change nothing.
    """
    space: NotRequired[str | None]
    """
    All spaces, by default.
    """
    plan: NotRequired[Literal["night", "maintenance", "insights"]]
    """
    `maintenance` leaves the communities out, and `insights` does only those.
    """


class Sample(TypedDict):
    text: str
    title: str | None
    captured_at: str | None
    space: str | None
    tags: list[str]


Scope: TypeAlias = Literal["read:all", "write:observations", "write:all", "admin"]


class Search(TypedDict):
    query: str
    """
    A question, or a few words: names of files and symbols work well.
    """
    type: NotRequired[Literal["observation", "insight", "procedure", "heuristic"] | None]
    tags: NotRequired[list[str]]
    """
    A result has all of these.
    """
    limit: NotRequired[int]
    include_expired: NotRequired[bool]
    cross_repo: NotRequired[bool]
    """
    Also search your other repositories. The personal space is never among them.
    """


class Section(TypedDict):
    section: NotRequired[int]
    """
    Counts from 1. The thought's page opens there with `?section=`.
    """
    page: NotRequired[int | None]
    seconds: NotRequired[float | None]
    """
    From the start of a recording.
    """
    part: NotRequired[str | None]
    """
    The attachment or the message, in a file that holds several.
    """
    text: str


class Source(TypedDict):
    number: int
    id: str
    title: str | None
    passage: str
    captured_at: str
    file: NotRequired[str | None]
    """
    The name of the file that it is from.
    """
    place: NotRequired[MemoryIndexSectionsPlace | None]
    outdated_by: NotRequired[str | None]


class Space(TypedDict):
    id: str
    name: str
    kind: Literal["personal", "repository", "pack"]


class SpaceSummary(TypedDict):
    id: str
    name: str
    kind: Literal["personal", "repository", "pack"]
    thoughts: int


class SpaceSummaryPage(TypedDict):
    items: list[SpaceSummary]
    next_cursor: NotRequired[str | None]


class Spend(TypedDict):
    day: str
    """
    In UTC.
    """
    tokens: dict[str, int]
    """
    By purpose.
    """
    cost: dict[str, float]


class SplitCapture(TypedDict):
    thought_id: str
    captured_at: str
    parts: list[Part]


class SplitCaptures(TypedDict):
    items: list[SplitCapture]


class Standing(TypedDict):
    id: str
    importance: float
    confidence: float
    echoes: int
    fizzles: int


class Step(TypedDict):
    name: str
    counts: dict[str, int]
    """
    What it changed, or in a dry run would change.
    """
    seconds: float


class StoreMemoryQuery(TypedDict):
    repo: str
    """
    The repository's name.
    """


class StoreStatus(TypedDict):
    thoughts: int
    """
    Thoughts and notes outside the trash.
    """
    pending_embedding: int
    """
    Those that are found only by keyword so far.
    """
    pending: int
    """
    Those that are not fully enriched.
    """
    failed: int
    """
    Jobs that were set aside. `/api/jobs/failed` lists them.
    """
    degraded: list[str]
    """
    A sentence for each thing that does not work as it should.
    """


class Stored(TypedDict):
    id: str
    type: Literal["observation", "insight", "procedure", "heuristic"]
    content: str
    tags: list[str]
    importance: float
    confidence: float
    provenance: str | None
    repo: str
    """
    The repository, shared space or pack that holds it.
    """
    source: str | None
    """
    The file or pack that it came from.
    """
    created_at: str
    superseded_by: str | None
    forget_after: str | None
    forgotten_at: str | None
    forget_reason: str | None
    repeat: bool
    """
    True if this text was there already: that memory was strengthened, and nothing was added.
    """
    similar: CodingMemoriesMemory | None
    note: str | None


class Subscription(TypedDict):
    id: str
    credential_id: str
    """
    The session or key that made it, and with which it ends.
    """
    created_at: str
    failure: str | None
    """
    Why the latest delivery failed, if it did.
    """


class SyncPlan(TypedDict):
    known: int
    """
    How many of its files had a thought.
    """
    unchanged: int
    moved: list[Arrived]
    """
    Known bytes at another path, or back again. Move them in this order.
    """
    changed: list[str]
    new: list[str]
    missing: list[Missing]
    elsewhere: bool
    """
    Whether the folder was never synced from this place.
    """


class Synced(TypedDict):
    outcome: Literal[
        "added",
        "adopted",
        "updated",
        "unchanged",
        "skipped",
        "moved",
        "restored",
        "trashed",
        "kept",
        "conflict",
    ]
    """
    `kept` was edited here, and so stays out of the trash. With `conflict`, both texts are notes.
    """
    thought_id: NotRequired[str | None]
    source: NotRequired[str | None]
    in_trash: NotRequired[bool]
    notes: NotRequired[list[str]]
    """
    What could not be read of the file.
    """


class TagCount(TypedDict):
    tag: str
    thoughts: int


class TagList(TypedDict):
    items: list[TagCount]


class TakeInFilesQuery(TypedDict):
    repo: str
    """
    The repository's name.
    """


class Task(TypedDict):
    id: str
    """
    The id of its thought.
    """
    space_id: str
    text: str
    status: Literal["open", "completed", "archived"]
    """
    `completed` also if a later thought has closed it.
    """
    closed_by: NotRequired[Closing | None]
    author: Literal["user", "agent"]
    due: str | None
    overdue: bool
    salience: float
    project_id: str | None
    project: str | None
    rank: NotRequired[int | None]
    """
    Its place in its project, from 1.
    """
    updated_at: str


class TaskPage(TypedDict):
    items: list[Task]
    next_cursor: NotRequired[str | None]


class Thought(TypedDict):
    id: str
    text: str
    raw_text: str
    """
    The text as it was first sent. No edit changes it.
    """
    title: str | None
    form: Literal["thought", "note", "file"]
    file: NotRequired[FileInfo | None]
    """
    With no caption, `text` is the file's name.
    """
    link: NotRequired[LinkInfo | None]
    captured_at: str
    space: str
    space_id: str
    category: str | None
    tags: list[str]
    status: Literal["open", "completed", "archived"]
    author: Literal["user", "agent"]
    thread: str | None
    speaker: str | None
    importance: float
    confidence: float
    enrichment: Literal["pending", "embedded", "done", "failed"]
    """
    `pending` is found by keyword, `embedded` by meaning too, and `done` is fully enriched.
    """
    version: int
    client_id: str | None
    supersedes: str | None
    superseded_by: str | None
    outdated_by: str | None
    """
    The later thought that leaves this one no longer true.
    """
    finished_by: NotRequired[str | None]
    """
    The later thought that reports this task done. Setting `status` to `open` reopens it.
    """
    forget_after: str | None
    trashed_at: str | None
    trash_reason: str | None
    origin: Literal["direct", "import", "intake", "pack", "sleep"]
    written_by: str | None
    """
    The name of the key or app that wrote it.
    """
    provenance: str | None
    source: str | None
    """
    The file or pack that it came from.
    """
    redacted: bool
    """
    Whether an import masked a secret in it.
    """
    undated: NotRequired[bool]
    """
    Whether it was imported with no date, so that `captured_at` is only when it came.
    """
    created_at: str
    updated_at: str


class ThoughtPage(TypedDict):
    items: list[Thought]
    next_cursor: NotRequired[str | None]


class TraceMemoryQuery(TypedDict):
    repo: str
    """
    The repository's name.
    """


class Trial(TypedDict):
    ok: bool
    detail: str
    seconds: float


class Tuning(TypedDict):
    notes: dict[str, float]
    """
    This account's weight of each signal, among thoughts that stand alone.
    """
    threads: dict[str, float]
    """
    The same, among the thoughts of a thread.
    """
    dialogue: dict[str, float]
    """
    The same, among turns between speakers.
    """
    nudges: dict[str, float]
    """
    How much of them is due to feedback.
    """
    lessons: int
    """
    How many echoes and fizzles have moved them.
    """


class Turn(TypedDict):
    role: Literal["user", "agent"]
    text: str
    """
    A prompt, or the answer with which the agent stopped. Never a tool's output.
    """
    at: NotRequired[str | None]


class Turns(TypedDict):
    agent: str
    session: str
    """
    The agent's own id for the conversation.
    """
    topic: NotRequired[str]
    """
    The prompt with which it began.
    """
    last_prompt: NotRequired[str]
    """
    The latest before these turns. The topic stands in for it.
    """
    turns: list[Turn]


class UnmountLayerQuery(TypedDict):
    space: str
    """
    The space that reads.
    """
    layer: str
    """
    The space or pack that it reads.
    """


class Upkeep(TypedDict):
    dry_run: NotRequired[bool]
    """
    Only count what would change.
    """


class Usage(TypedDict):
    hours: list[Hour]
    failures: int
    log: list[LogEntry]
    """
    The latest hundred entries.
    """
    spend: list[Spend]
    """
    The last thirty days.
    """


class Verdict(TypedDict):
    verdict: Literal["still_true", "outdated", "not_done", "done"]
    by: NotRequired[str | None]
    """
    For `outdated` and `done`: the later thought that says so.
    """


class Version(TypedDict):
    version: int
    text: str
    title: str | None
    written_at: str


class ActionPage(TypedDict):
    items: list[MemorySleepUndoableAction]
    next_cursor: NotRequired[str | None]


class AgentConversation(TypedDict):
    id: str
    """
    That of one of its memories.
    """
    thread: str
    last_at: str
    memories: list[CodingMemoriesMemory]


class AgentConversationPage(TypedDict):
    items: list[AgentConversation]
    next_cursor: NotRequired[str | None]


class Answer(TypedDict):
    kind: Literal["cited", "uncited", "excerpts", "nothing", "unfinished", "erased"]
    """
    `cited` and `uncited` are the LLM's words. `excerpts` quotes its first source, with the date.
    `nothing` has no source. `erased` drew on a thought that has since been purged.
    """
    text: NotRequired[str]
    quote: NotRequired[str | None]
    """
    For `excerpts`: the sentence that answers.
    """
    sources: NotRequired[list[Source]]
    actions: NotRequired[list[FeaturesChatSchemasAction]]
    degraded: NotRequired[list[str]]


class Batch(TypedDict):
    thoughts: list[Draft]


class BatchResult(TypedDict):
    id: NotRequired[str | None]
    created: NotRequired[bool | None]
    error: NotRequired[ProblemDetails | None]


class BatchResults(TypedDict):
    results: list[BatchResult]


class Change(TypedDict):
    text: NotRequired[str | None]
    title: NotRequired[str | None]
    tags: NotRequired[list[str] | None]
    status: NotRequired[Literal["open", "completed", "archived"] | None]
    category: NotRequired[str | None]
    """
    Null hands the choice back to enrichment.
    """
    thread: NotRequired[str | None]
    speaker: NotRequired[str | None]
    importance: NotRequired[float | None]
    confidence: NotRequired[float | None]
    captured_at: NotRequired[str | None]
    forget_after: NotRequired[str | None]
    version: NotRequired[int | None]
    """
    The version that this edit is based on. With no `base`, any later version makes the reply a 409.
    """
    base: NotRequired[Editable | None]
    """
    What you read of the fields that you change; `version` may stand for the text and the title.

    What others have changed since is then kept, and tags are merged. If both changed one field, it is a 409.
    """


class Check(TypedDict):
    name: Literal[
        "stale",
        "fizzles",
        "conflicts",
        "unconsolidated",
        "tag_concentration",
        "type_imbalance",
        "low_confidence",
        "missing_entities",
    ]
    affected: int
    suggestion: str | None
    examples: list[Example]


class CommunityDetail(TypedDict):
    id: str
    level: int
    """
    0 is a space's root, 1 a domain, 2 a leaf.
    """
    label: str
    summary: str
    parent_id: str | None
    space: str
    thoughts: int
    written_by: Literal["local", "llm"]
    """
    A local summary is made of quotations, one a line.
    """
    ancestors: list[Community]
    """
    The root first.
    """
    children: list[Community]
    entities: list[Entity]
    """
    Its most central ones.
    """
    bundle: list[Thought]
    """
    Its top thoughts.
    """


class ConnectedApp(TypedDict):
    id: str
    name: str
    returns_to: str
    """
    The host that it had the browser return to.
    """
    endpoint: str
    scopes: list[Scope]
    space_ids: list[str] | None
    created_at: str
    last_used_at: str


class ConnectedAppPage(TypedDict):
    items: list[ConnectedApp]
    next_cursor: NotRequired[str | None]


class Contents(TypedDict):
    file: FileInfo
    progress: float
    """
    From 0 to 1: how much of it has been read.
    """
    sections: list[Section]
    next_section: int | None
    """
    Give this as `section` for those that follow.
    """


class Credential(TypedDict):
    id: str
    name: str
    scopes: list[Scope]
    space_ids: list[str] | None
    """
    The spaces that it is limited to, or null for all.
    """
    created_at: str
    expires_at: str | None
    last_used_at: str | None


class CredentialPage(TypedDict):
    items: list[Credential]
    next_cursor: NotRequired[str | None]


class Doubt(TypedDict):
    kind: Literal["outdates", "finishes"]
    chance: float
    earlier: Thought
    later: Thought


class Doubts(TypedDict):
    items: list[Doubt]


class Event(TypedDict):
    id: str
    kind: Literal["deadline", "appointment", "milestone", "period", "reminder", "inferred_event"]
    start: str
    end: str
    """
    Exclusive: a whole day ends at the next midnight.
    """
    precision: Literal["exact", "day", "week", "month", "fuzzy"]
    all_day: bool
    timezone: str
    label: str
    """
    The sentence that gives it.
    """
    repeat: NotRequired[Repeat | None]
    other_start: NotRequired[str | None]
    """
    If its words do not say which half of the day is meant, its start in the other half.
    """
    guessed: NotRequired[bool]
    """
    Nobody has said yet which of the two is right.
    """
    thought_id: str


class EventPage(TypedDict):
    items: list[Event]
    next_cursor: NotRequired[str | None]


class Exchange(TypedDict):
    id: str
    conversation_id: str
    question: str
    answer: Answer
    asked_at: str


class FeaturesCodingLinkedReposLink(TypedDict):
    id: str
    target: Space
    relation: Literal[
        "depends-on", "uses-library", "forked-from", "related", "supports", "conflicts", "refines"
    ]
    target_memory_id: str | None


class History(TypedDict):
    versions: list[Version]
    """
    One page of them, oldest first. The first page ends with the present text.
    """
    next_cursor: NotRequired[str | None]
    """
    Gives the versions before these.
    """
    chain: list[Thought]
    """
    The thoughts that superseded one another, this one among them, oldest first.
    """


class Import(TypedDict):
    imported: NotRequired[int]
    """
    New thoughts and notes. In a dry run, those that would be.
    """
    updated: NotRequired[int]
    """
    Those that got a new text, tags or date.
    """
    redacted: NotRequired[int]
    """
    Those in which a secret was masked.
    """
    skipped_because: NotRequired[dict[str, Any]]
    error_count: NotRequired[int]
    errors: NotRequired[list[RecordError]]
    """
    The first 200.
    """
    preview: NotRequired[list[Sample]]
    """
    In a dry run, the first that would come in.
    """
    id: str
    name: str
    state: Literal["running", "done", "failed", "undoing", "undone"]
    """
    `done` means stored, and found by keyword. `failed` means that the file could not be read.
    """
    dry_run: bool
    format: str | None
    skipped: int
    """
    Records that were there already, or were left out on purpose.
    """
    progress: float
    """
    The share of the file that has been read.
    """
    searchable: int
    """
    Those that are found by meaning so far.
    """
    embedding: int
    """
    Those that still wait for that.
    """
    llm_estimate: CostEstimate | None
    """
    What enriching it with your LLM would use. None is used until that is accepted.
    """
    llm_accepted: bool
    created_at: str
    finished_at: str | None


class ImportPage(TypedDict):
    items: list[Import]
    next_cursor: NotRequired[str | None]


class InstalledPack(TypedDict):
    space: Space
    name: str | None
    version: str
    author: str | None
    description: str | None
    memories: int


class InstalledPackPage(TypedDict):
    items: list[InstalledPack]
    next_cursor: NotRequired[str | None]


class KeyRequest(TypedDict):
    name: NotRequired[str]
    """
    Thoughts that the key writes record this name.
    """
    scopes: NotRequired[list[Scope]]
    spaces: NotRequired[list[str]]
    """
    Limits the key to these spaces, which must exist. Empty means all.
    """
    expires_at: NotRequired[str | None]


class Layer(TypedDict):
    space: Space
    kind: Literal["shared", "base"]
    """
    `base` for a pack, and `shared` for any other space.
    """


class LayerPage(TypedDict):
    items: list[Layer]
    next_cursor: NotRequired[str | None]


class Lineage(TypedDict):
    chain: list[CodingMemoriesMemory]
    """
    The memories that superseded one another, oldest first.
    """
    versions: list[Version]
    """
    The latest edits of the one that was asked for.
    """
    next_cursor: NotRequired[str | None]
    """
    Gives the earlier ones, at /api/thoughts/{id}/history.
    """


class LinkPage(TypedDict):
    items: list[FeaturesCodingLinkedReposLink]
    next_cursor: NotRequired[str | None]


class LlmChoice(TypedDict):
    url: NotRequired[str | None]
    """
    An OpenAI-compatible endpoint, such as https://openrouter.ai/api/v1.
    """
    model: NotRequired[str | None]
    api_key: NotRequired[str | None]
    """
    Left out, the saved key stays, as long as the URL does. An empty one removes it.
    """
    purposes: NotRequired[list[Purpose]]
    input_price: NotRequired[float]
    """
    The cost of a million tokens read.
    """
    output_price: NotRequired[float]
    """
    The cost of a million tokens written.
    """
    monthly_tokens: NotRequired[int | None]
    monthly_cost: NotRequired[float | None]


class LlmSetup(TypedDict):
    own: NotRequired[bool]
    url: NotRequired[str | None]
    model: NotRequired[str | None]
    """
    Null when there is no LLM.
    """
    has_key: NotRequired[bool]
    purposes: NotRequired[list[Purpose]]
    input_price: NotRequired[float]
    output_price: NotRequired[float]
    monthly_tokens: NotRequired[int | None]
    monthly_cost: NotRequired[float | None]


class MemoryMap(TypedDict):
    points: list[Point]
    communities: list[Region]
    """
    The largest first.
    """
    truncated: bool
    """
    Whether only the latest 1,500 thoughts are shown.
    """


class MonthUsage(TypedDict):
    month: str
    tokens: int
    cost: float
    items: list[PurposeUsage]


class Neighbourhood(TypedDict):
    entity: Entity
    related: list[Related]
    thought_ids: list[str]
    events: list[Event]


class NoteLinks(TypedDict):
    linked: list[Thought]
    suggested: list[Thought]
    """
    Thoughts that enrichment found to be close to the note.
    """


class Profile(TypedDict):
    items: list[ProfileLine]


class Project(TypedDict):
    id: str
    """
    The id of its entity.
    """
    label: str
    space: str
    space_id: str
    status: Literal["active", "someday", "completed"]
    author: Literal["user", "agent"]
    target_date: str | None
    overdue: bool
    """
    Its own date has passed, or that of an open task or milestone.
    """
    stalled: bool
    """
    It is active, and is overdue or has not moved for two weeks.
    """
    moved_at: str
    open_task_count: int
    next_action: Task | None
    """
    Its first open task.
    """
    tasks: list[Task]
    milestones: list[Milestone]


class ProjectChange(TypedDict):
    label: NotRequired[str | None]
    status: NotRequired[Literal["active", "someday", "completed"] | None]
    target_date: NotRequired[str | None]
    """
    Null clears it.
    """
    base: NotRequired[ProjectFields | None]
    """
    What you read of the fields that you change. If another edit has changed one since, it is a 409.
    """


class ProjectList(TypedDict):
    items: list[Project]


class Quality(TypedDict):
    score: float
    """
    From 0 to 1.
    """
    memories: int
    checks: list[Check]


class Recalled(TypedDict):
    results: list[Result]
    degraded: list[str]
    """
    A sentence for each thing that made this answer worse than it should be.
    """


class Reminders(TypedDict):
    public_key: str
    """
    The `applicationServerKey` to subscribe with.
    """
    items: list[Subscription]


class Run(TypedDict):
    id: str
    user_id: str
    space_id: str | None
    """
    Null if it is for every space.
    """
    plan: Literal["night", "maintenance", "insights"]
    scheduled: bool
    """
    Whether the clock started it.
    """
    dry_run: bool
    state: Literal["queued", "running", "done", "failed"]
    error: str | None
    """
    The code of a failure. The queue tries again, from the step that failed.
    """
    steps: list[Step]
    created_at: str
    started_at: str | None
    finished_at: str | None


class RunPage(TypedDict):
    items: list[Run]
    next_cursor: NotRequired[str | None]


class Understanding(TypedDict):
    category: str | None
    one_liner: NotRequired[str | None]
    summary: NotRequired[str | None]
    hint: NotRequired[str | None]
    parts: NotRequired[list[Part]]
    entities: list[Entity]
    events: list[Event]
    links: list[MemoryEnrichUnderstandingLink]
    source: Literal["local", "llm"] | None
    llm_failed: bool
    """
    The LLM was asked and failed, so this is the local result.
    """


class Consolidation(TypedDict):
    state: Literal["queued", "running", "done", "failed"]
    dry_run: bool
    steps: list[Step]
    runs: list[Run]


class Conversation(TypedDict):
    id: str
    title: str
    updated_at: str
    exchanges: list[Exchange]


class Plan(TypedDict):
    planned_by: Literal["llm", "dates"]
    summary: str
    tasks_added: int
    project: Project
    memories: list[ProjectsPlanMemory]
    """
    What the memory holds about the project, besides its tasks.
    """
    degraded: list[str]
