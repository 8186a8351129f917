import json

from tests.memory.facts.lives import ALLERGY, NEW_HOME, OLD_HOME, edit, outdated_by, profile, settle
from thoughtkeep.memory.capture.write import capture
from thoughtkeep.memory.thoughts.rows import Arrival
from thoughtkeep.memory.thoughts.schemas import Draft

FILING = {"category": "observation", "one_liner": "", "summary": "", "hint": ""}
RESULTS = "The clinic rang, all clear"


async def after(user, llm, earlier, later, proven=True, **said):
    old = await user.capture(earlier, captured_at="2025-01-10")
    await user.settled()
    await llm.serve(user, "enrich")
    if proven:
        await llm.prove(user)
    llm.always(FILING | said)
    new = await user.capture(later, captured_at="2025-06-10")
    await user.settled()
    return old["id"], new["id"]


async def test_the_llm_draws_the_same_conclusions_and_the_user_has_the_last_word(user, llm):
    old, new = await after(user, llm, ALLERGY, RESULTS, lasting="fact", topic="Allergy", outdates=[1, 9])
    assert (await outdated_by(user, old), await profile(user), len(llm.requests)) == (new, [RESULTS], 1)
    await settle(user, old, "still_true")
    await edit(user, new, text=f"{RESULTS}!")
    assert await outdated_by(user, old) is None


async def test_a_mark_that_the_llm_denies_is_put_to_the_user(user, llm):
    old, _ = await after(user, llm, OLD_HOME, NEW_HOME, lasting="no", outdates=[])
    assert (await outdated_by(user, old), await profile(user)) == (None, [OLD_HOME])
    assert [each["earlier"]["id"] for each in (await user.call("GET", "/api/doubts"))["items"]] == [old]


async def test_a_model_with_no_record_overrules_nothing(user, llm):
    said = {"lasting": "no", "outdates": [], "category": "task"}
    old, new = await after(user, llm, OLD_HOME, NEW_HOME, proven=False, **said)
    assert (await outdated_by(user, old), await profile(user)) == (new, [NEW_HOME])
    assert (len(llm.requests), (await user.call("GET", "/api/open-loops"))["items"]) == (1, [])


async def test_with_the_gist_model_off_the_llm_needs_no_record(user, llm, monkeypatch):
    monkeypatch.setattr(user.tenant.runtime.models, "gist_name", lambda language: None)
    said = {"lasting": "fact", "topic": "home", "outdates": [1]}
    old, new = await after(user, llm, OLD_HOME, NEW_HOME, proven=False, **said)
    assert (await outdated_by(user, old), await profile(user)) == (new, [NEW_HOME])


async def test_where_the_llm_says_nothing_the_local_conclusions_stay(user, llm):
    old, new = await after(user, llm, OLD_HOME, NEW_HOME)
    assert (await outdated_by(user, old), await profile(user)) == (new, [NEW_HOME])


async def test_a_thought_that_is_kept_from_the_llm_is_not_shown_to_it(user, llm):
    await llm.serve(user, "enrich")
    llm.always(FILING | {"outdates": []})
    old = await capture(user.tenant, Draft(text=OLD_HOME, captured_at="2025-01-10"), Arrival(use_llm=False))
    await user.settled()
    new = await user.capture(NEW_HOME)
    await user.settled()
    assert ("Leeds" in json.dumps(llm.requests), len(llm.requests)) == (False, 1)
    assert await outdated_by(user, old.thought.id) == new["id"]
