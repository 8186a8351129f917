"""Nights at a chosen clock, and a way to see whether one changed anything."""

from datetime import UTC, datetime, timedelta

from thoughtkeep.memory.sleep.changes import note_changes
from thoughtkeep.memory.sleep.perform import perform
from thoughtkeep.memory.sleep.runs import get_run
from thoughtkeep.memory.spaces.spaces import ensure_space

NOW = datetime.now(UTC)

TOPICS = [
    "Priya Raman booked our flights to Lisbon.",
    "Priya Raman found a quiet hotel in Lisbon, near Alfama.",
    "In Lisbon I want to walk through Alfama at dawn.",
    "Tomas Berg says Acme will move its billing to Stripe.",
    "Acme hired Tomas Berg to run the migration.",
    "Stripe raised its fees, which worries Acme.",
]
FLAKY = [
    "The checkout test fails when the cache is cold.",
    "Parallel workers race for the same temporary folder.",
    "A slow mock server makes the login test time out.",
    "The clock is not frozen in the invoice test.",
    "Random ordering exposes a leaked database row.",
]


def days_ago(days):
    return (NOW - timedelta(days=days)).isoformat()


async def remember(user, texts, **fields):
    """Capture texts or drafts, wait until they are enriched, and give their ids."""
    drafts = [fields | (text if isinstance(text, dict) else {"text": text}) for text in texts]
    results = (await user.call("POST", "/api/thoughts/batch", {"thoughts": drafts}))["results"]
    assert all("id" in result for result in results), results
    await user.settled()
    return [result["id"] for result in results]


async def observe(user, texts, space="repo", **fields):
    """The same, as an agent's observations in a repository."""
    async with user.tenant.transaction() as db:
        await ensure_space(db, user.tenant, space, "repository")
    return await remember(
        user, texts, **{"space": space, "author": "agent", "category": "observation"} | fields
    )


async def sleep(user, now=None, *, dry_run=False):
    """A whole night, whose clock is the run's start."""
    async with user.tenant.transaction() as db:
        run_id = await db.value(
            "INSERT INTO sleep_run (plan, dry_run, started_at) VALUES ('night', :dry_run, :now) RETURNING id",
            dry_run=dry_run,
            now=now,
        )
    await perform(user.tenant, run_id)
    await user.settled()
    return await get_run(user.tenant, run_id)


def changes(run):
    return {
        f"{step.name}.{name}": count for step in run.steps for name, count in step.counts.items() if count
    }


async def live(user, **filters):
    return {
        each["id"]: each for each in (await user.call("GET", "/api/thoughts", limit=100, **filters))["items"]
    }


async def actions(user, run):
    return (await user.call("GET", f"/api/sleep/runs/{run.id}/actions"))["items"]


async def note_everything(user):
    """The next night looks at all that there is."""
    async with user.tenant.transaction() as db:
        await note_changes(db, await db.column("SELECT id FROM thought UNION ALL SELECT id FROM entity"))


async def everything(user):
    """Every row that the user has, the records of jobs, runs and changes apart."""
    async with user.tenant.transaction() as db:
        tables = await db.column(
            "SELECT tablename FROM pg_policies WHERE policyname = 'tenant'"
            " AND tablename NOT IN ('job', 'lane', 'sleep_run', 'sleep_change',"
            " 'credential', 'activity', 'activity_hour')"
        )
        return {table: set(await db.column(f"SELECT t::text FROM {table} t")) for table in tables}
