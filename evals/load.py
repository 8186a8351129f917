"""Putting conversations into a server, as the protocol says."""

from collections.abc import Sequence
from dataclasses import dataclass

from evals.datasets.conversation import Conversation
from evals.server import Server
from evals.user import User


@dataclass(frozen=True)
class Loaded:
    """A conversation in its own account. A turn that a gate refused has no thought, and counts as a miss."""

    conversation: Conversation
    user: User
    turn_of: dict[str, str]

    @property
    def refused(self) -> int:
        """How many turns were not kept."""
        return len(self.conversation.turns) - len(self.turn_of)


def load(server: Server, conversations: Sequence[Conversation], *, consolidate: bool = True) -> list[Loaded]:
    """Capture, let enrichment drain and consolidate. In a kept data folder nothing is embedded twice."""
    server.wait_for_models()
    loaded = [capture_turns(server.user(conversation.name), conversation) for conversation in conversations]
    for each in loaded:
        each.user.drain()
        if consolidate:
            server.consolidate(each.user)
            each.user.drain()
    return loaded


def capture_turns(user: User, conversation: Conversation) -> Loaded:
    """Give the account the conversation's language, zone and turns."""
    user.call("PATCH", "/api/account", {"language": conversation.language, "timezone": conversation.timezone})
    ids = user.capture_many([turn.draft() for turn in conversation.turns])
    pairs = zip(ids, conversation.turns, strict=True)
    return Loaded(conversation, user, {thought_id: turn.id for thought_id, turn in pairs if thought_id})
