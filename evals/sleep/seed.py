"""Fill an account's enriched tables directly, with a made-up memory of any size.

Enriching 10,000 thoughts takes minutes and is not what is measured. Topics, entities and vectors are
drawn at random, in the shapes that enrichment writes; sealing, the graph and the vector index are real.
"""

from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import chain, combinations
from random import Random
from typing import Any
from uuid import UUID, uuid4

import numpy as np

from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.graph import projection
from thoughtkeep.memory.graph.mentions import alias_row
from thoughtkeep.memory.index.vectors import ensure_index, literal, model_key, passages_of
from thoughtkeep.memory.sleep.changes import note_changes
from thoughtkeep.memory.spaces.spaces import ensure_space
from thoughtkeep.memory.thoughts.labels import content_key, label_columns
from thoughtkeep.memory.thoughts.schemas import Labels

THOUGHTS_IN_A_TOPIC = 50
ENTITIES_IN_A_TOPIC = 12
# One topic in five is an agent's, in a repository.
AGENT_EVERY = 5
HUB_SHARE = 0.3
STRAY_SHARE = 0.15
DUPLICATE_SHARE = 0.1
UNLINKED_SHARE = 0.1
DIMENSIONS = 384
BATCH = 1_000
NEW_THOUGHTS = 20
SYLLABLES = [consonant + vowel for consonant in "bfgklmprstvz" for vowel in "aeiou"]


@dataclass
class Topic:
    space_id: UUID
    is_agents: bool
    entities: list[UUID]
    centre: Any
    thoughts: list[tuple[UUID, str, list[UUID]]]


class Seeder:
    def __init__(self, tenant: Tenant) -> None:
        self.tenant = tenant
        self.random, self.normal = Random(1), np.random.default_rng(1)
        self.vocabulary = [self.word(3) for _ in range(5_000)]
        self.names: dict[UUID, tuple[str, int]] = {}
        self.rows: dict[str, list[dict[str, Any]]] = defaultdict(list)

    def word(self, syllables: int) -> str:
        return "".join(self.random.choices(SYLLABLES, k=syllables))

    def entity(self, space_id: UUID) -> UUID:
        keys, entity_id, label = self.tenant.keys, uuid4(), self.word(5).title()
        alias = alias_row(self.tenant, entity_id, space_id, label, given=False)
        self.names[entity_id] = (label, alias["alias_key"])
        type_ = {
            "type": keys.seal("person", "entity.type", entity_id),
            "type_key": keys.blind("entity_type", "person"),
        }
        self.rows["entity"].append({"id": entity_id, "space_id": space_id, "label": alias["alias"], **type_})
        self.rows["entity_alias"].append(alias)
        return entity_id

    def topic(self, space_id: UUID, is_agents: bool) -> Topic:
        entities = [self.entity(space_id) for _ in range(ENTITIES_IN_A_TOPIC)]
        return Topic(space_id, is_agents, entities, self.normal.normal(size=DIMENSIONS), [])

    def thought(self, topic: Topic, stray: UUID, hub: UUID) -> None:
        tenant, random, thought_id = self.tenant, self.random, uuid4()
        if topic.is_agents and topic.thoughts and random.random() < DUPLICATE_SHARE:
            _, said, entities = random.choice(topic.thoughts)
            text = f"{said} {random.choice(self.vocabulary)}"
        else:
            entities = random.sample(topic.entities, random.randint(1, 4))
            entities += [
                each for each, share in ((stray, STRAY_SHARE), (hub, HUB_SHARE)) if random.random() < share
            ]
            entities = sorted(set(entities))
            text = " and ".join(self.names[each][0] for each in entities)
            text += f" {' '.join(random.choices(self.vocabulary, k=20))}"
        labels = Labels(
            category="observation", tags=[self.names[topic.entities[0]][0]] if topic.is_agents else []
        )
        self.rows["thought"].append(
            {
                "id": thought_id,
                "space_id": topic.space_id,
                "author": "agent" if topic.is_agents else "user",
                "captured_at": datetime.now(UTC) - timedelta(days=random.uniform(0, 120)),
                "importance": random.uniform(0.3, 0.9),
                "embedded_version": 1,
                "enriched_version": 1,
                "content_key": content_key(tenant, text),
                "text": tenant.keys.seal(text, "thought.text", thought_id),
                **label_columns(tenant, thought_id, labels),
            }
        )
        own = {"thought_id": thought_id}
        vector = topic.centre + self.normal.normal(scale=0.4, size=DIMENSIONS)
        embedding = literal((vector / np.linalg.norm(vector)).astype(np.float32))
        self.rows["passage"].append(
            own | {"model": model_key(tenant), "number": 0, "embedding": embedding, "sketch": b""}
        )
        self.rows["mention"] += [
            own | {"entity_id": each, "alias_key": self.names[each][1]} for each in entities
        ]
        self.rows["entity_relation"] += [
            own | {"source_id": source, "target_id": target} for source, target in combinations(entities, 2)
        ]
        if random.random() > UNLINKED_SHARE:
            self.rows["thought_link"] += [
                own | {"neighbour_id": each[0], "weight": 0.86} for each in topic.thoughts[-3:]
            ]
        topic.thoughts.append((thought_id, text, entities))

    def draft(self, topic: Topic) -> dict[str, Any]:
        """It names two of the topic's entities, and a new one."""
        first, second = (self.names[each][0] for each in topic.entities[:2])
        text = f"{first} and {second} met {self.word(4).title()} to talk about {self.word(3)}."
        agents = {"space": "repository", "author": "agent", "category": "observation", "tags": [first]}
        return {"text": text, **(agents if topic.is_agents else {})}

    async def write(self) -> None:
        async with self.tenant.transaction() as db:
            for table in (
                "entity",
                "entity_alias",
                "thought",
                "passage",
                "mention",
                "entity_relation",
                "thought_link",
            ):
                await db.insert_many(table, self.rows[table])
            await projection.project(db, ids := [row["id"] for row in self.rows["thought"]])
            await note_changes(db, ids)
            await db.run("DELETE FROM job WHERE kind = 'embed_derived'")
        self.rows.clear()


async def seed(tenant: Tenant, thoughts: int) -> list[dict[str, Any]]:
    """Write that many thoughts, as enrichment would have left them. Give drafts of more on their topics."""
    async with tenant.transaction() as db:
        personal = await ensure_space(db, tenant, None)
        repository = await ensure_space(db, tenant, "repository", "repository")
    seeder, topics = Seeder(tenant), defaultdict(list)
    hubs = {space.id: seeder.entity(space.id) for space in (personal, repository)}
    for number in range(thoughts // THOUGHTS_IN_A_TOPIC):
        space = personal if number % AGENT_EVERY else repository
        topic = seeder.topic(space.id, space is repository)
        topics[space.id].append(topic)
        for _ in range(THOUGHTS_IN_A_TOPIC):
            stray = seeder.random.choice(seeder.random.choice(topics[space.id]).entities)
            seeder.thought(topic, stray, hubs[space.id])
        if len(seeder.rows["thought"]) >= BATCH:
            await seeder.write()
    await seeder.write()
    await ensure_index(tenant, passages_of(tenant))
    return [seeder.draft(each) for each in seeder.random.sample([*chain(*topics.values())], NEW_THOUGHTS)]
