"""What a memory system must do to be measured, and Thoughtkeep doing it."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal, Protocol

from evals.datasets.conversation import Turn
from evals.server import Server
from evals.user import Refused, User

# `full` reranks with the cross-encoder, and `fast` does not.
Mode = Literal["fast", "full"]
MODES: tuple[Mode, ...] = ("fast", "full")
LIMIT = 10


class System(Protocol):
    """Thoughtkeep or a peer. Each `owner` has a store of their own."""

    name: str

    def store(self, owner: str, turn: Turn) -> None:
        """Keep one turn durably."""

    def store_all(self, owner: str, turns: Sequence[Turn]) -> None:
        """Keep turns in the quickest way that it offers, and return when they can be found by meaning."""

    def settle(self, owner: str) -> None:
        """Finish what it does in the background."""

    def search(self, owner: str, query: str, as_of: datetime, mode: Mode) -> list[str]:
        """The ids of the best turns, at most `LIMIT`."""


class Thoughtkeep:
    """Thoughtkeep, over HTTP."""

    name = "thoughtkeep"

    def __init__(self, server: Server) -> None:
        self.server = server
        self.reinforce = False
        self.refused = 0
        self._users: dict[str, User] = {}
        self._turn_of: dict[str, str] = {}

    def user(self, owner: str) -> User:
        """The owner's account, which takes a second to make: ask before timing anything."""
        if owner not in self._users:
            self._users[owner] = self.server.user(owner)
        return self._users[owner]

    def store(self, owner: str, turn: Turn) -> None:
        self._turn_of[self.user(owner).capture(**turn.draft())] = turn.id

    def store_all(self, owner: str, turns: Sequence[Turn]) -> None:
        ids = self.user(owner).capture_many([turn.draft() for turn in turns])
        self._turn_of |= {found: turn.id for found, turn in zip(ids, turns, strict=True) if found}
        self.refused += ids.count(None)
        self.user(owner).drain("pending_embedding", every=0.1)

    def settle(self, owner: str) -> None:
        self.user(owner).drain()
        self.server.consolidate(self.user(owner))
        self.user(owner).drain()

    def search(self, owner: str, query: str, as_of: datetime, mode: Mode) -> list[str]:
        options = {"limit": LIMIT, "as_of": as_of.isoformat(), "mode": mode, "reinforce": self.reinforce}
        reply = self.user(owner).recall(query, **options)
        if reply["degraded"]:
            raise Refused(f"A degraded reply would misstate the product: {reply['degraded']}")
        # An insight that sleep wrote is no turn, but it does take up a place.
        return [self._turn_of.get(result["id"], result["id"]) for result in reply["results"]]
