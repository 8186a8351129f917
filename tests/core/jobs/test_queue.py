import asyncio
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import product
from uuid import uuid4

import pytest

from tests.users import until
from thoughtkeep.core.errors import DatabaseUnavailable, Problem
from thoughtkeep.core.jobs import queue, worker
from thoughtkeep.core.jobs.kinds import JobKind, NotYet
from thoughtkeep.core.jobs.queue import Priority, claim, enqueue
from thoughtkeep.core.jobs.worker import Worker


@pytest.fixture
def kind():
    """A name that the server's own worker does not serve."""
    return f"test-{uuid4()}"


async def add(user, kind, count, **options):
    subjects = [uuid4() for _ in range(count)]
    async with user.tenant.transaction() as db:
        await enqueue(db, kind, subjects, **options)
    return subjects


async def jobs(user, kind):
    async with user.tenant.transaction() as db:
        return await db.all("SELECT * FROM job WHERE kind = :kind ORDER BY id", kind=kind)


async def drained(user, kind):
    return all(job.dead_at for job in await jobs(user, kind))


def recorder(name, seen, **options):
    async def run(tenant, subjects):
        seen.append((tenant.id, subjects))

    return JobKind(name, run, **options)


async def test_a_rolled_back_transaction_queues_nothing(user, kind):
    with pytest.raises(ZeroDivisionError):
        async with user.tenant.transaction() as db:
            await enqueue(db, kind, [uuid4()])
            raise ZeroDivisionError
    assert await jobs(user, kind) == []


async def test_tenants_take_turns_and_each_is_served_in_order(runtime, user, other_user, kind):
    backlog, single = await add(user, kind, 50), await add(other_user, kind, 1)
    seen = []
    async with Worker(runtime, [recorder(kind, seen, batch=10, concurrency=1)]).running():
        await until(lambda: drained(user, kind))
    assert (other_user.id, single) in seen[:2]
    assert [each for owner, batch in seen if owner == user.id for each in batch] == backlog


async def test_live_jobs_go_before_bulk_ones(runtime, user, kind):
    await add(user, kind, 5, priority=Priority.BULK)
    live = await add(user, kind, 1)
    assert (await claim(runtime, [recorder(kind, [], batch=10)])).subjects == live


async def test_a_kind_yields_only_to_its_own_tenant_at_its_own_priority(runtime, user, other_user, kind):
    urgent, patient = recorder(f"{kind}-urgent", []), [recorder(kind, [], yields_to=f"{kind}-urgent")]
    await add(user, urgent.name, 1, priority=Priority.BULK)
    held = await add(user, kind, 1, priority=Priority.BULK)
    free = [await add(user, kind, 1), await add(other_user, kind, 1, priority=Priority.BULK)]
    assert [(await claim(runtime, patient)).subjects for _ in free] == free
    assert await claim(runtime, patient) is None
    async with user.tenant.transaction() as db:
        await queue.finish(db, await claim(runtime, [urgent]))
    assert (await claim(runtime, patient)).subjects == held


async def test_two_workers_never_run_one_job_twice(runtime, user, other_user, kind):
    queued = await add(user, kind, 60) + await add(other_user, kind, 60)
    seen = []
    kinds = [recorder(kind, seen, batch=7)]
    async with Worker(runtime, kinds).running(), Worker(runtime, kinds).running():
        await until(lambda: drained(user, kind))
        await until(lambda: drained(other_user, kind))
    assert sorted(each for _, batch in seen for each in batch) == sorted(queued)


async def test_a_stream_of_jobs_is_gathered_but_not_for_ever(runtime, user, kind, monkeypatch):
    monkeypatch.setattr(worker, "GATHER_SECONDS", 0.5)
    seen = []
    async with Worker(runtime, [recorder(kind, seen, batch=100_000)]).running(), asyncio.timeout(30):
        while all(len(batch) == 1 for _, batch in seen):
            await add(user, kind, 1)
        await until(lambda: drained(user, kind))
    assert max(len(batch) for _, batch in seen) > 1


