"""What a waiting action rests on, for the tools whose arguments carry no version."""

from uuid import UUID

from thoughtkeep.core.errors import Conflict
from thoughtkeep.core.fields import Output
from thoughtkeep.core.llm.connection import Json
from thoughtkeep.core.store.edits import edited_since
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.chat.schemas import Action
from thoughtkeep.features.projects.read import get_project
from thoughtkeep.memory.thoughts.read import get_thought

_REPLACEABLE = {"label", "status", "target_date", "completed", "linked_thought_id"}


async def premises_of(tenant: Tenant, arguments: Json) -> Json:
    """The present values of what a call with these arguments would replace."""
    if replaced := arguments.get("supersedes"):
        return {"version": (await get_thought(tenant, UUID(replaced))).version}
    if project_id := arguments.get("project_entity_id"):
        project = await get_project(tenant, UUID(project_id))
        subject: Output | None = project
        if "label" in arguments:
            subject = next(
                (each for each in project.milestones if str(each.id) == arguments.get("milestone_id")), None
            )
        return subject.model_dump(mode="json", include=_REPLACEABLE & arguments.keys()) if subject else {}
    return {}


async def check_premises(tenant: Tenant, action: Action) -> None:
    """Refuse an action that would replace something other than it would have when it was shown."""
    if action.premises is None:
        raise Conflict(
            "This was proposed too long ago to tell what it would overwrite. Ask again.", code="stale_version"
        )
    present = await premises_of(tenant, action.arguments)
    if changed := [name for name, value in action.premises.items() if present.get(name) != value]:
        raise edited_since(f"its {' and '.join(changed)} changed")
