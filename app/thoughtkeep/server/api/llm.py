"""An account's LLM, and what it has used."""

from datetime import date
from typing import Annotated

from litestar import delete, get, post, put
from litestar.params import JSONBody, QueryParameter

from thoughtkeep.core.llm import gateway, ledger, providers
from thoughtkeep.core.tenant import Scope
from thoughtkeep.server.admission.access import READS_ACCOUNT, CurrentTenant, needs

Month = Annotated[str | None, QueryParameter(pattern=r"^[1-8][0-9]{3}-(0[1-9]|1[0-2])$")]


@get("/api/llm", opt=needs(Scope.ADMIN))
async def get_llm(tenant: CurrentTenant) -> providers.LlmSetup:
    """The provider in force for you. No key is ever shown."""
    return await providers.get_setup(tenant)


@put("/api/llm", opt=needs(Scope.ADMIN))
async def choose_llm(tenant: CurrentTenant, data: JSONBody[providers.LlmChoice]) -> providers.LlmSetup:
    """Use a provider of your own or, with no URL, choose what the operator's may do."""
    return await providers.choose_provider(tenant, data)


@delete("/api/llm", opt=needs(Scope.ADMIN))
async def reset_llm(tenant: CurrentTenant) -> None:
    """Erase your provider and its key, and go back to the operator's default."""
    await providers.reset_provider(tenant)


@post("/api/llm/test", status_code=200, opt=needs(Scope.ADMIN))
async def try_llm(tenant: CurrentTenant) -> gateway.Trial:
    """Put one small question, with none of your text, to the provider in force."""
    return await gateway.try_provider(tenant)


@get("/api/llm/usage", opt=READS_ACCOUNT)
async def get_llm_usage(tenant: CurrentTenant, month: Month = None) -> ledger.MonthUsage:
    """Tokens, cost and latency by purpose, for this month or one given as YYYY-MM."""
    return await ledger.month_usage(tenant, date.fromisoformat(f"{month[:7]}-01") if month else None)


routes = [get_llm, choose_llm, reset_llm, try_llm, get_llm_usage]