async def test_an_endless_stream_holds_up_no_lane_that_is_waiting(
    runtime, user, other_user, kind, monkeypatch
):
    for each, priority in product((user, other_user), Priority):
        await add(each, kind, 2, priority=priority)
    seen = []
    flooded = Worker(runtime, [recorder(kind, seen, batch=10)])
    monkeypatch.setattr(flooded, "_gather", partial(until, lambda: flooded._hurry))
    async with flooded.running():
        await until(lambda: len(seen) == 4)


async def test_a_delayed_job_holds_up_no_other(runtime, user, kind):
    await add(user, kind, 1, delay=timedelta(hours=1))
    due = await add(user, kind, 2)
    assert (await claim(runtime, [recorder(kind, [], batch=10)])).subjects == due


async def test_a_worker_wakes_for_a_delayed_job_and_for_a_lease_that_runs_out(
    runtime, user, kind, monkeypatch
):
    monkeypatch.setattr(worker, "LONGEST_SILENCE_SECONDS", 3_600)
    monkeypatch.setattr(queue, "LEASE", timedelta(seconds=0.3))
    abandoned, seen = await add(user, kind, 1), []
    kinds = [recorder(kind, seen)]
    await claim(runtime, kinds)
    async with Worker(runtime, kinds).running():
        await until(lambda: seen)
        delayed = await add(user, kind, 1, delay=timedelta(seconds=0.3))
        await until(lambda: (user.id, delayed) in seen)
    assert seen[0] == (user.id, abandoned)


async def test_a_worker_listens_again_after_its_connection_is_cut(runtime, user, kind, admin_db, monkeypatch):
    monkeypatch.setattr(worker, "LONGEST_SILENCE_SECONDS", 3_600)
    monkeypatch.setattr(worker, "RETRY_SECONDS", 0.05)
    listeners = "SELECT coalesce(array_agg(pid), '{}') FROM pg_stat_activity WHERE query LIKE 'LISTEN%'"
    # The server's own worker has a connection too, as the same role.
    known, seen = set(await admin_db.fetchval("SELECT array_agg(pid) FROM pg_stat_activity")), []

    async def new_listeners():
        return set(await admin_db.fetchval(listeners)) - known

    async with Worker(runtime, [recorder(kind, seen)]).running():
        (cut,) = await until(new_listeners)
        known.add(cut)
        await admin_db.execute("SELECT pg_terminate_backend($1)", cut)
        await until(new_listeners)
        subjects = await add(user, kind, 1)
        await until(lambda: seen)
    assert seen == [(user.id, subjects)]


async def test_a_bad_job_is_set_aside_alone_and_can_be_retried(runtime, settings, user, kind, monkeypatch):
    monkeypatch.setattr(settings, "max_job_attempts", 2)
    subjects = await add(user, kind, 5)
    bad, done = {subjects[1]}, []

    async def run(tenant, batch):
        if bad & set(batch):
            raise ValueError("a user's words")
        done.extend(batch)

    async with Worker(runtime, [JobKind(kind, run, batch=5)]).running():
        await until(lambda: drained(user, kind))
        assert done == [subjects[0], *subjects[2:]]
        (failed,) = (await user.call("GET", "/api/jobs/failed"))["items"]
        assert (failed["subject"], failed["error"]) == (str(subjects[1]), "ValueError")
        assert (await user.status())["failed"] == 1
        bad.clear()
        assert await user.call("POST", "/api/jobs/retry") == {"retried": 1}
        await until(lambda: subjects[1] in done)


@pytest.mark.parametrize("count", [1, 3])
async def test_a_failed_job_waits_as_long_as_its_provider_asks(runtime, user, kind, count):
    await add(user, kind, count)
    start = datetime.now(UTC)

    async def run(tenant, batch):
        raise Problem("Too many calls.", retry_after=600)

    async def failed():
        return all(job.error for job in await jobs(user, kind))

    async with Worker(runtime, [JobKind(kind, run, batch=5)]).running():
        await until(failed)
    waiting = [(job.attempts, job.run_at >= start + timedelta(seconds=600)) for job in await jobs(user, kind)]
    assert waiting == [(1, True)] * count


