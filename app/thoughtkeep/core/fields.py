"""Field types that the schemas of every door share."""

import json
import re
from datetime import date, datetime, time
from functools import partial
from typing import Annotated, Any, Generic, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)

from thoughtkeep.language.normal_forms import normalize

T = TypeVar("T")

# Far enough inside datetime's range that no time zone, and no "next century", can overflow it.
YEARS = range(1000, 9000)
# Far more than any input has. Each unknown field costs an error, and each item of a list a value.
MAX_FIELDS = 100
MAX_LISTED = 1_000
_LONGEST_MOMENT = 100
# In a URL's query, the + of an offset arrives as a space.
_LOST_PLUS = re.compile(r"(:\d\d(?:\.\d{1,9})?) (?=\d\d:?\d\d$)")


def fold(name: str) -> str:
    """The form in which two names count as the same: a tag, a space, a speaker, a category."""
    return normalize("NFKC", name).strip().casefold()


def _moment(value: Any, time_of_a_bare_date: time) -> datetime:
    if isinstance(value, str) and len(value) <= _LONGEST_MOMENT:
        written = _LOST_PLUS.sub(r"\1+", value.strip().upper())
        try:
            value = date.fromisoformat(written) if len(written) <= 10 else datetime.fromisoformat(written)
        except ValueError:
            value = None
    if not isinstance(value, date) or value.year not in YEARS:
        raise ValueError("give an ISO 8601 time, such as 2026-05-24 or 2026-05-24T09:30:00+02:00")
    return value if isinstance(value, datetime) else datetime.combine(value, time_of_a_bare_date)


def _listed(value: Any) -> Any:
    # Models often send a list as a string, in JSON or with commas.
    if not isinstance(value, str):
        return [] if value is None else value
    if len(value) > 500 * MAX_LISTED or sum(map(value.count, ",[{")) > MAX_LISTED:
        raise ValueError(f"give a list of at most {MAX_LISTED:,} short items")
    if not value.lstrip().startswith("["):
        return [item for item in value.split(",") if item.strip()]
    try:
        return json.loads(value)
    except (ValueError, RecursionError):
        raise ValueError('give a list, such as ["a", "b"]') from None


def _few(tags: list[str]) -> list[str]:
    # The operator's limit comes later, and counts a tag once however it is spelt.
    if len(tags) > MAX_LISTED:
        raise ValueError(f"there are {len(tags):,}, which is far over the limit")
    return tags


def _lowered(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


Moment = Annotated[datetime, BeforeValidator(partial(_moment, time_of_a_bare_date=time.min))]
"""May have no offset: pass it through `Tenant.localize`."""
LastMoment = Annotated[datetime, BeforeValidator(partial(_moment, time_of_a_bare_date=time.max))]
"""The inclusive end of a range, where a bare date means that whole day."""
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]
Reason = Annotated[str, StringConstraints(max_length=2_000)]
Share = Annotated[float, Field(ge=0, le=1)]
Listed = Annotated[list[T], Field(fail_fast=True), BeforeValidator(_listed)]
Tags = Annotated[Listed[Name], AfterValidator(_few)]
AnyCase = Annotated[T, BeforeValidator(_lowered)]


class Input(BaseModel):
    """What a caller sends. A misspelt field is refused, since ignoring it would lose what it held."""

    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True, use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _few_fields(cls, value: Any) -> Any:
        if isinstance(value, dict) and len(value) > MAX_FIELDS:
            raise ValueError(f"there are {len(value):,} fields, and most of them are unknown")
        return value


class Output(BaseModel):
    """What a caller gets."""

    model_config = ConfigDict(hide_input_in_errors=True, use_attribute_docstrings=True)


class Page(Output, Generic[T]):
    # For each `Page[…]`, pydantic would search every frame of the stack for the class's source.
    model_config = ConfigDict(use_attribute_docstrings=False)

    items: list[T]
    next_cursor: str | None = None


def explain(error: ValidationError) -> str:
    """Say which fields are wrong and why, without repeating their values."""
    causes = [
        f"{'.'.join(str(part)[:60] for part in each['loc']) or 'body'}: "
        f"{each['msg'].removeprefix('Value error, ')}"
        for each in error.errors(include_input=False, include_url=False)[:10]
    ]
    return "; ".join(causes) + "."
