"""Multiply an account's enriched thoughts, in every table that enrichment writes, without running a model.

A copy has older dates, other rare words and names, and vectors that were moved as far as real ones differ.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta
from functools import cache
from itertools import cycle, islice
from random import Random
from typing import Any
from uuid import UUID, uuid4

import numpy as np

from thoughtkeep.core.inference.encoder import unit
from thoughtkeep.core.store.database import direct_connection
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.language.words import stop_words
from thoughtkeep.memory.graph import projection
from thoughtkeep.memory.graph.mentions import alias_row
from thoughtkeep.memory.index import gists, sketches
from thoughtkeep.memory.index.terms import Terms, blind_terms, document_of, index_terms
from thoughtkeep.memory.index.vectors import INDEX_FROM, literal, passages_of
from thoughtkeep.memory.index.vocabulary import learn_words
from thoughtkeep.memory.sleep.changes import note_changes
from thoughtkeep.memory.thoughts.labels import content_key, label_columns, open_labels

Columns = dict[str, Any]

SPAN = timedelta(days=9 * 365)
# A word is rare if no more of the originals have it.
RARE = 2
# A vector gains so much of the difference between two others, which leaves a cosine of about 0.85.
NOISE = 0.6

_WORD = re.compile(r"\b[A-Za-z][a-z]{3,}\b")
# In the order of their foreign keys.
_TABLES = (
    "thought", "gloss", "passage", "gist", "interpretation", "fact", "succession", "thought_link",
    "entity", "entity_alias", "entity_vector", "mention", "entity_relation", "event", "event_vector",
)  # fmt: skip
_OF_ENTITIES = ("entity", "entity_alias", "entity_vector")
_TIMES = ("captured_at", "created_at", "updated_at", "said_at", "starts_at", "ends_at")
# For each table: its sealed column, what that is sealed as, and whether it holds words.
_SEALED = {
    "thought": ("text", "thought.text", True),
    "gloss": ("texts", "gloss.texts", True),
    "passage": ("sketch", sketches.SEALED_AS, False),
    "gist": ("traits", gists.SEALED_AS, False),
    "interpretation": ("reading", "interpretation.reading", False),
    "fact": ("content", "fact.content", False),
    "entity": ("type", "entity.type", False),
    "event": ("label", "event.label", True),
}


@cache
def _made_up(word: str, variant: int) -> str:
    """Of the same length, so that offsets into the text still hold."""
    chance = Random(f"{word} {variant}")
    letters = islice(cycle(("bcdfghklmnprstvwz", "aeiou")), len(word))
    return "".join(map(chance.choice, letters)) if variant else word


class Copier:
    """Holds the originals' rows, and makes one copy of them all at a time."""

    def __init__(self, tenant: Tenant, originals: dict[str, list[Columns]]) -> None:
        self.tenant, self.originals = tenant, originals
        self._chance, self._normal = Random(1), np.random.default_rng(1)
        unseal = tenant.keys.unseal
        texts = [unseal(row["text"], "thought.text", row["id"]) for row in originals["thought"]]
        uses = Counter(word for text in texts for word in set(_WORD.findall(text.lower())))
        self._rare = sorted({word for word in uses if uses[word] <= RARE} - stop_words(tenant.language))
        self._labels = {
            row["id"]: unseal(row["label"], "entity.label", row["id"]) for row in originals["entity"]
        }
        self._entities = {(each, label): each for each, label in self._labels.items()}
        self._aliases = {(row["entity_id"], row["alias_key"]) for row in originals["entity_alias"]}

    def copy(self, number: int, age: timedelta) -> tuple[dict[str, list[Columns]], list[Terms]]:
        """The rows of one more copy, and its thoughts' terms."""
        respell, rows = self._respelling(number), defaultdict(list)
        ids = {row["id"]: uuid4() for table in ("thought", "event") for row in self.originals[table]}
        new_entities = set()
        for each, label in self._labels.items():
            if (named := (each, respell(label))) not in self._entities:
                self._entities[named] = uuid4()
                new_entities.add(each)
            ids[each] = self._entities[named]
        aliases, alias_keys = self._names(ids, respell)
        rows["entity_alias"] = [row for key, row in aliases.items() if key not in self._aliases]
        self._aliases |= aliases.keys()
        for table, originals in self.originals.items():
            if table == "entity_alias":
                continue
            for original, vector in zip(originals, self._vectors(originals), strict=True):
                if (
                    table in _OF_ENTITIES
                    and original.get("entity_id", original.get("id")) not in new_entities
                ):
                    continue
                row = self._moved(table, original, ids, age, respell) | vector
                if "alias_key" in row:
                    row["alias_key"] = alias_keys[row["alias_key"]]
                if "alias_keys" in row:
                    row["alias_keys"] = [alias_keys.get(key, key) for key in row["alias_keys"]]
                if table == "entity":
                    label = respell(self._labels[original["id"]])
                    row["label"] = next(
                        each["alias"]
                        for (owner, _), each in aliases.items()
                        if owner == row["id"]
                        and self.tenant.keys.unseal(each["alias"], "entity.label", owner) == label
                    )
                rows[table].append(row)
        return rows, self._finish_thoughts(rows, number)

    def _respelling(self, number: int) -> Callable[[str], str]:
        """Low variants are drawn most often, so distinct words and names grow more slowly than the store."""
        variants = {word: int((number + 1) ** self._chance.random() ** 2) - 1 for word in self._rare}

        def respelt(found: re.Match[str]) -> str:
            word = _made_up(found[0].lower(), variants.get(found[0].lower(), 0))
            return word.title() if found[0].istitle() else word

        return lambda text: _WORD.sub(respelt, text)

    def _names(
        self, ids: dict[UUID, UUID], respell: Callable[[str], str]
    ) -> tuple[dict[tuple[UUID, int], Columns], dict[int, int]]:
        """The copy's rows of `entity_alias`, and the key that each original name has in it."""
        aliases, keys = {}, {}
        for row in self.originals["entity_alias"]:
            name = respell(self.tenant.keys.unseal(row["alias"], "entity.label", row["entity_id"]))
            new = alias_row(self.tenant, ids[row["entity_id"]], row["space_id"], name, given=False)
            aliases[new["entity_id"], new["alias_key"]], keys[row["alias_key"]] = new, new["alias_key"]
        return aliases, keys

    def _vectors(self, rows: list[Columns]) -> list[Columns]:
        if not (rows and "embedding" in rows[0]):
            return [{}] * len(rows)
        vectors = np.stack([row["embedding"].to_numpy() for row in rows]).astype(np.float32)
        noise = unit(self._normal.permutation(vectors) - self._normal.permutation(vectors) + 1e-6)
        return [{"embedding": literal(each)} for each in unit(vectors + NOISE * noise)]

    def _moved(
        self, table: str, row: Columns, ids: dict[UUID, UUID], age: timedelta, respell: Callable[[str], str]
    ) -> Columns:
        moved = {
            name: ids.get(value, value) if isinstance(value, UUID) else value for name, value in row.items()
        }
        moved |= {name: row[name] - age for name in _TIMES if name in row}
        if table in _SEALED:
            (column, sealed_as, has_words), owner = _SEALED[table], "id" if "id" in row else "thought_id"
            plain = self.tenant.keys.unseal_bytes(row[column], sealed_as, row[owner])
            plain = respell(plain.decode()).encode() if has_words else plain
            moved[column] = self.tenant.keys.seal_bytes(plain, sealed_as, moved[owner])
        return moved

    def _finish_thoughts(self, rows: dict[str, list[Columns]], number: int) -> list[Terms]:
        tenant, terms = self.tenant, []
        glosses = {
            row["thought_id"]: tenant.keys.unseal_json(row["texts"], "gloss.texts", row["thought_id"])
            for row in rows["gloss"]
        }
        for original, row in zip(self.originals["thought"], rows["thought"], strict=True):
            text = tenant.keys.unseal(row["text"], "thought.text", row["id"])
            labels = open_labels(tenant, original["id"], original["labels"])
            labels.thread = labels.thread and f"{labels.thread} {number}"
            row.update(label_columns(tenant, row["id"], labels), content_key=content_key(tenant, text))
            document = document_of(row["id"], text, labels)
            fields = [*document.fields, *glosses.get(row["id"], ())]
            terms.append(blind_terms(tenant, replace(document, fields=fields)))
        return terms


