"""Generated from /api/schema by `sdk/run.sh generate`. Do not edit."""

from __future__ import annotations

from typing import Literal, NotRequired, TypeAlias, TypedDict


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


class BrowserKeys(TypedDict):
    p256dh: str
    auth: str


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
    The version that this edit is based on. If the thought has moved on, the reply is a 409.
    """


class Confirmation(TypedDict):
    text: str
    version: int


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


Reason: TypeAlias = str


Reason1: TypeAlias = None


class DeleteThoughtQuery(TypedDict):
    purge: NotRequired[bool]
    reason: NotRequired[Reason | Reason1]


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


class Event(TypedDict):
    id: str
    thought_id: str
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


class EventPage(TypedDict):
    items: list[Event]
    next_cursor: NotRequired[str | None]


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


class Feedback(TypedDict):
    used: bool
    """
    True for an echo: the thought helped. False for a fizzle: it was wrong or beside the point.
    """


class GetGraphQuery(TypedDict):
    space: NotRequired[str | None]
    limit: NotRequired[int]
    """
    The most entities.
    """


class Health(TypedDict):
    status: NotRequired[Literal["ok"]]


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


class Link(TypedDict):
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
    form: NotRequired[Literal["thought", "note"] | None]
    since: NotRequired[str | None]
    until: NotRequired[str | None]
    view: NotRequired[Literal["live", "trash", "superseded", "expired", "all"]]


class Merger(TypedDict):
    ids: list[str]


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


class Part(TypedDict):
    text: str
    category: str | None


class Picture(TypedDict):
    nodes: list[Entity]
    edges: list[Edge]
    truncated: bool


class ProblemDetails(TypedDict):
    type: str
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


class PushDetails(TypedDict):
    endpoint: str
    keys: BrowserKeys


Space: TypeAlias = str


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
    spaces: NotRequired[list[Space]]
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
    form: NotRequired[Literal["thought", "note"] | None]
    """
    Only thoughts, or only notes.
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


class Result(TypedDict):
    id: str
    text: str
    raw_text: str
    """
    The text as it was first sent. No edit changes it.
    """
    title: str | None
    form: Literal["thought", "note"]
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
    created_at: str
    updated_at: str
    score: float
    """
    From 0 to 1. All scores are low when nothing answers the question.
    """
    passage: str
    """
    The part of the text that matched, which for a short thought is all of it.
    """
    layer: str | None
    """
    The name of its space, if that was searched only as a read-only layer.
    """
    outdated_by: str | None
    """
    A newer thought that seems to give another value for the same fact.
    """
    signals: dict[str, float] | None
    """
    With `explain`: what each signal added to its relevance, compared with the average candidate.
    """


class Retried(TypedDict):
    retried: int


class RetryRequest(TypedDict):
    ids: NotRequired[list[int] | None]
    """
    All failed jobs, by default.
    """


Scope: TypeAlias = Literal["read:all", "write:observations", "write:all", "admin"]


class SpaceSummary(TypedDict):
    id: str
    name: str
    kind: Literal["personal", "repository", "pack"]
    thoughts: int


class SpaceSummaryPage(TypedDict):
    items: list[SpaceSummary]
    next_cursor: NotRequired[str | None]


class Standing(TypedDict):
    id: str
    importance: float
    confidence: float
    echoes: int
    fizzles: int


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


class TagCount(TypedDict):
    tag: str
    thoughts: int


class TagList(TypedDict):
    items: list[TagCount]


class Thought(TypedDict):
    id: str
    text: str
    raw_text: str
    """
    The text as it was first sent. No edit changes it.
    """
    title: str | None
    form: Literal["thought", "note"]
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
    created_at: str
    updated_at: str


class ThoughtPage(TypedDict):
    items: list[Thought]
    next_cursor: NotRequired[str | None]


class Tuning(TypedDict):
    weights: dict[str, float]
    """
    The weight of each signal for this account.
    """
    defaults: dict[str, float]
    lessons: int
    """
    How many echoes and fizzles have moved them.
    """


class Understanding(TypedDict):
    category: str | None
    one_liner: NotRequired[str | None]
    summary: NotRequired[str | None]
    hint: NotRequired[str | None]
    parts: NotRequired[list[Part]]
    entities: list[Entity]
    events: list[Event]
    links: list[Link]
    source: Literal["local", "llm"] | None
    llm_failed: bool
    """
    The LLM was asked and failed, so this is the local result.
    """


class Version(TypedDict):
    version: int
    text: str
    title: str | None
    written_at: str


class Batch(TypedDict):
    thoughts: list[Draft]


class BatchResult(TypedDict):
    id: NotRequired[str | None]
    created: NotRequired[bool | None]
    error: NotRequired[ProblemDetails | None]


class BatchResults(TypedDict):
    results: list[BatchResult]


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


class History(TypedDict):
    versions: list[Version]
    """
    Oldest first. The last is the present text.
    """
    chain: list[Thought]
    """
    The thoughts that superseded one another, this one among them, oldest first.
    """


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


class Neighbourhood(TypedDict):
    entity: Entity
    related: list[Related]
    thought_ids: list[str]
    events: list[Event]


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
