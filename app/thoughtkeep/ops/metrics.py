"""Prometheus metrics. Those of requests are this process's; the rest describe the whole store."""

from datetime import UTC, datetime

from prometheus_client import CollectorRegistry, Gauge, Histogram, ProcessCollector, generate_latest

from thoughtkeep.core.runtime import Runtime
from thoughtkeep.ops.backup.nightly import backup_state

_PROCESS = CollectorRegistry()
ProcessCollector(registry=_PROCESS)
_REQUESTS = Histogram(
    "thoughtkeep_request_seconds",
    "Time taken to answer a request.",
    ("method", "route", "status"),
    registry=_PROCESS,
)
# A client chooses the method, and must not be able to make new series at will.
_METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}


def observe_request(method: str, route: str, status: int, seconds: float) -> None:
    """Count a request. The route is its template, never the path as it was asked for."""
    _REQUESTS.labels(method if method in _METHODS else "OTHER", route, status).observe(seconds)


async def render_metrics(runtime: Runtime) -> str:
    """Every metric, in Prometheus's text format."""
    async with runtime.database.shared() as db:
        queues = await db.all(
            "SELECT kind, sum(waiting) AS waiting, sum(failed) AS failed, min(oldest) AS oldest"
            " FROM queue_overview() GROUP BY kind"
        )
        accounts = await db.value("SELECT count(*) FROM list_accounts()")
        size = await db.value("SELECT pg_database_size(current_database())")
    backups = await backup_state(runtime)
    now = datetime.now(UTC)
    store = CollectorRegistry()

    def gauge(name: str, meaning: str, *labels: str) -> Gauge:
        return Gauge(f"thoughtkeep_{name}", meaning, labels, registry=store)

    gauge("accounts", "Accounts.").set(accounts)
    gauge("database_bytes", "Size of the database.").set(size)
    gauge("models_missing", "English models that are not loaded.").set(len(runtime.models.degraded("en")))
    gauge("backup_failed", "1 if the last backup failed.").set(backups.failure is not None)
    gauge("backup_age_seconds", "Time since the last backup.").set((now - backups.fresh_at).total_seconds())
    waiting = gauge("jobs_waiting", "Jobs that wait or run.", "kind")
    failed = gauge("jobs_failed", "Jobs that were set aside.", "kind")
    delay = gauge("jobs_delay_seconds", "How long the oldest job has been due.", "kind")
    for queue in queues:
        waiting.labels(queue.kind).set(queue.waiting)
        failed.labels(queue.kind).set(queue.failed)
        delay.labels(queue.kind).set(max((now - (queue.oldest or now)).total_seconds(), 0))
    return (generate_latest(_PROCESS) + generate_latest(store)).decode()