async def multiply(tenant: Tenant, copies: int) -> None:
    """Add so many copies of all that the account holds. No worker may be running."""
    async with tenant.transaction() as db:
        originals = {
            table: [
                {name: value for name, value in row.items() if name not in ("user_id", "seq")}
                for row in await db.all(f"SELECT * FROM {table}")
            ]
            for table in _TABLES
        }
    copier, seen = Copier(tenant, originals), set[int]()
    for number in range(1, copies + 1):
        if number.bit_count() == 1:
            await _as_admin(tenant, "ANALYZE")
        rows, terms = copier.copy(number, timedelta(days=(SPAN * number / copies).days))
        async with tenant.transaction() as db:
            for table in _TABLES:
                await db.insert_many(table, rows[table])
            await index_terms(db, terms)
            await note_changes(db, [each.id for each in terms])
            await projection.project(db, [each.id for each in terms])
            await db.run("DELETE FROM job WHERE kind = 'embed_derived'")
        await learn_words(tenant, [each.id for each in terms if not seen.issuperset(each.keys.tolist())])
        seen.update(key for each in terms for key in each.keys.tolist())
    for vectors in filter(None, (passages_of(tenant), gists.gists_of(tenant))):
        await _as_admin(
            tenant,
            "SET maintenance_work_mem = '1GB'; SET max_parallel_maintenance_workers = 0;"
            f" SELECT ensure_vector_index('{vectors.table}', {vectors.model}, {INDEX_FROM})",
        )
    await _as_admin(tenant, "VACUUM ANALYZE")


async def _as_admin(tenant: Tenant, statements: str) -> None:
    async with direct_connection(tenant.runtime.admin_url) as connection:
        await connection.execute(f"SET app.current_user_id = '{tenant.id}'")
        await connection.execute(statements)
