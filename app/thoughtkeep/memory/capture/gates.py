"""What every capture and every edit must pass."""

from thoughtkeep.core.errors import Forbidden, Invalid, TooLarge
from thoughtkeep.core.settings import Settings
from thoughtkeep.core.tenant import Reach, Scope, Tenant
from thoughtkeep.memory.capture.secrets import refuse_secrets
from thoughtkeep.memory.ontology.kinds import BUILT_IN
from thoughtkeep.memory.spaces.spaces import SpaceKind
from thoughtkeep.memory.thoughts.schemas import Labels

# These are ids, or are checked where they are made. Any other label is searched for secrets.
_UNSCANNED = {"category", "client_id", "written_by", "provenance", "source", "trash_reason"}


def check_text(settings: Settings, text: str) -> None:
    if len(text) > settings.max_text_length:
        raise TooLarge(
            f"The text has {len(text):,} characters, and the limit is {settings.max_text_length:,}. "
            "Split it.",
            code="text_too_long",
        )
    if not text.strip():
        raise Invalid("text: it is empty. Write something to keep.", code="empty_text")
    refuse_secrets(text)


def check_labels(settings: Settings, labels: Labels) -> None:
    if len(labels.tags) > settings.max_tags:
        raise Invalid(
            f"tags: there are {len(labels.tags):,}, and the limit is {settings.max_tags}.",
            code="too_many_tags",
        )
    for label in (*labels.tags, *(value for name, value in labels if name not in _UNSCANNED)):
        if isinstance(label, str):
            refuse_secrets(label)


def check_category(tenant: Tenant, category: str | None, known: set[str]) -> None:
    if category is not None and category not in known:
        if not tenant.grant.covers(Reach(Scope.READ, whole_account=True)):
            known = set(BUILT_IN["category"])  # This key may not read the user's own categories.
        raise Invalid(
            f"category: use one of {', '.join(sorted(known))}, or add yours at /api/ontology.",
            code="unknown_category",
        )


def check_writable(kind: SpaceKind) -> None:
    if kind == "pack":
        raise Forbidden(
            "That space is a pack, which is read-only. Write to your own.", code="read_only_space"
        )