async def test_a_job_that_keeps_killing_its_worker_is_set_aside(runtime, settings, user, kind, monkeypatch):
    monkeypatch.setattr(queue, "LEASE", timedelta(seconds=-1))
    killer, innocent = await add(user, kind, 2)
    claimed = [
        (await claim(runtime, [recorder(kind, [], batch=5)])).subjects
        for _ in range(settings.max_job_attempts + 1)
    ]
    assert claimed == [[killer, innocent], *[[killer]] * (settings.max_job_attempts - 1), [innocent]]
    assert [job.error for job in await jobs(user, kind)] == ["worker_died", None]


async def test_a_worker_that_lost_its_lease_cannot_settle(runtime, user, kind, admin_db):
    await add(user, kind, 1)
    stale = await claim(runtime, [recorder(kind, [], batch=1)])
    assert await claim(runtime, [recorder(kind, [], batch=1)]) is None
    await admin_db.execute("UPDATE lane SET lease_until = now() WHERE kind = $1", kind)
    fresh = await claim(runtime, [recorder(kind, [], batch=1)])
    async with user.tenant.transaction() as db:
        assert (await queue.release(db, stale), await queue.release(db, fresh)) == (False, True)


async def test_the_heartbeat_extends_a_long_jobs_lease(runtime, user, kind, admin_db, monkeypatch):
    monkeypatch.setattr(worker, "HEARTBEAT_SECONDS", 0.05)
    await add(user, kind, 1)
    started, may_finish = asyncio.Event(), asyncio.Event()

    async def run(tenant, subjects):
        started.set()
        await may_finish.wait()

    async with Worker(runtime, [JobKind(kind, run)]).running():
        await started.wait()
        first = await admin_db.fetchval("SELECT lease_until FROM lane WHERE kind = $1", kind)
        await until(
            lambda: admin_db.fetchval("SELECT lease_until > $2 FROM lane WHERE kind = $1", kind, first)
        )
        may_finish.set()
    assert await jobs(user, kind) == []


@pytest.mark.parametrize("how", ["waits", "is stopped"])
async def test_a_job_that_could_not_run_loses_no_attempt(runtime, user, kind, how, monkeypatch):
    monkeypatch.setattr(worker, "DRAIN_SECONDS", 0.01 if how == "is stopped" else 60)
    await add(user, kind, 1)
    started = asyncio.Event()

    async def run(tenant, subjects):
        started.set()
        if how == "waits":
            raise NotYet(3_600)
        await asyncio.Event().wait()

    async with Worker(runtime, [JobKind(kind, run)]).running():
        await started.wait()
    assert [(job.attempts, job.lease, job.error) for job in await jobs(user, kind)] == [(0, None, None)]


async def test_followers_get_the_subjects_or_one_job_for_the_tenant(runtime, user, kind):
    subjects, followed = await add(user, kind, 3), []
    kinds = [
        recorder(kind, []),
        recorder(f"{kind}-next", followed, after=(kind,)),
        recorder(f"{kind}-later", [], after=(kind,), whole_tenant=True, concurrency=0),
    ]
    async with Worker(runtime, kinds).running():
        await until(lambda: len(followed) == 3)
    assert [batch for _, batch in followed] == [[each] for each in subjects]
    assert [job.subject for job in await jobs(user, f"{kind}-later")] == [None]


async def test_an_outage_that_outlasts_a_job_costs_it_no_attempt(runtime, user, kind, monkeypatch):
    monkeypatch.setattr(worker, "RETRY_SECONDS", 0.01)
    await add(user, kind, 1)
    release, refusals, attempts = queue.release, iter(range(3)), []

    async def release_once_it_is_back(db, batch):
        if batch.kind == kind and next(refusals, None) is not None:
            raise DatabaseUnavailable("The database is down.")
        return await release(db, batch)

    async def run(tenant, subjects):
        attempts.extend(job.attempts for job in await jobs(user, kind))
        if len(attempts) == 1:
            raise DatabaseUnavailable("The database is down.")

    monkeypatch.setattr(queue, "release", release_once_it_is_back)
    async with Worker(runtime, [JobKind(kind, run)]).running():
        await until(lambda: drained(user, kind))
    assert attempts == [1, 1]
