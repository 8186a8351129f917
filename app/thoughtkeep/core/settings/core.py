"""Where things are kept, how the server is reached, and the limits."""

import re
from ipaddress import ip_network
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, SecretStr
from pydantic_settings import NoDecode

from thoughtkeep.core.folders import default_cache_dir, default_data_dir

_HOST_AND_PORT = r"(?:\[[^]@]+\]|[^][:/?#@,]*)(?::\d+)?"
_POSTGRES_URL = re.compile(
    rf"postgres(?:ql)?://(?:[^][/?#@]*@)?{_HOST_AND_PORT}(?:,{_HOST_AND_PORT})*(?:/[^?#@]*)?(?:\?[^#]*)?"
)


def _split(value: Any) -> Any:
    return value.replace(",", " ").split() if isinstance(value, str) else value


def _origin(url: str) -> str:
    parts = urlsplit(url.strip().lower())
    if not (parts.scheme and parts.hostname) or parts.path.strip("/") or parts.query:
        raise ValueError("give a scheme and a host with no path, such as https://memory.example.org")
    default_port = {"http": ":80", "https": ":443"}.get(parts.scheme, "")
    return f"{parts.scheme}://{parts.netloc.removesuffix(default_port)}"


def _postgres_url(url: str) -> str:
    """The driver's own complaint would quote a part of the password."""
    if not _POSTGRES_URL.fullmatch(url):
        raise ValueError(
            "give postgresql://USER:PASSWORD@HOST/NAME, percent-encoding / ? # @ in the password"
        )
    return url


def _web_origin(origin: str) -> str:
    if not origin.startswith(("http://", "https://")) or "@" in origin:
        raise ValueError("give an http or https address with no user name")
    return origin


def _network(written: str) -> str:
    """The web server would take anything else for a name, which no connection ever comes from."""
    try:
        return written if written == "*" else str(ip_network(written, strict=False))
    except ValueError:
        raise ValueError("give IP addresses or networks, such as 127.0.0.1 or 10.0.0.0/8") from None


def _host_name(written: str) -> str:
    """The name alone, also where a port or a scheme was written."""
    if host := urlsplit(written if "//" in written else f"//{written}").hostname:
        return host
    raise ValueError("give host names, such as memory.example.org")


Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]
Origin = Annotated[str, AfterValidator(_origin)]
PostgresUrl = Annotated[str, AfterValidator(_postgres_url)]
HookEvent = Literal["preStore", "postStore", "preRecall", "postRecall", "preForget", "postForget"]
Hosts = Annotated[list[Annotated[str, AfterValidator(_host_name)]], NoDecode, BeforeValidator(_split)]
Networks = Annotated[list[Annotated[str, AfterValidator(_network)]], NoDecode, BeforeValidator(_split)]
Origins = Annotated[list[Origin], NoDecode, BeforeValidator(_split)]


class StorageSettings(BaseModel):
    """Storage."""

    data_dir: Folder = Field(
        default_factory=default_data_dir,
        description="The cluster, backups and logs. `/var/lib/thoughtkeep` for root, else "
        "`~/.local/share/thoughtkeep`.",
    )
    cache_dir: Folder = Field(
        default_factory=default_cache_dir,
        description="Postgres binaries and prepared models. `/var/cache/thoughtkeep` for root, else "
        "`~/.cache/thoughtkeep`.",
    )
    debian_mirror: str | None = Field(
        None,
        pattern=r"^https?://\S+$",
        description="The Debian mirror that the private Postgres is fetched from; on Debian, apt's own. "
        "Debian's signature is checked.",
    )
    database_url: PostgresUrl | None = Field(
        None,
        validation_alias="DATABASE_URL",
        repr=False,
        description="Postgres, as `thoughtkeep_app`. Without it, `serve` runs a private cluster.",
    )
    database_admin_url: PostgresUrl | None = Field(
        None,
        validation_alias="DATABASE_ADMIN_URL",
        repr=False,
        description="A direct connection as `thoughtkeep_admin`, for migrations, backups and LISTEN.",
    )
    pool_size: int = Field(10, ge=2, description="Database connections of each process.")
    prepared_statements: bool = Field(
        True, description="Turn off behind a pooler that cannot keep them (PgBouncer before 1.21)."
    )
    master_key: SecretStr | None = Field(
        None,
        validation_alias="TENANT_MASTER_KEY",
        description="The master key itself, then any retired ones, separated by commas.",
    )
    master_key_file: Folder | None = Field(
        None,
        validation_alias="TENANT_MASTER_KEY_FILE",
        description="The file that holds the master key. By default, one under `XDG_CONFIG_HOME`.",
    )


class NetworkSettings(BaseModel):
    """Network."""

    public_url: Annotated[Origin, AfterValidator(_web_origin)] | None = Field(
        None, description="The address at which others reach the server."
    )
    allowed_hosts: Hosts = Field(
        [], description="Host names to answer to, besides the public URL's, IP addresses and local names."
    )
    allowed_origins: Origins = Field([], description="Other web origins whose pages may call the API.")
    trusted_proxies: Networks = Field(
        [], description="Addresses or networks whose `X-Forwarded-For` and `X-Forwarded-Proto` count."
    )


class LimitSettings(BaseModel):
    """Limits."""

    max_text_length: int = Field(100_000, ge=1, description="Characters in a thought or a note.")
    max_tags: int = Field(50, ge=0, description="Tags on a thought.")
    max_batch: int = Field(500, ge=1, description="Thoughts in a batch.")
    max_query_length: int = Field(4_000, ge=1, description="Characters in a query.")
    max_results: int = Field(100, ge=1, description="Results of a recall, or items on a page.")
    max_body_bytes: int = Field(16 * 2**20, ge=1024, description="Bytes in a JSON body.")
    max_json_depth: int = Field(64, ge=8, le=200, description="Levels of nesting in a JSON body.")
    max_json_values: int = Field(50_000, ge=1_000, description="Values in a JSON body.")
    rate_limit: int = Field(6_000, ge=0, description="Requests a minute for each user; 0 turns it off.")
    max_failed_sign_ins: int = Field(10, ge=1, description="Failed sign-ins in 10 minutes.")
    max_job_attempts: int = Field(5, ge=2, description="Tries that a job gets before it is set aside.")


class HookSettings(BaseModel):
    """Hooks."""

    hooks: dict[HookEvent, list[Annotated[list[str], Field(min_length=1)]]] = Field(
        {}, description='Commands by event, as JSON: `{"preStore": [["/path/to/check", "--strict"]]}`.'
    )
    hook_timeout: float = Field(5, gt=0, description="Seconds that a hook may take.")
