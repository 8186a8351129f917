"""How a feature declares its background work."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from enum import StrEnum
from uuid import UUID

from thoughtkeep.core.runtime import Runtime
from thoughtkeep.core.tenant import Tenant


class Job(StrEnum):
    """The name of every kind of job, as it is stored. docs/architecture.md draws their order."""

    IMPORT = "import"
    FETCH_LINK = "fetch_link"
    READ_FILE = "read_file"
    EMBED = "embed"
    CONCLUDE = "conclude"
    ENRICH = "enrich"
    IMPROVE = "improve"
    EMBED_DERIVED = "embed_derived"
    CHANGED = "changed"
    DROP_PURGED = "drop_purged"
    PLAN_REFRESH = "plan_refresh"
    SLEEP = "sleep"
    LEARN_WORDS = "learn_words"
    REANALYSE = "reanalyse"
    REINDEX = "reindex"
    REINDEX_DERIVED = "reindex_derived"
    REREAD = "reread"
    REFRESH_INDEX = "refresh_index"
    VACUUM_VECTORS = "vacuum_vectors"
    REMIND = "remind"
    BACKUP = "backup"
    RECORD_ERASURES = "record_erasures"
    FINISH_RESTORE = "finish_restore"
    MOVE_MASTER_KEY = "move_master_key"


@dataclass(frozen=True)
class JobKind:
    """Work for one tenant. It may be run again after a crash, so it must be safe to repeat."""

    name: Job
    run: Callable[[Tenant, list[UUID]], Awaitable[object]]
    batch: int = 1
    after: tuple[Job, ...] = ()
    """Kinds whose finished jobs enqueue this one, with the same subjects and priority."""
    whole_tenant: bool = False
    """If set, those enqueue one job with no subject instead, unless one already waits."""
    concurrency: int = 2
    """How many lanes of this kind one worker serves at once."""
    yields_to: Job | None = None
    """A more urgent kind. This one waits while the tenant has such jobs due, at the same priority."""


@dataclass(frozen=True)
class ServerJobKind:
    """Work that belongs to no tenant, such as a backup. It is enqueued for `queue.SERVER`."""

    name: Job
    run: Callable[[Runtime], Awaitable[object]]
    batch: int = 1
    concurrency: int = 1


class NotYet(Exception):
    """Raised by a job that must wait, for a model say. It costs the job no attempt."""

    def __init__(self, seconds: float) -> None:
        super().__init__(seconds)
        self.seconds = seconds


class Futile(Exception):
    """Raised, with a failure's code, if another attempt would not help. The batch is set aside at once."""
