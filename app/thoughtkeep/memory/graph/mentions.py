"""From names to entities: loading those that texts may mention, and storing what they do mention."""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import combinations
from typing import Any
from uuid import UUID

from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.graph.names.found import FoundName, anchor, name_key, without_overlaps, words_of
from thoughtkeep.memory.graph.names.known import FAMILIAR, Clue, KnownEntity, Register
from thoughtkeep.memory.graph.names.ties import ROLES, Tie, tie_words

MOST_MENTIONS = 60
# Each entity is related to so many of those that follow it, so that a long text's relations stay linear.
RELATION_REACH = 5


@dataclass(frozen=True, slots=True)
class Mention:
    """One place where a text names an entity."""

    entity: KnownEntity
    key: str
    start: int
    tie: Tie | None


def alias_key(tenant: Tenant, key: str) -> int:
    """Blind a name's key, or its anchor."""
    return tenant.keys.blind("entity", key)


def alias_row(tenant: Tenant, entity_id: UUID, space_id: UUID, alias: str, *, given: bool) -> dict[str, Any]:
    """Return the columns of one name. It is sealed as a label, since it may come to be the label."""
    key = name_key(alias)
    return {
        "entity_id": entity_id,
        "space_id": space_id,
        "alias_key": alias_key(tenant, key),
        "anchor_key": alias_key(tenant, anchor(key)),
        "alias": tenant.keys.seal(alias, "entity.label", entity_id),
        "given": given,
    }


async def load_registers(db: Db, tenant: Tenant, anchors: Sequence[int]) -> defaultdict[UUID, Register]:
    """Return each space's entities that have a name under one of the anchors."""
    rows = await db.all(
        f"""
        SELECT e.id, e.space_id, e.label, e.type, e.edited, a.alias, a.given,
            ARRAY(SELECT DISTINCT tie_key FROM mention
                  WHERE entity_id = e.id AND tie_key IS NOT NULL) AS ties,
            cardinality(ARRAY(SELECT 1 FROM mention WHERE entity_id = e.id LIMIT {FAMILIAR})) AS mentions
        FROM unnest(:anchors::bigint[]) wanted (key),
             LATERAL (SELECT * FROM entity_alias WHERE anchor_key = wanted.key OFFSET 0) a,
             LATERAL (SELECT * FROM entity WHERE id = a.entity_id OFFSET 0) e
        ORDER BY e.created_at
        """,
        anchors=anchors,
    )
    registers = defaultdict[UUID, Register](Register)
    roles = {_tie(tenant, role).key: role for role in ROLES} if any(row.ties for row in rows) else {}
    for row in rows:
        label, alias = (
            tenant.keys.unseal(sealed, "entity.label", row.id) for sealed in (row.label, row.alias)
        )
        entity = KnownEntity(row.id, label, tenant.keys.unseal(row.type, "entity.type", row.id), row.edited)
        entity.ties, entity.mentions = {Tie(key, roles.get(key)) for key in row.ties}, row.mentions
        registers[row.space_id].add(entity, alias, given=row.given)
    return registers


def ordinary_words(tenant: Tenant) -> Set[str]:
    """Return English words that are mostly no names, if the tagger is there to say which."""
    tagger = tenant.runtime.models.tagger()
    return tagger.vocabulary if tagger else frozenset()


async def mentioned_by(db: Db, thought_ids: Sequence[UUID]) -> defaultdict[UUID, dict[int, UUID]]:
    """Return, for each thought, the entities that it mentions by their blinded names."""
    mentioned = defaultdict[UUID, dict[int, UUID]](dict)
    for row in await db.all("SELECT * FROM mention WHERE thought_id = ANY(:ids)", ids=list(thought_ids)):
        mentioned[row.thought_id][row.alias_key] = row.entity_id
    return mentioned


def clues_of(
    tenant: Tenant, prose: str, names: Sequence[FoundName], before: Mapping[int, UUID]
) -> dict[str, Clue]:
    """Return what a text tells of each of its names, by key."""
    ties: dict[str, str | None] = {}
    for name in names:
        key = name_key(name.label)
        ties[key] = ties.get(key) or (tie_words(prose, name) if name.type == "person" else None)
    return {
        key: Clue(_tie(tenant, words) if words else None, before.get(alias_key(tenant, key)))
        for key, words in ties.items()
    }


