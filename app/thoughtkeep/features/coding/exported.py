"""Repositories' settings and links, and what packs say of themselves, in an export."""

from uuid import UUID

from thoughtkeep.core.exports import Line, Part, Restoring
from thoughtkeep.core.fields import Name
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.coding.linked_repos import Relation, add_link, load_links
from thoughtkeep.features.coding.pack_file import About
from thoughtkeep.features.coding.packs import save_about
from thoughtkeep.features.coding.preferences import PreferenceChange, load_preferences, save_preferences
from thoughtkeep.memory.spaces.exported import all_spaces
from thoughtkeep.memory.spaces.spaces import ensure_space, get_space


class SavedSettings(Line):
    name: Name
    settings: PreferenceChange | None = None
    pack: About | None = None


class SavedLink(Line):
    repo: Name
    target: Name
    relation: Relation
    target_memory_id: UUID | None = None


async def _read_settings(db: Db, tenant: Tenant) -> list[SavedSettings]:
    lines = []
    for space in await all_spaces(db, tenant):
        about = await db.value("SELECT about FROM pack WHERE space_id = :id", id=space.id)
        settings = await load_preferences(db, space.id) if space.kind == "repository" else None
        lines.append(
            SavedSettings(
                name=space.name,
                settings=PreferenceChange(**vars(settings)) if settings else None,
                pack=about and tenant.keys.unseal_json(about, "pack.about", space.id),
            )
        )
    return lines


async def _restore_settings(db: Db, tenant: Tenant, line: SavedSettings, restoring: Restoring) -> None:
    space = await get_space(db, tenant, line.name)
    if not restoring.has_made("space", space.id):
        return
    if line.settings:
        await save_preferences(db, space.id, line.settings)
    if line.pack:
        await save_about(db, tenant, space.id, line.pack)


async def _read_links(db: Db, tenant: Tenant) -> list[SavedLink]:
    return [
        SavedLink(**vars(link) | {"repo": space.name, "target": link.target.name})
        for space in await all_spaces(db, tenant)
        for link in await load_links(db, tenant, space.id)
    ]


async def _restore_link(db: Db, tenant: Tenant, line: SavedLink, restoring: Restoring) -> None:
    space, target = [await ensure_space(db, tenant, name, "repository") for name in (line.repo, line.target)]
    memory_id = (await restoring.ids([line.target_memory_id])).get(line.target_memory_id)
    await add_link(db, space.id, target.id, line.relation, memory_id)


_SETTINGS = ("repository_setting", "duplicate_threshold", "pack")
PARTS = [
    Part("spaces", _SETTINGS, SavedSettings, _read_settings, _restore_settings, order=21, key="name"),
    Part("links", ("repository_link",), SavedLink, _read_links, _restore_link, order=60),
]
LEFT_OUT = {
    "intake_section": "Made again from the memories that intake brought.",
}
