"""Which provider answers for an account: its own if it has one, else the operator's."""

import time
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Annotated, Any, Self
from uuid import UUID

from pydantic import Field, StringConstraints, model_validator

from thoughtkeep.core.fields import Input, Listed, Name, Output
from thoughtkeep.core.outbound import check_url
from thoughtkeep.core.settings import Settings
from thoughtkeep.core.tenant import Tenant

# Recall asks on every query. Another process sees a change after at most this long.
CACHE_SECONDS = 10
CACHED_ACCOUNTS = 10_000

Amount = Annotated[float, Field(ge=0, le=1e9)]


class Purpose(StrEnum):
    """What an LLM can be turned on for."""

    ENRICH = "enrich"
    RERANK = "rerank"
    SUMMARIES = "summaries"
    CHAT = "chat"


@dataclass(frozen=True, slots=True)
class Provider:
    """An endpoint, a model there, and the terms on which it is used."""

    url: str = field(repr=False)
    model: str = field(repr=False)
    api_key: str | None = field(repr=False)
    purposes: frozenset[Purpose] = frozenset()
    own: bool = False
    allow_private: bool = True
    input_price: float = 0
    output_price: float = 0
    monthly_tokens: int | None = None
    monthly_cost: float | None = None

    def cost(self, input_tokens: int, output_tokens: int) -> float:
        return (input_tokens * self.input_price + output_tokens * self.output_price) / 1e6


class LlmChoice(Input):
    """An account's own provider; or, with no URL, what it lets the operator's provider do."""

    url: Name | None = None
    """An OpenAI-compatible endpoint, such as https://openrouter.ai/api/v1."""
    model: Name | None = None
    api_key: (
        Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^\s*[!-~]{0,1000}\s*$")] | None
    ) = Field(None, repr=False)
    """Left out, the saved key stays, as long as the URL does. An empty one removes it."""
    purposes: Listed[Purpose] = Field([Purpose.ENRICH, Purpose.SUMMARIES, Purpose.CHAT], max_length=20)
    input_price: Amount = 0
    """The cost of a million tokens read."""
    output_price: Amount = 0
    """The cost of a million tokens written."""
    monthly_tokens: Annotated[int, Field(ge=0, le=10**15)] | None = None
    monthly_cost: Amount | None = None

    @model_validator(mode="after")
    def _whole(self) -> Self:
        if self.url and not self.model:
            raise ValueError("name the model to ask at that URL")
        if not self.url and self.model_dump(exclude_defaults=True, exclude={"purposes"}):
            raise ValueError("give the URL of your provider; for the operator's, only purposes can be set")
        return self


class LlmSetup(Output):
    """The provider in force. A key is never shown, nor is the operator's URL."""

    own: bool = False
    url: str | None = None
    model: str | None = None
    """Null when there is no LLM."""
    has_key: bool = False
    purposes: list[Purpose] = Field(default_factory=list)
    input_price: float = 0
    output_price: float = 0
    monthly_tokens: int | None = None
    monthly_cost: float | None = None


_choices: dict[UUID, tuple[float, LlmChoice | None]] = {}


async def provider_of(tenant: Tenant) -> Provider | None:
    """The provider in force for the account, whatever it is turned on for."""
    expiry, choice = _choices.get(tenant.id, (0, None))
    if expiry <= time.monotonic():
        choice = _remember(tenant, await _load_choice(tenant))
    if choice and choice.url:
        terms: dict[str, Any] = choice.model_dump() | {"purposes": frozenset(choice.purposes)}
        return Provider(**terms, own=True, allow_private=_may_be_private(tenant))
    default = _operators_provider(tenant.settings)
    if default and choice:
        return replace(default, purposes=default.purposes.intersection(choice.purposes))
    return default


async def provider_for(tenant: Tenant, purpose: Purpose) -> Provider | None:
    """The provider in force, if it is turned on for `purpose`."""
    provider = await provider_of(tenant)
    return provider if provider and purpose in provider.purposes else None


async def get_setup(tenant: Tenant) -> LlmSetup:
    """Describe the provider in force."""
    provider = await provider_of(tenant)
    if provider is None:
        return LlmSetup()
    return LlmSetup(
        own=provider.own,
        url=provider.url if provider.own else None,
        model=provider.model,
        has_key=bool(provider.own and provider.api_key),
        purposes=[purpose for purpose in Purpose if purpose in provider.purposes],
        input_price=provider.input_price,
        output_price=provider.output_price,
        monthly_tokens=provider.monthly_tokens,
        monthly_cost=provider.monthly_cost,
    )


async def choose_provider(tenant: Tenant, choice: LlmChoice) -> LlmSetup:
    """Save the account's choice, sealed."""
    if choice.url:
        await check_url(choice.url, allow_private=_may_be_private(tenant))
    saved = await _load_choice(tenant)
    # A key must not follow the URL to another server.
    if choice.api_key is None and saved and saved.url == choice.url:
        choice = choice.model_copy(update={"api_key": saved.api_key})
    async with tenant.transaction() as db:
        await db.run(
            "INSERT INTO llm_choice (choice) VALUES (:choice)"
            " ON CONFLICT (user_id) DO UPDATE SET choice = excluded.choice",
            choice=tenant.keys.seal_json(choice, "llm_choice.choice", tenant.id),
        )
        await db.run("DELETE FROM llm_failure")
    _remember(tenant, choice)
    return await get_setup(tenant)


async def reset_provider(tenant: Tenant) -> None:
    """Erase the account's choice and its key, and go back to the operator's default."""
    async with tenant.transaction() as db:
        await db.run("DELETE FROM llm_choice")
        await db.run("DELETE FROM llm_failure")
    _remember(tenant, None)


def _may_be_private(tenant: Tenant) -> bool:
    return tenant.is_admin or tenant.settings.llm_allow_private


def _operators_provider(settings: Settings) -> Provider | None:
    if not (settings.llm_url and settings.llm_model):
        return None
    return Provider(
        str(settings.llm_url),
        settings.llm_model,
        settings.llm_api_key.get_secret_value() if settings.llm_api_key else None,
        frozenset(map(Purpose, settings.llm_purposes)),
        input_price=settings.llm_input_price,
        output_price=settings.llm_output_price,
        monthly_tokens=settings.llm_monthly_tokens,
        monthly_cost=settings.llm_monthly_cost,
    )


async def _load_choice(tenant: Tenant) -> LlmChoice | None:
    async with tenant.transaction() as db:
        sealed = await db.value("SELECT choice FROM llm_choice")
    if sealed is None:
        return None
    return LlmChoice.model_validate(tenant.keys.unseal_json(sealed, "llm_choice.choice", tenant.id))


def _remember(tenant: Tenant, choice: LlmChoice | None) -> LlmChoice | None:
    if len(_choices) >= CACHED_ACCOUNTS:
        _choices.clear()
    _choices[tenant.id] = (time.monotonic() + CACHE_SECONDS, choice)
    return choice
