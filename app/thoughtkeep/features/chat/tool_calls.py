"""Runs the model's tool calls. One that edits or deletes is only written down, until the user confirms it."""

import json
import re
from typing import Any, Literal
from uuid import UUID

from pydantic import ValidationError

from thoughtkeep.core.errors import Conflict, Invalid, NotFound, Problem
from thoughtkeep.core.fields import Input, explain
from thoughtkeep.core.llm.connection import Json, well_formed
from thoughtkeep.core.llm.gateway import as_data
from thoughtkeep.core.llm.streaming import ToolCall
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.chat.citations import Sources
from thoughtkeep.features.chat.conversations import check_access, lock_exchange, save_answer
from thoughtkeep.features.chat.premises import check_premises, premises_of
from thoughtkeep.features.chat.schemas import Action, Exchange
from thoughtkeep.features.tools.lean_schema import lean_schema
from thoughtkeep.features.tools.tool import Offered, Tool, tools_offered
from thoughtkeep.memory.graph.entities import load_entities
from thoughtkeep.memory.thoughts.read import load_thoughts

RESULT_CHARACTERS = 8_000
SUBJECT_CHARACTERS = 300
# Every other tool that writes waits for the user, those added later too.
ONLY_ADDING = ("capture_thought", "create_note")
WAITING = "Not done yet. The user has been asked to confirm it. Tell them so, and do not call it again."

_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class Decision(Input):
    confirm: bool
    """True runs the action, and false declines it."""


def tool_definitions(tenant: Tenant) -> list[Json]:
    """The tools that the caller may use, in OpenAI's format."""
    return [
        {
            "type": "function",
            "function": {
                "name": tool.name,
                "description": tool.description,
                "parameters": lean_schema(tool.arguments),
            },
        }
        for tool in tools_offered(Offered.CHAT).values()
        if tenant.grant.covers(tool.reach)
    ]


async def use_tool(tenant: Tenant, call: ToolCall, sources: Sources, actions: list[Action]) -> str:
    """What the model is told in reply. Changes join `actions`, and thoughts shown to it join `sources`."""
    try:
        tool, arguments = _understand(tenant, call)
        if "all_spaces" in tool.arguments.model_fields and not arguments.get("space"):
            arguments["all_spaces"] = True
        if _needs_confirmation(tool, arguments):
            if tool.pin:
                pinned = await tool.pin(tenant, tool.arguments.model_validate(arguments), sources.seen)
                arguments = pinned.model_dump(mode="json", exclude_unset=True)
            action = await _action(tenant, tool, arguments, "waiting", sources)
            action.premises = await premises_of(tenant, arguments)
            if action not in actions:
                actions.append(action)
            return WAITING
        result = tool.text_of(await tool.call(tenant, arguments))
        if not tool.read_only:
            actions.append(await _action(tenant, tool, arguments, "done", sources))
    except Problem as problem:
        return as_data({"error": problem.detail})
    shown = result[:RESULT_CHARACTERS]
    async with tenant.transaction() as db:
        thoughts = await load_thoughts(db, tenant, _ids_in(shown))
    numbers = {str(each.id): f"[{sources.add(each, each.text)}]" for each in thoughts.values()}
    ending = " (cut off: ask for less)" if shown != result else ""
    return shown.replace("<", "\\u003c") + f"{ending}\nCite these as: {as_data(numbers)}"


async def decide(tenant: Tenant, exchange_id: UUID, number: int, decision: Decision) -> Exchange:
    """Confirm or decline the action with this number, from 1. It runs once, exactly as it was shown."""
    check_access(tenant)
    async with tenant.transaction() as db:
        exchange = await lock_exchange(db, tenant, exchange_id)
        if not 0 < number <= len(exchange.answer.actions):
            raise NotFound("That answer has no action with that number.", code="action_not_found")
        action = exchange.answer.actions[number - 1]
        if action.state != "waiting":
            raise Conflict(f"That action is already {action.state}.", code="already_decided")
        action.state = "done" if decision.confirm else "declined"
        await save_answer(db, tenant, exchange)
    if decision.confirm:
        try:
            await check_premises(tenant, action)
            await _tool(action.tool).call(tenant, action.arguments)
        except Problem as problem:
            return await _record_failure(tenant, exchange_id, number, problem)
    return exchange


async def _record_failure(tenant: Tenant, exchange_id: UUID, number: int, problem: Problem) -> Exchange:
    async with tenant.transaction() as db:
        exchange = await lock_exchange(db, tenant, exchange_id)
        for action in exchange.answer.actions[number - 1 : number]:
            action.state, action.detail = "failed", problem.detail
        await save_answer(db, tenant, exchange)
    return exchange


def _needs_confirmation(tool: Tool[Any, Any], arguments: Json) -> bool:
    only_adds = tool.name in ONLY_ADDING and not arguments.get("supersedes")
    return not tool.read_only and not only_adds


def _tool(name: str) -> Tool[Any, Any]:
    if tool := tools_offered(Offered.CHAT).get(name):
        return tool
    raise NotFound("There is no tool of that name.")


def _understand(tenant: Tenant, call: ToolCall) -> tuple[Tool[Any, Any], Json]:
    """The tool, and its arguments in their checked form, so that what is shown is what runs."""
    tool = _tool(call.name)
    tenant.admit(tool.reach)
    try:
        arguments = tool.arguments.model_validate_json(well_formed(json.loads(call.arguments or "{}")))
    except ValidationError as error:
        raise Invalid(explain(error)) from None
    except (ValueError, RecursionError):
        raise Invalid("The arguments are not JSON.") from None
    return tool, arguments.model_dump(mode="json", exclude_unset=True)


async def _action(
    tenant: Tenant, tool: Tool[Any, Any], arguments: Json, state: Literal["waiting", "done"], sources: Sources
) -> Action:
    ids = _ids_in(as_data(arguments))
    async with tenant.transaction() as db:
        thoughts = await load_thoughts(db, tenant, ids)
        entities = await load_entities(db, tenant, ids)
    subjects = [entity.label for entity in entities.values()]
    for thought in thoughts.values():
        sources.add(thought, thought.text)
        subjects.append(thought.title or thought.text[:SUBJECT_CHARACTERS])
    return Action(tool=tool.name, title=tool.title, arguments=arguments, subjects=subjects, state=state)


def _ids_in(text: str) -> list[UUID]:
    return [UUID(found) for found in dict.fromkeys(_UUID.findall(text))]
