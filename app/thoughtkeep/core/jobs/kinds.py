"""How a feature declares its background work."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from thoughtkeep.core.runtime import Runtime
from thoughtkeep.core.tenant import Tenant


@dataclass(frozen=True)
class JobKind:
    """Work for one tenant. It may be run again after a crash, so it must be safe to repeat."""

    name: str
    run: Callable[[Tenant, list[UUID]], Awaitable[object]]
    batch: int = 1
    after: tuple[str, ...] = ()
    """Kinds whose finished jobs enqueue this one, with the same subjects and priority."""
    debounce: timedelta | None = None
    """If set, those enqueue one job with no subject, this much later, unless one already waits."""
    concurrency: int = 2
    """How many lanes of this kind one worker serves at once."""
    yields_to: str | None = None
    """A more urgent kind. This one waits while the tenant has such jobs due, at the same priority."""


@dataclass(frozen=True)
class ServerJobKind:
    """Work that belongs to no tenant, such as a backup. It is enqueued for `queue.SERVER`."""

    name: str
    run: Callable[[Runtime], Awaitable[object]]
    batch: int = 1
    concurrency: int = 1


class NotYet(Exception):
    """Raised by a job that must wait, for a model say. It costs the job no attempt."""

    def __init__(self, seconds: float) -> None:
        super().__init__(seconds)
        self.seconds = seconds
