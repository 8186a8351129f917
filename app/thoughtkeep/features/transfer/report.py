"""What was asked of an import, and what has come of it. Both are sealed, since they quote the user."""

from collections import Counter
from datetime import datetime
from uuid import UUID

from pydantic import BaseModel, Field, field_validator

from thoughtkeep.core.fields import AnyCase, Input, Name, Output, fold
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.transfer.readers.records import DateOrder, Fault, Place
from thoughtkeep.memory.capture.secrets import mask_secrets
from thoughtkeep.memory.spaces.spaces import PACK_PREFIX
from thoughtkeep.memory.thoughts.schemas import FullDraft

MAX_ERRORS = 200
PREVIEW_RECORDS = 10
PREVIEW_CHARACTERS = 300


class ImportOptions(Input):
    dry_run: bool = False
    """Only show what would come in."""
    assistant_replies: bool = False
    """Import the assistant's side of chats too."""
    date_order: AnyCase[DateOrder] | None = None
    """How to read 01/02/2024, where the file does not show it."""
    space: Name | None = None
    """Where it all goes. By default chats go to `chats`, and the rest to `personal`."""

    @field_validator("space")
    @classmethod
    def _writable(cls, space: str | None) -> str | None:
        if space and fold(space).startswith(PACK_PREFIX):
            raise ValueError("a pack is read-only. Name a space of your own")
        return space


class Request(BaseModel):
    name: str
    options: ImportOptions


class RecordError(Output):
    file: str
    place: str
    """A line, row or record; empty if the whole file is meant."""
    cause: str

    @field_validator("*", mode="before")
    @classmethod
    def _presentable(cls, text: str) -> str:
        return mask_secrets(text.encode(errors="replace").decode())[0][:1_000]


class Sample(Output):
    text: str
    title: str | None
    captured_at: datetime | None
    space: str | None
    tags: list[str]


class Counts(Output):
    imported: int = 0
    """New thoughts and notes. In a dry run, those that would be."""
    updated: int = 0
    """Those that got a new text, tags or date."""
    redacted: int = 0
    """Those in which a secret was masked."""
    skipped_because: Counter[str] = Field(default_factory=Counter)
    error_count: int = 0
    errors: list[RecordError] = Field([])
    """The first 200."""
    preview: list[Sample] = Field([])
    """In a dry run, the first that would come in."""


class Report(Counts):
    formats: Counter[str] = Field(default_factory=Counter)
    characters: int = 0
    made: dict[str, set[UUID]] = Field({})
    """By kind, the rows other than thoughts that the import made."""
    found: dict[str, set[UUID]] = Field({})
    """Those that it would have made, had they not been there."""

    def hold(self, kind: str, row_id: UUID, *, made: bool) -> None:
        """Note a row for an undo."""
        (self.made if made else self.found).setdefault(kind, set()).add(row_id)

    def add_fault(self, fault: Fault) -> None:
        """Count a record that could not be read or stored."""
        self.error_count += 1
        if len(self.errors) < MAX_ERRORS:
            self.errors.append(
                RecordError(file=fault.place.file, place=fault.place.within, cause=fault.cause)
            )

    def add_refusal(self, place: Place, detail: str) -> None:
        """Count a record that the store refused."""
        self.add_fault(Fault(place, detail))

    def add_new(self, draft: FullDraft, *, dry_run: bool) -> None:
        """Count a new thought. Only a preview quotes it, or the quote would outlast a purge."""
        self.imported += 1
        self.redacted += draft.redacted
        self.characters += len(draft.text)
        if dry_run and len(self.preview) < PREVIEW_RECORDS:
            self.preview.append(Sample(**vars(draft) | {"text": draft.text[:PREVIEW_CHARACTERS]}))


def open_request(tenant: Tenant, import_id: UUID, sealed: bytes) -> Request:
    """The file's name and the options."""
    return Request.model_validate(tenant.keys.unseal_json(sealed, "import.request", import_id))


def open_report(tenant: Tenant, import_id: UUID, sealed: bytes | None) -> Report:
    """The report so far."""
    return Report.model_validate(
        tenant.keys.unseal_json(sealed, "import.report", import_id) if sealed else {}
    )
