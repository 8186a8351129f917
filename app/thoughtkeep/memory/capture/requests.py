"""Turn an edit asked for in plain words into a change."""

import re

from pydantic import BaseModel

from thoughtkeep.core.errors import Invalid
from thoughtkeep.core.llm.gateway import Purpose, ask
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.capture.edit import Change
from thoughtkeep.memory.thoughts.schemas import Status, Thought

# A request counts only if nothing else is left of it: "done, but call again" must not complete.
_FILLER = frozenset({
    "please", "mark", "marked", "set", "move", "put", "it", "its", "s", "this", "that", "the", "task",
    "thought", "note", "as", "to", "is", "in", "now", "status", "i", "have", "ve", "again",
    "bitte", "als", "markieren", "markiere", "ist", "es", "das", "die", "aufgabe",
})  # fmt: skip
_MEANINGS: dict[Status, tuple[str, ...]] = {
    "completed": ("done", "did", "complete", "completed", "finish", "finished", "close", "closed",
                  "check off", "tick off", "erledigt", "fertig"),
    "open": ("reopen", "re open", "reopened", "open", "not done", "undone", "incomplete", "unarchive",
             "offen", "wieder öffnen", "nicht erledigt"),
    "archived": ("archive", "archived", "archivieren", "archiviere"),
}  # fmt: skip

INSTRUCTIONS = (
    "You edit one stored note. Apply `request` to `text` and `status`, changing as little as you can, and "
    "keep the note's language. Give the whole resulting text and the resulting status."
)


class EditedThought(BaseModel):
    text: str
    status: Status


async def change_for(tenant: Tenant, thought: Thought, request: str, *, may_rewrite: bool = True) -> Change:
    """Done, reopen and archive need no LLM. With `may_rewrite` off, nothing else is asked of one."""
    meant = " ".join(word for word in re.findall(r"\w+", request.lower()) if word not in _FILLER)
    for status, phrases in _MEANINGS.items():
        if meant in phrases:
            return Change(status=status)
    if not may_rewrite:
        return Change()
    data = {"text": thought.text, "status": thought.status, "request": request}
    edited = await ask(
        tenant, Purpose.CHAT, EditedThought, INSTRUCTIONS, data, max_tokens=256 + len(thought.text) // 2
    )
    if edited is None:
        raise Invalid(
            'With no LLM, edit_request understands only "done", "reopen" and "archive". Send the whole new '
            "text as raw_text instead.",
            code="llm_needed",
        )
    return Change(text=edited.text, status=edited.status, version=thought.version)
