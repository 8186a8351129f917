"""Every route and tool is called with each kind of narrow key, and judged by what it showed and changed."""

import json
from collections import defaultdict
from uuid import uuid4

import pytest

from tests.memory.sleep.nights import everything, sleep
from tests.sweeps.filling import ID, Samples, address, fill, ids_by_collection, operations
from tests.users import User
from thoughtkeep.accounts.accounts import NewAccount, create_account
from thoughtkeep.accounts.keys import KeyRequest, create_key
from thoughtkeep.core.tenant import Scope
from thoughtkeep.memory.sleep.perform import refresh

WORD = "vorquindlesnap"
REPO = f"{WORD}-repo"
OWN = "acme/own"
# What deletes comes last, so that the others find something.
METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
# A recall counts as a use of what it found, whoever asks.
RECORDS_OF_USE = ("thought_use", "recall_trace")


class Aim(Samples):
    """Values that name one space, one repository and one thought wherever a schema lets them."""

    def __init__(self, root, space, repo, an_id):
        super().__init__("probe", root, an_id)
        self.names = {"space": space, "spaces": space, "repo": repo, "layer": "personal", "target_repo": REPO}

    def value(self, schema, name=""):
        value = super().value(schema, name)
        return self.names.get(name, value) if isinstance(value, str) else value

    def widens(self, name, value):
        return name in self.names or value is True or self.an_id in json.dumps(value)

    def bodies(self, schema):
        whole, least = self.value(schema) or {}, super().bodies(schema)[0]
        return [least, *(least | {n: v} for n, v in whole.items() if n not in least and self.widens(n, v))]


@pytest.fixture(scope="module")
async def owner(runtime, server):
    tenant = await create_account(runtime, NewAccount(email=f"{uuid4().hex}@example.org"))
    owner = User(tenant, (await create_key(tenant, KeyRequest(scopes=list(Scope)))).api_key, server.url)
    await fill(owner, WORD)
    await sleep(owner)
    yield owner
    await owner.close()


async def targets(owner):
    ids = await ids_by_collection(owner)
    for collection, space in (("/api/thoughts", "personal"), ("/api/repos/memories", REPO)):
        ids[collection] = [
            each["id"] for each in (await owner.call("GET", "/api/thoughts", space=space))["items"]
        ]
    return ids


async def stored(owner):
    await owner.settled()
    # A capture in any space has all communities refreshed later. That must find nothing left to catch up on.
    await refresh(owner.tenant)
    await owner.settled()
    async with owner.tenant.transaction() as db:
        await db.run("DELETE FROM job")  # One that is set for later would change things by itself.
    tables = await everything(owner)
    return {(table, row) for table, rows in tables.items() if table not in RECORDS_OF_USE for row in rows}


async def call_everything(owner, caller, ids, space, repo, an_id):
    """What each route and tool replied, without the names and ids that it was sent."""
    replies = defaultdict(str)

    def note(name, sent, text):
        for echo in (REPO, *ID.findall(sent)):
            text = text.replace(echo, "") if echo in sent else text
        replies[name] += text.lower()

    for path in ("/api/mcp", f"/mcp?repo={repo}"):
        async with owner.mcp(path) as client:
            tools = (await client.list_tools()).tools
        async with caller.mcp(path) as client:
            for tool in sorted(tools, key=lambda each: "delete" in each.name or "forget" in each.name):
                for arguments in Aim(tool.input_schema, space, repo, an_id).bodies(tool.input_schema):
                    text = (await client.call_tool(tool.name, arguments)).model_dump_json()
                    assert "went wrong in the server" not in text, tool.name
                    note(tool.name, f"{path} {arguments}", text)

    found = [each async for each in operations(owner, *METHODS)]
    for document, method, path, operation in sorted(found, key=lambda each: METHODS.index(each[1])):
        aim = Aim(document, space, repo, an_id)
        url = address(path, operation, aim, ids)
        optional = {
            each["name"]: aim.value(each["schema"], each["name"])
            for each in operation.get("parameters", ())
            if not each["required"]
        }
        schema = operation.get("requestBody", {}).get("content", {}).get("application/json", {}).get("schema")
        requests = [(url, body) for body in (aim.bodies(schema) if schema else [None])]
        requests += [(f"{url}&{n}={v}", requests[0][1]) for n, v in optional.items() if aim.widens(n, v)]
        for url, body in requests:
            reply = await caller.client.request(method, url, json=body)
            assert reply.status_code != 500, f"{method} {url}"
            note(f"{method} {path}", f"{url} {body}", reply.text)
    return replies