def _tie(tenant: Tenant, words: str) -> Tie:
    return Tie(tenant.keys.blind("tie", words), words if words in ROLES else None)


def resolve(
    names: Sequence[FoundName], register: Register, types: Mapping[str, str], clues: Mapping[str, Clue]
) -> list[Mention]:
    """Return the mentions that a text's names make, in order."""
    keyed = [(name_key(name.label), name) for name in names]
    wanted = set(list(dict.fromkeys(key for key, _ in keyed))[:MOST_MENTIONS])
    entities = register.resolve([name for key, name in keyed if key in wanted], clues)
    for key, entity in entities.items():
        if not entity.edited and types.get(key, entity.type) != entity.type:
            entity.type, entity.changed = types[key], True
    return [Mention(entities[key], key, name.start, clues[key].tie) for key, name in keyed if key in wanted]


def fullest_keys(mentions: Sequence[Mention]) -> dict[UUID, str]:
    """Return, for each entity, the longest name by which the text calls it."""
    return {each.entity.id: each.key for each in sorted(mentions, key=lambda each: len(each.key))}


def related_pairs(
    mentions: Sequence[Mention], typed: Mapping[tuple[str, str], str]
) -> dict[tuple[UUID, UUID], str | None]:
    """Return a text's relations: the typed ones, then the entities that only stand near each other."""
    ids = {mention.key: mention.entity.id for mention in mentions}
    pairs: dict[tuple[UUID, UUID], str | None] = {
        (ids[source], ids[target]): relation
        for (source, target), relation in typed.items()
        if source in ids and target in ids and ids[source] != ids[target]
    }
    order = list(dict.fromkeys(ids.values()))
    for (here, one), (there, other) in combinations(enumerate(order), 2):
        if there - here <= RELATION_REACH and not pairs.keys() & {(one, other), (other, one)}:
            pairs[min(one, other), max(one, other)] = None
    return pairs


async def store_entities(
    db: Db, tenant: Tenant, registers: Mapping[UUID, Register], used: Set[tuple[UUID, str]]
) -> None:
    """Write the new entities, labels and names. `used` holds the names that a mention will support."""
    entities: list[dict[str, Any]] = []
    aliases: list[dict[str, Any]] = []
    for space_id, register in registers.items():
        for entity in register.entities.values():
            rows = {
                key: alias_row(tenant, entity.id, space_id, entity.aliases[key], given=False)
                for key in entity.added
                if (entity.id, key) in used or key == name_key(entity.label)
            }
            aliases += rows.values()
            if entity.changed:
                label = rows.get(name_key(entity.label))
                entities.append(
                    {
                        "id": entity.id,
                        "space_id": space_id,
                        "label": label and label["alias"],
                        "type": tenant.keys.seal(entity.type, "entity.type", entity.id),
                        "type_key": tenant.keys.blind("entity_type", entity.type),
                    }
                )
    await db.run_many(
        """
        WITH stale AS (DELETE FROM entity_vector WHERE entity_id = :id)
        INSERT INTO entity (id, space_id, label, type, type_key)
        VALUES (:id, :space_id, coalesce(:label::bytea, ''), :type, :type_key)
        ON CONFLICT (user_id, id) DO UPDATE
        SET label = coalesce(:label, entity.label), type = excluded.type, type_key = excluded.type_key
        """,
        entities,
    )
    await db.insert_many("entity_alias", aliases)


async def entities_named(db: Db, tenant: Tenant, text: str) -> list[UUID]:
    """Return the known entities that a question names, in any letter case. "Anna" gives every Anna."""
    words, paths = (
        words_of(text),
        {name_key(token.strip("`'\"?.,()")) for token in text.split() if "/" in token},
    )
    anchors = [alias_key(tenant, word) for word in {word.folded for word in words} | paths]
    found: list[UUID] = []
    for register in (await load_registers(db, tenant, anchors)).values():
        seen = (text, words, tenant.language, ordinary_words(tenant))
        names = without_overlaps(register.names_in(*seen), register.first_names_in(*seen))
        for key in {name_key(name.label) for name in names} | paths:
            found += (entity.id for entity in register.bearers(key))
    return list(dict.fromkeys(found))
