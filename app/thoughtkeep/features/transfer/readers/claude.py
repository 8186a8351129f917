"""Claude's export: conversations, memories and projects."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal

from pydantic import AliasChoices, BaseModel, Field

from thoughtkeep.core.fields import AnyCase
from thoughtkeep.features.transfer.readers.moments import moment
from thoughtkeep.features.transfer.readers.records import (
    Item,
    Place,
    Reading,
    Record,
    Skipped,
    Unreadable,
    contained,
    content_key,
)

FORMAT = "claude"
MEMORY_KEYS = {"conversations_memory", "project_memories", "memory_files"}


class Block(BaseModel):
    type: str = ""
    text: Any = None


class Pasted(BaseModel):
    file_name: str | None = None
    extracted_content: str | None = None


class Message(BaseModel):
    uuid: str | None = None
    sender: AnyCase[Literal["human", "user", "assistant"]]
    text: str | None = None
    content: list[Block] | None = None
    attachments: list[Pasted] | None = None
    created_at: str | None = None


class Conversation(BaseModel):
    uuid: str | None = None
    name: str | None = None
    created_at: str | None = None
    current_leaf_message_uuid: str | None = None
    messages: list[Any] = Field(validation_alias=AliasChoices("chat_messages", "messages"))


class Document(BaseModel):
    name: str = Field("Untitled", validation_alias=AliasChoices("filename", "path"))
    content: str | None = None
    written: str | None = Field(None, validation_alias=AliasChoices("created_at", "updated_at"))


class Memories(BaseModel):
    account_uuid: str = ""
    conversations_memory: str | None = None
    project_memories: dict[str, str | None] | None = None
    memory_files: list[Document] | None = None


class Project(BaseModel):
    uuid: str
    name: str | None = None
    description: str | None = None
    prompt_template: str | None = None
    is_starter_project: bool | None = None
    created_at: str | None = None
    docs: list[Document] | None = None


def matches(value: dict[str, Any]) -> bool:
    """Whether this comes from Claude's export."""
    return bool(value.keys() & {"chat_messages", "data_files", *MEMORY_KEYS}) or (
        "uuid" in value and bool(value.keys() & {"messages", "docs", "prompt_template"})
    )


def read(value: dict[str, Any], place: Place, reading: Reading) -> Iterator[Item]:
    """What one conversation, project or set of memories holds."""
    if "data_files" in value:
        raise Unreadable(
            "This is Claude's list of downloads. Download the zips that it names, and import those."
        )
    if value.keys() & MEMORY_KEYS:
        yield from _memories(Memories.model_validate(value), place, reading)
    elif value.keys() & {"chat_messages", "messages"}:
        chat = Conversation.model_validate(value)
        if not chat.messages:
            yield Skipped("an empty chat", FORMAT)
        abandoned = _abandoned(chat)
        for number, message in enumerate(chat.messages, 1):
            at = place.at(f"message {number}")
            if number in abandoned:
                yield Skipped("an abandoned edit", FORMAT)
            else:
                yield from contained(at, _message(chat, message, at, reading))
    else:
        yield from _project(Project.model_validate(value), place, reading)


def _abandoned(chat: Conversation) -> set[int]:
    """The numbers of the messages that branch off the way to the last one. A gap in that way loses none."""
    messages = {number: each for number, each in enumerate(chat.messages, 1) if isinstance(each, dict)}
    numbers = {str(each.get("uuid")): number for number, each in messages.items()}
    children = defaultdict[str, list[int]](list)
    for number, each in messages.items():
        if parent := each.get("parent_message_uuid"):
            children[str(parent)].append(number)
    latest = max(
        messages, key=lambda number: (str(messages[number].get("created_at") or ""), number), default=0
    )
    node, kept, edits = numbers.get(chat.current_leaf_message_uuid or "", latest), set[int](), list[int]()
    while node and node not in kept:
        kept.add(node)
        parent = str(messages[node].get("parent_message_uuid"))
        if len({str(messages[each].get("sender")) for each in children[parent]}) == 1:
            edits += children[parent]
        node = numbers.get(parent, 0)
    abandoned = set[int]()
    while edits:
        if (node := edits.pop()) not in kept and node not in abandoned:
            abandoned.add(node)
            edits += children.pop(str(messages[node].get("uuid")), [])
    return abandoned


def _message(chat: Conversation, value: object, place: Place, reading: Reading) -> Iterator[Item]:
    message = Message.model_validate(value)
    by_user = message.sender in ("human", "user")
    blocks = [block.text for block in message.content or [] if block.type == "text"]
    text = (
        "\n\n".join(block for block in blocks if isinstance(block, str)).strip()
        or (message.text or "").strip()
    )
    chat_id = chat.uuid or content_key(chat.name, chat.created_at)
    record = Record(
        format=FORMAT,
        place=place,
        key=f"{chat_id}/{message.uuid or content_key(text, message.created_at)}",
        text=text,
        captured_at=moment(message.created_at or chat.created_at, reading),
        thread=chat.name or f"Chat {chat_id[:8]}",
        speaker="user" if by_user else "assistant",
        author="user" if by_user else "agent",
        from_chat=True,
    )
    if not text:
        yield Skipped("a message with no words for the user", FORMAT)
    elif not by_user and not reading.assistant_replies:
        yield Skipped("an assistant's reply", FORMAT)
    else:
        yield record
    for number, pasted in enumerate(message.attachments or (), 1):
        if by_user and pasted.extracted_content:
            title = pasted.file_name or "Pasted text"
            yield replace(record, key=f"{record.key}/{number}", text=pasted.extracted_content, title=title)


def _memories(memories: Memories, place: Place, reading: Reading) -> Iterator[Item]:
    documents = [("Claude's memory", memories.conversations_memory, None)] + [
        (f"Claude's memory of project {project[:8]}", text, None)
        for project, text in (memories.project_memories or {}).items()
    ]
    files = [(file.name, file.content, file.written) for file in memories.memory_files or []]
    for title, text, written in [*documents, *files]:
        yield Record(
            format=FORMAT,
            place=place,
            key=f"{memories.account_uuid}/{title}",
            text=text or "",
            title=title,
            captured_at=moment(written, reading),
            tags=("memory",),
            author="agent",
            from_chat=True,
        )


def _project(project: Project, place: Place, reading: Reading) -> Iterator[Item]:
    if project.is_starter_project:
        yield Skipped("Claude's sample project", FORMAT)
        return
    name = project.name or "Untitled project"
    about = "\n\n".join(filter(None, (project.description, project.prompt_template)))
    documents = [(document.name, document.content, document.written) for document in project.docs or []]
    for title, text, written in [(name, about, None), *documents]:
        yield Record(
            format=FORMAT,
            place=place,
            key=content_key(project.uuid, title, written),
            text=text or "",
            title=title,
            captured_at=moment(written or project.created_at, reading),
            thread=name,
            from_chat=True,
        )
