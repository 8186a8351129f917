import asyncio
from uuid import UUID, uuid4

import pytest

from tests.memory.sleep.nights import TOPICS, actions, changes, days_ago, live, observe, remember, sleep
from thoughtkeep.memory.enrich.readings import Reading, load_readings
from thoughtkeep.memory.graph import projection
from thoughtkeep.memory.graph.mentions import alias_row
from thoughtkeep.memory.ontology.edit import Definition, store_kind
from thoughtkeep.memory.sleep import fold, merge
from thoughtkeep.memory.sleep.fold import set_duplicate_threshold
from thoughtkeep.memory.sleep.scrub import without_reasoning

CACHE = (
    "the build cache has to be cleared whenever someone changes the lock file or else stale packages get used"
)
REWORDED = f"Note: {CACHE.replace('whenever', 'when')}."


async def undo(user, action):
    assert (await user.call("POST", f"/api/sleep/actions/{action['id']}/undo"))["undone"]
    await user.settled()


async def test_only_an_agents_unused_observation_in_a_repository_expires(user):
    old = {"captured_at": days_ago(100)}
    stale, used, *_ = await observe(
        user,
        [
            "The linter skips generated files entirely.",
            "Deploys go out through the blue pipeline.",
            {"text": "Always pin the base image by its digest.", "category": "heuristic"},
            {"text": "I noticed that reviews take too long here.", "author": "user"},
            {"text": "The staging server has a small disk.", "captured_at": days_ago(80)},
        ],
        **old,
    )
    await remember(user, ["The user takes tea without milk."], author="agent", category="observation", **old)
    async with user.tenant.transaction() as db:
        await db.insert("thought_use", thought_id=UUID(used))
    before = await live(user)

    (action,) = await actions(user, await sleep(user))
    assert (action["kind"], action["text"]) == ("expired", "The linter skips generated files entirely.")
    assert before.keys() - await live(user) == {stale}

    await undo(user, action)
    await sleep(user)
    assert stale in await live(user)


async def test_what_is_past_its_forget_after_is_reported_once_and_can_be_kept(user):
    (parking,) = await remember(user, ["The car is on level four."], forget_after=days_ago(1))
    (action,) = await actions(user, await sleep(user))
    assert await actions(user, await sleep(user)) == []
    await undo(user, action)
    assert (await live(user))[parking]["forget_after"] is None


async def test_an_undo_leaves_a_time_that_was_set_since(user):
    (parking,) = await remember(user, ["The car is on level four."], forget_after=days_ago(1))
    (action,) = await actions(user, await sleep(user))
    extended = await user.call("PATCH", f"/api/thoughts/{parking}", {"forget_after": days_ago(-7)})
    await undo(user, action)
    assert (await live(user))[parking]["forget_after"] == extended["forget_after"]


@pytest.mark.parametrize(
    "change", [{"status": "archived"}, {"category": "heuristic"}, {"text": "It is fixed."}]
)
@pytest.mark.parametrize("which", [0, 1])
async def test_what_changes_while_it_is_compared_does_not_fold(user, monkeypatch, change, which):
    ids = await observe(user, [CACHE, REWORDED])
    hold_unchanged = fold._hold_unchanged

    async def change_meanwhile(*arguments):
        await user.call("PATCH", f"/api/thoughts/{ids[which]}", change)
        return await hold_unchanged(*arguments)

    monkeypatch.setattr(fold, "_hold_unchanged", change_meanwhile)
    run = await sleep(user)
    assert await actions(user, run) == []
    assert "fold.folded" not in changes(run)


async def test_a_near_duplicate_folds_into_the_better_one_until_that_is_undone(user):
    better, worse = await observe(user, [{"text": CACHE, "importance": 0.9}, REWORDED])
    (action,) = await actions(user, await sleep(user))
    assert (action["kind"], action["subject_id"], action["kept_id"]) == ("folded", worse, better)
    assert (await live(user)).keys() == {better}

    await undo(user, action)
    await sleep(user)
    assert (await live(user)).keys() == {better, worse}


async def test_another_form_of_the_verb_folds(user):
    await observe(
        user,
        ["the tests fail when the database is empty", "the tests are failing when the database is empty"],
    )
    assert changes(await sleep(user))["fold.folded"] == 1


async def test_corrections_other_spaces_and_a_persons_words_never_fold(user):
    await observe(
        user, [f"{CACHE} on port 4711", f"{CACHE} on port 4712", CACHE, CACHE.replace("to be", "to not be")]
    )
    await observe(user, [REWORDED], space="another")
    await observe(user, [REWORDED, f"{REWORDED} again"], author="user")
    await remember(user, [CACHE, REWORDED], author="agent", category="observation")
    assert await actions(user, await sleep(user)) == []


async def test_a_rule_and_its_reverse_both_stay(user):
    rules = ["Use tabs instead of spaces", "Use spaces instead of tabs"]
    await observe(user, [*rules, "The worker calls the scheduler", "The scheduler calls the worker"])
    assert await actions(user, await sleep(user)) == []


async def test_a_repository_can_turn_folding_off_and_on_again(user):
    first, _ = await observe(user, [CACHE, REWORDED])
    for threshold, folded in ((1, 0), (0.9, 1)):
        async with user.tenant.transaction() as db:
            await set_duplicate_threshold(db, UUID((await live(user))[first]["space_id"]), threshold)
        assert len(await actions(user, await sleep(user))) == folded


