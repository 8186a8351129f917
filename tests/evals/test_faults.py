"""Short versions of the trials in `evals/faults/`."""

import asyncio
import random

from evals.faults.activities import Uploading
from evals.faults.bodies import fuzz
from evals.faults.findings import Findings
from evals.faults.formats import formats
from evals.faults.kills import kills
from evals.user import User


async def test_kills_in_use_and_in_an_upgrade_lose_nothing():
    findings = await asyncio.to_thread(kills, times=8, seed=0)
    assert findings.faults == []
    assert findings.values["kills"] >= 8


async def test_the_audit_sees_what_is_lost_doubled_or_changed(user, tmp_path):
    uploads = Uploading(User(user.url, str(user.id), user.api_key), random.Random(0), tmp_path)
    await asyncio.to_thread(uploads.work)
    (name,) = uploads.files
    await user.capture(name)
    await user.settled()
    uploads.files[name] = "another hash"
    uploads.acknowledged.add("never sent")
    assert +await asyncio.to_thread(uploads.check) == {"lost": 1, "doubled": 1, "files_changed": 1}


async def test_damaged_files_are_read_or_refused():
    findings = await asyncio.to_thread(formats, examples=10, seed=0)
    assert findings.faults == []
    assert 0 < findings.values["taken"] < findings.values["inputs"]


async def test_odd_bodies_are_taken_or_refused(user, settings, monkeypatch):
    for name in ("llm_allow_private", "link_allow_private"):
        monkeypatch.setattr(settings, name, True)
    findings = Findings()
    await asyncio.to_thread(fuzz, findings, User(user.url, str(user.id), user.api_key), examples=2, seed=0)
    assert findings.faults == []
    assert 0 < findings.values["taken"] < findings.values["inputs"]
