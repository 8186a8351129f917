import pytest

from thoughtkeep.core.jobs.kinds import NotYet
from thoughtkeep.memory.facts import jobs


async def test_a_model_that_arrives_during_the_job_is_not_taken_for_missing(user, runtime, monkeypatch):
    with monkeypatch.context() as still_loading:
        still_loading.setattr(runtime.models, "loading", lambda _: True)
        still_loading.setattr(runtime.models, "gist_model", lambda _: None)

        async def arrive(*_):
            still_loading.undo()

        still_loading.setattr(jobs, "follow_edits", arrive)
        with pytest.raises(NotYet):
            await jobs.conclude(user.tenant, [])
