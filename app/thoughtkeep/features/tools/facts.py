"""A tool to settle whether a thought still holds."""

from uuid import UUID

from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.tools.tool import EDITS, CamelOutput, Offered, Tool
from thoughtkeep.memory.facts.verdicts import Verdict, decide


class SettleArguments(Verdict):
    thought_id: UUID


class SettleResult(CamelOutput):
    thought_id: UUID
    outdated_by: UUID | None


async def settle_thought(tenant: Tenant, arguments: SettleArguments) -> SettleResult:
    thought = await decide(tenant, arguments.thought_id, arguments)
    return SettleResult(thought_id=thought.id, outdated_by=thought.outdated_by)


TOOLS = [
    Tool(
        name="settle_thought",
        title="Say whether a thought still holds",
        description="Mark a thought, as from a capture's `related`, outdated or done `by` a later one.",
        arguments=SettleArguments,
        result=SettleResult,
        run=settle_thought,
        reach=EDITS,
        idempotent=True,
        offered=Offered.MEMORY,
    )
]
