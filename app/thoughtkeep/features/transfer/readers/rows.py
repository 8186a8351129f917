"""A row with named fields, as a line of JSON Lines or of CSV has them."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, field_validator

from thoughtkeep.core.fields import fold
from thoughtkeep.features.transfer.readers.moments import is_ambiguous, moment
from thoughtkeep.features.transfer.readers.records import (
    LINK_CATEGORY,
    Item,
    Place,
    Reading,
    Record,
    Unreadable,
    content_key,
)

# For each field the names that mean it, best first, without case, spaces or punctuation.
NAMES = {
    "text": "text rawtext content body bodytext thought note notes memory message entry description",
    "title": "title subject",
    "url": "url link href",
    "date": "capturedat createdat created date datetime timestamp createddate datecreated createdtime "
    "timeadded time",
    "time": "time",
    "tags": "tags tag labels label keywords",
    "thread": "thread conversation",
    "speaker": "speaker sender from",
    "author": "author",
    "status": "status",
    "category": "category",
    "importance": "importance",
    "space": "space",
    "forget_after": "forgetafter",
}
STATUSES: dict[str, Literal["completed", "archived"]] = {
    "completed": "completed",
    "done": "completed",
    "archived": "archived",
    "archive": "archived",
}
# A program's own bookkeeping, which would only blur a search.
NOT_KEPT = ("id", "uuid", "index", "unnamed0", "cursor")
LONGEST_NAME = 200


class Row(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    text: str = ""
    title: str | None = None
    url: str | None = None
    date: str | None = None
    time: str | None = None
    tags: list[str] = []
    thread: str | None = None
    speaker: str | None = None
    author: str = "user"
    status: str = "open"
    category: str | None = None
    importance: float | None = None
    space: str | None = None
    forget_after: str | None = None

    @field_validator("tags", mode="before")
    @classmethod
    def _split(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        if value.startswith('["'):
            with suppress(ValueError, RecursionError):
                return json.loads(value)
        return re.split(r"[,;|]|\s(?=#)", value)

    @field_validator("importance", mode="before")
    @classmethod
    def _share(cls, value: object) -> object:
        # "High", or 3 of 5, is on a scale of the file's own, and no reason to lose the row.
        written = fold(str(value)).replace(",", ".")
        try:
            share = float(written.removesuffix("%")) / (100 if written.endswith("%") else 1)
        except ValueError:
            return None
        return share if 0 <= share <= 1 else None

    @property
    def written(self) -> str | None:
        """Its date, with the time of day if that has a column of its own."""
        apart = self.date and self.time and ":" in self.time and ":" not in self.date
        return f"{self.date} {self.time}" if apart else self.date


def plain_name(name: str) -> str:
    """A column's name without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", name.casefold())


def columns(names: Iterable[str]) -> dict[str, str]:
    """For each field that is present, the name that it goes by here."""
    plain = {plain_name(name): name for name in names}
    return {
        field: plain[known]
        for field, spellings in NAMES.items()
        for known in reversed(spellings.split())
        if known in plain
    }


def other_cells(cells: Mapping[str, str], named: Mapping[str, str]) -> list[str]:
    """What a table's other columns say, as lines."""
    return [
        f"{name.strip()[:LONGEST_NAME]}: {cell.strip()}" if name.strip() else cell.strip()
        for name, cell in cells.items()
        if cell.strip() and name not in named.values() and plain_name(name) not in NOT_KEPT
        if name.strip() or not cell.strip().isdigit()
    ]


def read_row(
    values: Mapping[str, Any],
    named: Mapping[str, str],
    place: Place,
    reading: Reading,
    format: str,
    more: Iterable[str] = (),
) -> Iterator[Item]:
    """One row as a thought. A title becomes its first line, and a URL and `more` its last."""
    given = {field: values.get(name) for field, name in named.items()}
    given = {field: value.strip() if isinstance(value, str) else value for field, value in given.items()}
    row = Row.model_validate({field: value for field, value in given.items() if value not in (None, "")})
    text = "\n".join(filter(None, (row.title, row.text)))
    if not text and not row.url:
        raise Unreadable(f"Its {named.get('text') or named['url']} is empty.")
    url = row.url if row.url and row.url not in text else None
    in_doubt = is_ambiguous(row.written or "")
    captured_at = moment(row.written, reading)
    author = row.author.casefold()
    yield Record(
        format=format,
        place=place,
        # Ids in such files are often row numbers, which another file would share.
        key=content_key(text, captured_at and captured_at.timestamp(), row.thread, row.speaker, row.space),
        alias=content_key(text, row.written, row.thread, row.speaker, row.space) if in_doubt else None,
        known_by="content",
        text="\n".join(filter(None, (text, url, *more))),
        captured_at=captured_at,
        states_date=in_doubt,
        tags=tuple(tag.strip().removeprefix("#") for tag in row.tags if tag.strip()),
        thread=row.thread,
        speaker=row.speaker or (None if author in ("user", "agent") else row.author),
        author="agent" if author == "agent" else "user",
        status=STATUSES.get(row.status.casefold(), "open"),
        category=row.category.casefold() if row.category else None if row.text else row.url and LINK_CATEGORY,
        importance=row.importance,
        space=row.space,
        forget_after=moment(row.forget_after, reading),
    )
