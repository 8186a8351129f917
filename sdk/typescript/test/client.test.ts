// Run by `sdk/run.sh check`, against a server behind a proxy that loses each capture's first reply.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Client } from "../src/index.js";

const client = new Client(process.env.THOUGHTKEEP_URL!, process.env.THOUGHTKEEP_API_KEY!);

test("a capture whose reply is lost is kept once", async () => {
  const thought = await client.captureThought({ text: "The stopcock is behind the washer", space: "a & b" });
  const batch = await client.captureBatch({ thoughts: [{ text: "Café Müller 東京", space: "a & b" }] });
  const { items } = await client.listThoughts({ space: "a & b", limit: 10 });
  assert.deepEqual(
    items.map((each) => each.id),
    [batch.results[0].id, thought.id],
  );
  assert.equal(items[0].text, "Café Müller 東京");
});

test("a thought is recalled, edited and purged", async () => {
  const thought = await client.captureThought({ text: "The locker code is 4711" });
  assert.equal((await client.recall({ query: "locker" })).results[0].id, thought.id);
  assert.deepEqual((await client.editThought(thought.id, { tags: ["gym"] })).tags, ["gym"]);
  await client.deleteThought(thought.id, { purge: true });
  await assert.rejects(client.getThought(thought.id), { status: 404 });
});

test("a refusal has the server's code", async () => {
  await assert.rejects(client.listThoughts({ cursor: "made up" }), { status: 422, code: "invalid_cursor" });
});
