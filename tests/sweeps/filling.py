"""Put a word into every text field of every route and tool, found from their schemas."""

import json
import re
from collections import defaultdict
from urllib.parse import urlencode

from tests.features.files.samples import pdf_of
from tests.users import until

# These take a URL that the server would call, or end what the rest depend on.
LEFT_OUT = ("/api/llm", "/api/push-subscriptions", "/api/account")
ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
TIME = "2031-05-06T09:00:00Z"
_DOCUMENTS = {}


class Samples:
    """Values that fit a JSON schema, with the word in each string."""

    def __init__(self, word, root, an_id=None):
        self.word, self.root, self.an_id = word, root, an_id

    def resolve(self, schema):
        if "$ref" in schema:
            found = self.root
            for part in schema["$ref"].split("/")[1:]:
                found = found[part]
            return self.resolve(found)
        if choices := schema.get("oneOf") or schema.get("anyOf"):
            return self.resolve(next(each for each in choices if each.get("type") != "null"))
        return schema

    def value(self, schema, name=""):
        schema = self.resolve(schema)
        if choices := schema.get("enum"):
            return choices[0]
        if schema.get("type") == "object":
            return {key: self.value(each, key) for key, each in schema.get("properties", {}).items()}
        if schema.get("type") == "array":
            return [self.value(schema.get("items", {}), name)]
        if schema.get("type") != "string":
            return {"boolean": True, "integer": 1, "number": 1}.get(str(schema.get("type")))
        if name == "repo":
            return f"{self.word}-repo"
        if name in ("text", "raw", "raw_text", "content", "message"):
            return f"The {self.word} service is restarted by {self.word.title()} Raman when {name} changes"
        return {"uuid": self.an_id, "date-time": TIME, "date": TIME[:10]}.get(schema.get("format"), self.word)

    def bodies(self, schema):
        """The required fields alone, and then with each further field that holds the word."""
        whole, required = self.value(schema) or {}, self.resolve(schema).get("required", [])
        least = {name: whole[name] for name in required}
        more = [name for name in whole if name not in required and self.word in json.dumps(whole[name])]
        return [least, *(least | {name: whole[name]} for name in more)]


async def caught_up(caller):
    async def done():
        status = await caller.status()
        assert not status["failed"], await caller.call("GET", "/api/jobs/failed")
        return not status["pending"]

    await until(done)


async def operations(caller, *methods):
    if caller.url not in _DOCUMENTS:
        _DOCUMENTS[caller.url] = await caller.call("GET", "/api/schema")
    document = _DOCUMENTS[caller.url]
    for path, by_method in document["paths"].items():
        for method, operation in by_method.items():
            if method.upper() in methods:
                yield document, method.upper(), path, operation


async def ids_by_collection(caller):
    """The ids that each listing gives, such as those of /api/entities."""
    ids = defaultdict(list)
    async for _, _, path, _ in operations(caller, "GET"):
        if "{" not in path and not path.startswith("/api/admin"):
            reply = await caller.client.get(path)
            if reply.is_success and reply.headers["content-type"].startswith("application/json"):
                ids[path] = [
                    ID.search(json.dumps(item))[0]
                    for item in reply.json().get("items", ())
                    if ID.search(json.dumps(item))
                ]
    return ids


def address(path, operation, samples, ids):
    """The path with a value in each of its places, and its required query."""
    query = {}
    for each in operation.get("parameters", ()):
        value = samples.value(each["schema"], each["name"])
        if each["in"] == "path":
            if value == samples.an_id:
                value = next(iter(ids[path.partition("/{")[0]]), value)
            path = path.replace(f"{{{each['name']}}}", str(value))
        elif each["required"]:
            query[each["name"]] = value
    return f"{path}?{urlencode(query)}"


async def fill(caller, word):
    """Write the word everywhere. Gives the names of the operations and tools that took it."""
    name = word.title()
    await caller.call("PUT", f"/api/ontology/category/{word}", {"description": word})
    for topic in ("garden", "kitchen", "budget"):
        about = f"{word} {topic} #{word} src/{word}.py"
        text = f"Must meet {name} Raman and Tom Baker in Paris tomorrow about the {about}"
        first = await caller.capture(text, tags=[word], thread=word, speaker=word)
    trashed = await caller.capture(f"Trash the {word}", space=word, category=word, client_id=word)
    await caller.call("DELETE", f"/api/thoughts/{trashed['id']}", reason=word)
    await caller.call("PATCH", f"/api/thoughts/{first['id']}", {"text": first["text"] + " again"})
    upload = {
        "file": (f"{word}.jsonl", json.dumps({"text": f"Imported {word} note"}) + f"\n{{broken {word}\n")
    }
    assert (await caller.client.post("/api/imports", files=upload)).is_success
    kept = {"file": (f"{word}.pdf", pdf_of(f"The {word} contract of {name} Raman"))}
    assert (await caller.client.post("/api/files", files=kept, data={"text": f"Signed {word}"})).is_success
    await caught_up(caller)

    took = await _call_tools(caller, word, first["id"])
    for with_ids in (False, True):
        took |= await _call_routes(caller, word, first["id"], with_ids=with_ids)
        await caught_up(caller)
    return took


async def _call_routes(caller, word, thought_id, *, with_ids):
    took, ids = set(), await ids_by_collection(caller)
    async for document, method, path, operation in operations(caller, "POST", "PUT", "PATCH"):
        if ("{" in path) != with_ids or path.startswith((*LEFT_OUT, "/api/admin")):
            continue
        samples = Samples(word, document, thought_id)
        schema = operation.get("requestBody", {}).get("content", {}).get("application/json", {}).get("schema")
        for body in samples.bodies(schema) if schema else [None]:
            reply = await caller.client.request(method, address(path, operation, samples, ids), json=body)
            assert reply.status_code != 500, f"{method} {path}"
            if reply.is_success:
                took.add(operation["operationId"])
    return took


async def _call_tools(caller, word, thought_id):
    took = set()
    for path in ("/api/mcp", f"/mcp?repo={word}-repo"):
        async with caller.mcp(path) as client:
            for tool in (await client.list_tools()).tools:
                if tool.name in ("delete_thought", "eidet_forget"):
                    continue
                for arguments in Samples(word, tool.input_schema, thought_id).bodies(tool.input_schema):
                    result = await client.call_tool(tool.name, arguments)
                    assert "went wrong in the server" not in result.content[0].text, tool.name
                    if not result.is_error:
                        took.add(tool.name)
    return took


async def read_everything(caller, ids, word="nothing"):
    """Every reply that GET gives this caller, by route, when it asks for these ids."""
    replies = {}
    async for document, _, path, operation in operations(caller, "GET"):
        samples = Samples(word, document, ids["/api/thoughts"][0])
        replies[path] = await caller.client.get(address(path, operation, samples, ids))
    return replies