async def entities(user):
    return {each["label"]: each for each in (await user.call("GET", "/api/entities"))["items"]}


@pytest.fixture
async def misspelt(user):
    """A thought with an entity "Lis Bon", beside those that mention "Lisbon"."""
    *_, thought = await remember(user, [*TOPICS[:2], "Priya Raman likes the trams."])
    known, tenant, entity_id = await entities(user), user.tenant, uuid4()
    alias = alias_row(tenant, entity_id, UUID(known["Lisbon"]["space_id"]), "Lis Bon", given=False)
    async with tenant.transaction() as db:
        await db.insert(
            "entity",
            id=entity_id,
            space_id=alias["space_id"],
            label=alias["alias"],
            type=tenant.keys.seal("starship", "entity.type", entity_id),
            type_key=tenant.keys.blind("entity_type", "starship"),
        )
        await db.insert("entity_alias", **alias)
        await db.insert("mention", thought_id=thought, entity_id=entity_id, alias_key=alias["alias_key"])
        await db.insert(
            "entity_relation", thought_id=thought, source_id=entity_id, target_id=known["Priya Raman"]["id"]
        )
        await projection.project(db, [UUID(thought)])
    return thought


async def test_two_spellings_of_an_entity_merge_until_that_is_undone(user, misspelt):
    before = await entities(user)
    run = await sleep(user)
    assert changes(run)["repair_entities.retyped"] == 1
    (action,) = await actions(user, run)
    assert (action["kind"], action["text"], action["kept_text"]) == ("merged_entity", "Lis Bon", "Lisbon")
    assert (await entities(user))["Lisbon"]["mentions"] == 3

    await undo(user, action)
    await sleep(user)
    before["Lis Bon"]["type"] = "concept"
    assert await entities(user) == before
    around = await user.call("GET", f"/api/entities/{action['subject_id']}/neighbourhood")
    assert [each["entity"]["label"] for each in around["related"]] == ["Priya Raman"]


async def test_an_undo_brings_back_no_name_that_was_edited_away_since(user, misspelt):
    (action,) = await actions(user, await sleep(user))
    await user.call("PATCH", f"/api/thoughts/{misspelt}", {"text": "The trams are yellow."})
    await user.settled()
    await undo(user, action)
    async with user.tenant.transaction() as db:
        assert not await db.value("SELECT count(*) FROM entity WHERE id = :id", id=action["subject_id"])


async def test_an_entity_renamed_while_it_is_compared_is_not_merged(user, misspelt, monkeypatch):
    pairs, loop = merge._pairs, asyncio.get_running_loop()
    path = f"/api/entities/{(await entities(user))['Lis Bon']['id']}"

    def rename_meanwhile(*arguments):
        asyncio.run_coroutine_threadsafe(user.call("PATCH", path, {"label": "Lis Bonnet"}), loop).result()
        return pairs(*arguments)

    monkeypatch.setattr(merge, "_pairs", rename_meanwhile)
    assert await actions(user, await sleep(user)) == []


async def test_a_purge_takes_the_merged_name_out_of_the_record(user, misspelt):
    run = await sleep(user)
    await user.call("DELETE", f"/api/thoughts/{misspelt}", purge=True)
    assert await actions(user, run) == []


async def test_leftovers_of_enrichment_are_mended(user):
    first, second, _, other = map(UUID, await remember(user, TOPICS[:4]))
    known, tenant = await entities(user), user.tenant
    leaked = Reading(one_liner="<think>Hm.</think> Flights booked.", hint="<|channel>never ends")
    async with tenant.transaction() as db:
        await store_kind(db, tenant, "entity_type", "starship", Definition(), made_by="llm")
        await store_kind(db, tenant, "entity_type", "recipe", Definition(), made_by="user")
        await db.insert(
            "entity_relation",
            thought_id=other,
            source_id=known["Lisbon"]["id"],
            target_id=known["Acme"]["id"],
        )
        await db.run("UPDATE entity_relation SET type = '', type_key = 1 WHERE thought_id = :id", id=first)
        await db.run(
            "UPDATE interpretation SET source = 'llm', reading = :reading WHERE thought_id = :id",
            reading=tenant.keys.seal(leaked.model_dump_json(), "interpretation.reading", first),
            id=first,
        )
        await db.run("UPDATE thought SET enriched_version = 0 WHERE id = :id", id=other)
        await db.run("DELETE FROM thought_link WHERE thought_id = :id", id=second)

    mended = changes(await sleep(user))
    assert mended.keys() >= {
        "prune_ontology.kinds",
        "repair_relations.unsupported",
        "repair_relations.untyped",
        "backfill_links.added",
    }
    assert (await user.status())["pending"] == 0
    types = {kind["name"] for kind in (await user.call("GET", "/api/ontology"))["entity_types"]}
    assert types & {"starship", "recipe"} == {"recipe"}
    async with tenant.transaction() as db:
        assert (await load_readings(db, tenant, [first]))[first] == Reading(one_liner="Flights booked.")


@pytest.mark.parametrize(
    "leak", ["<think>a</think>", "a<channel|>", "<|channel|>a<|channel|>final<|message|>", ""]
)
def test_reasoning_is_stripped(leak):
    assert without_reasoning(f"{leak} The answer.") == "The answer."
