"""ChatGPT's conversations: the branch that was kept, and what ChatGPT saved about the user."""

import json
import re
from collections.abc import Iterator
from typing import Any, Literal

from pydantic import BaseModel

from thoughtkeep.core.fields import AnyCase
from thoughtkeep.features.transfer.readers.moments import moment
from thoughtkeep.features.transfer.readers.records import (
    Item,
    Place,
    Reading,
    Record,
    Skipped,
    contained,
    content_key,
)

FORMAT = "chatgpt"

_MARKER = re.compile("【[^【】†]*+†[^【】]*+】|\ue200([^\ue200\ue201]*+)\ue201|[\ue203-\ue206]")
_SOURCE = re.compile(r"turn\d+\w*|L\d+(?:-L\d+)?|\{.*", re.DOTALL)
_MEMORY_NUMBER = re.compile(r"^\d+\. (?:\[[\d-]+\]\.? )?")


class Author(BaseModel):
    role: AnyCase[Literal["user", "assistant", "system", "developer", "tool"]]


class Content(BaseModel):
    content_type: str = "text"
    parts: list[Any] | None = None
    text: str | None = None
    user_profile: str | None = None
    user_instructions: str | None = None
    model_set_context: str | None = None


class Message(BaseModel):
    author: Author
    content: Content
    create_time: float | str | None = None
    recipient: str | None = None
    metadata: dict[str, Any] | None = None


class Node(BaseModel):
    parent: str | None = None
    message: Any = None


class Conversation(BaseModel):
    id: str | None = None
    conversation_id: str | None = None
    title: str | None = None
    create_time: float | str | None = None
    current_node: str | None = None
    is_do_not_remember: bool | None = None
    mapping: dict[str, Node]


def matches(value: dict[str, Any]) -> bool:
    """Whether this is one of ChatGPT's conversations."""
    return "mapping" in value


def read(value: dict[str, Any], place: Place, reading: Reading) -> Iterator[Item]:
    """The messages of one conversation, oldest first."""
    chat = Conversation.model_validate(value)
    if chat.is_do_not_remember:
        yield Skipped("a chat marked not to be remembered", FORMAT)
        return
    for number, node in enumerate(_branch(chat), 1):
        at = place.at(f"message {number}")
        yield from contained(at, _message(chat, node, at, reading))


def _branch(chat: Conversation) -> list[str]:
    """The nodes from the root to the current one. The other branches are abandoned edits."""
    node = chat.current_node if chat.current_node in chat.mapping else _latest_leaf(chat)
    path: dict[str, None] = {}
    while node is not None and node in chat.mapping and node not in path:
        path[node] = None
        node = chat.mapping[node].parent
    return [node for node in reversed(path) if chat.mapping[node].message is not None]


def _latest_leaf(chat: Conversation) -> str | None:
    def written(node: str) -> float:
        message = chat.mapping[node].message
        time = message.get("create_time") if isinstance(message, dict) else None
        return time if isinstance(time, int | float) else 0

    parents = {node.parent for node in chat.mapping.values()}
    leaves = [node for node in chat.mapping if node not in parents] or list(chat.mapping)
    return max(reversed(leaves), key=written, default=None)


def _message(chat: Conversation, node: str, place: Place, reading: Reading) -> Iterator[Item]:
    message = Message.model_validate(chat.mapping[node].message)
    role = message.author.role
    chat_id = chat.conversation_id or chat.id or content_key(chat.title, chat.create_time)

    def record(key: str, text: str, *, by_user: bool, tags: tuple[str, ...] = ()) -> Record:
        return Record(
            format=FORMAT,
            place=place,
            key=key,
            text=text,
            captured_at=moment(message.create_time or chat.create_time, reading),
            tags=tags,
            thread=chat.title if chat.title and chat.title != "New chat" else f"Chat {chat_id[:8]}",
            speaker="user" if by_user else "assistant",
            author="user" if by_user else "agent",
            from_chat=True,
        )

    content = message.content
    text = _text(content)
    # These two repeat from chat to chat, so their words are their key.
    if instructions := [part for part in (content.user_profile, content.user_instructions) if part]:
        yield from (record(content_key(part), part, by_user=True) for part in instructions)
    elif memories := _memories(message, text):
        yield from (record(content_key(part), part, by_user=False, tags=("memory",)) for part in memories)
    elif not text or not _was_shown(message):
        yield Skipped("a message with no words for the user", FORMAT)
    elif role == "assistant" and not reading.assistant_replies:
        yield Skipped("an assistant's reply", FORMAT)
    else:
        yield record(f"{chat_id}/{node}", text, by_user=role == "user")


def _text(content: Content) -> str:
    parts = [part.get("text") if isinstance(part, dict) else part for part in content.parts or [content.text]]
    return _MARKER.sub(_shown, "\n".join(part for part in parts if isinstance(part, str))).strip()


def _shown(marker: re.Match[str]) -> str:
    """The words that a marker stood for on the page. A citation has none, and an entity has its name."""
    kind, *parts = (marker[1] or "").split("\ue202")
    if kind.endswith("cite") or not parts:
        return ""
    if not parts[0].startswith("["):
        return " ".join(part for part in parts if not _SOURCE.fullmatch(part))
    try:
        name = json.loads(parts[0])[:2][-1]
    except (ValueError, IndexError, RecursionError):
        return ""
    return name if isinstance(name, str) else ""


def _memories(message: Message, text: str) -> list[str]:
    if message.recipient == "bio":
        return [text] if text else []
    lines = (message.content.model_set_context or "").splitlines()
    return [_MEMORY_NUMBER.sub("", line.strip()) for line in lines if line.strip()]


def _was_shown(message: Message) -> bool:
    return (
        message.author.role in ("user", "assistant")
        and message.recipient in (None, "all")
        and message.content.content_type in ("text", "multimodal_text")
        and not (message.metadata or {}).get("is_visually_hidden_from_conversation")
    )