def showing(replies, ids=frozenset()):
    return {
        name: text[:2000]
        for name, text in replies.items()
        if WORD in text or ids.intersection(ID.findall(text))
    }


async def test_every_operation_says_what_a_key_needs(user):
    found = [each async for *_, each in operations(user, *METHODS)]
    assert [
        each["operationId"] for each in found if "x-reach" not in each and each.get("security") != []
    ] == []


async def test_a_key_that_only_reads_changes_nothing(owner):
    reader, ids = await owner.with_key(scopes=["read:all"]), await targets(owner)
    before = await stored(owner)
    replies = await call_everything(owner, reader, ids, "personal", REPO, ids["/api/thoughts"][0])
    await call_everything(owner, reader, ids, "unheard-of", "unheard-of", ids["/api/repos/memories"][0])
    assert len(showing(replies)) > 20
    assert {table for table, _ in before ^ await stored(owner)} == set()


async def test_a_key_for_one_space_neither_sees_nor_changes_another(owner):
    ids, theirs = await targets(owner), await stored(owner)
    their_ids = {each for _, row in theirs for each in ID.findall(row)} - {str(owner.id)}
    memory = {"content": "The probe service needs a warm cache.", "type": "insight"}
    own = await owner.call("POST", "/api/repos/memories", memory, repo=OWN)
    await owner.call("POST", "/api/layers", {"space": OWN, "layer": "personal"})
    await owner.call("POST", "/api/repos/links", {"target_repo": REPO, "relation": "related"}, repo=OWN)
    await owner.capture("The probe has moved.", space=OWN, supersedes=ids["/api/thoughts"][-1])
    limited = await owner.with_key(scopes=["read:all", "write:all"], spaces=[OWN])
    before = await stored(owner)
    own_ids = await ids_by_collection(limited) | {"/api/thoughts": [own["id"]]}
    own_ids["/api/repos/memories"] = [own["id"]]

    for aimed in ((ids, "personal", REPO), (ids, OWN, OWN), (own_ids, OWN, OWN)):
        replies = await call_everything(owner, limited, *aimed, ids["/api/thoughts"][0])
        assert showing(replies, their_ids) == {}
    assert own["id"] in replies["GET /api/thoughts"]
    after = await stored(owner)
    assert {table for table, _ in (before & theirs) - after} == set()
    assert [(table, row) for table, row in after - before if their_ids.intersection(ID.findall(row))] == []


@pytest.mark.parametrize("scope", ["write:observations", "write:all"])
async def test_a_key_that_only_writes_gets_no_stored_text(owner, scope):
    writer, ids = await owner.with_key(scopes=[scope]), await targets(owner)
    replies = await call_everything(owner, writer, ids, "personal", REPO, ids["/api/thoughts"][0])
    assert "probe" in replies["POST /api/thoughts"]
    assert showing(replies) == {}


@pytest.mark.parametrize("scope", ["write:observations", "write:all"])
async def test_a_key_that_only_writes_and_repeats_itself_gets_only_what_it_sent(user, scope):
    writer = await user.with_key(scopes=[scope])
    sent = {"text": "The boiler is at 60 degrees.", "tags": ["boiler"], "client_id": "reading-1"}
    first = await writer.call("POST", "/api/thoughts", sent)
    await user.call("PATCH", f"/api/thoughts/{first['id']}", {"text": f"Ask {WORD}.", "tags": [WORD]})
    again = await writer.call("POST", "/api/thoughts", sent)
    assert (again["id"], again["text"], again["tags"]) == (first["id"], sent["text"], sent["tags"])
    assert WORD not in str(again)
