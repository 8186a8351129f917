"""The tool that keeps a link."""

from thoughtkeep.core.fields import Input
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.links.keep import NewLink, keep_link
from thoughtkeep.features.tools.thoughts import ShownThought, shown
from thoughtkeep.features.tools.tool import WRITES, Offered, Tool


class LinkArguments(Input):
    url: str
    text: str = ""


async def save_link(tenant: Tenant, arguments: LinkArguments) -> ShownThought:
    thought = (await keep_link(tenant, NewLink(**arguments.model_dump(), author="agent"))).thought
    return shown(thought)


TOOLS = [
    Tool(
        name="save_link",
        title="Keep a web page",
        description="Fetch and keep a page, only when the user asks.",
        arguments=LinkArguments,
        result=ShownThought,
        run=save_link,
        reach=WRITES,
        # Not in the chat, where a page that was read could have memories sent out within an address.
        offered=Offered.MEMORY,
        open_world=True,
    )
]
