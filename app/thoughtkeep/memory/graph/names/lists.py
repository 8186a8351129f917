"""Lists of names: well-known technologies, first names and places."""

from functools import cache
from importlib import import_module
from zoneinfo import available_timezones

from babel import Locale

from thoughtkeep.language.wordlists import word_set
from thoughtkeep.memory.graph.names.found import name_key

# The tagger learnt from the news of 1996, and takes most of these for people or misses them.
_DISTINCTIVE = """
    Airflow Android Angular Ansible Argo ASP.NET asyncpg AWS Azure Babel Bash BigQuery Bitbucket C# C++ Caddy
    Cassandra ChatGPT CircleCI ClickHouse Clojure Cloudflare CMake CSS CUDA Cypress Datadog dbt Debian Deno
    Django Docker DuckDB DynamoDB EC2 Elasticsearch Emacs Erlang esbuild ESLint FastAPI ffmpeg Figma Firebase
    Firefox GCP Git GitHub GitLab Gmail Golang Gradle Grafana GraphQL gRPC Gunicorn Hadoop Haskell Heroku
    Homebrew HTML htmx iOS iPad iPhone Istio Java JavaScript Jenkins Jinja Jira jQuery Jupyter JWT k8s Kafka
    Keycloak Kibana Kotlin kubectl Kubernetes Laravel Linux Lua MacBook macOS MariaDB Matplotlib Memcached
    MongoDB mypy MySQL Neo4j Neovim Netlify Next.js nginx Node.js npm NuGet NumPy Nuxt OAuth Okta Ollama
    OpenAPI OpenSearch OpenSSL OpenTelemetry Perl PgBouncer pgvector Photoshop PHP pnpm Podman Postgres
    PostgreSQL PowerPoint PowerShell Prisma Prometheus Pulumi pydantic PyPI pytest Python PyTorch RabbitMQ
    Redis Redux S3 Scala scikit-learn SciPy Selenium Splunk SQLAlchemy SQLite Supabase Svelte systemd
    Tailscale Tailwind TensorFlow Terraform tmux Traefik Trello Twilio TypeScript Ubuntu uvicorn Vercel Vim
    Vite Vitest VSCode Vue Vue.js WebAssembly webpack WhatsApp WireGuard WordPress Xcode YouTube zsh
    AirPods Copilot Dropbox FaceTime iCloud LinkedIn OneDrive PayPal PlayStation SharePoint TikTok
"""
# Ordinary words too, so they count only when they are written as names.
_ORDINARY = """
    Celery Chrome Confluence Dart Electron Elixir Excel Express Flask Flutter Go Helm Jest Lambda Maven Node
    Notion Obsidian Pandas Playwright Poetry Postman Prettier Rails React Ruff Rust Safari Sentry Slack
    Snowflake Spark Unity Vault Windows Yarn Zoom
"""
TECHNOLOGIES = {name.lower(): name for name in _DISTINCTIVE.split()}
ORDINARY_TECHNOLOGIES = frozenset(_ORDINARY.split())

_FIRST_NAME_LOCALES = word_set("en_US en_GB en_IN de_DE de_AT de_CH es_ES fr_FR it_IT tr_TR sv_SE pt_BR")
_TOWN_LOCALES = ("de_DE", "de_AT", "de_CH")
_SHORTEST = 3


@cache
def first_names() -> frozenset[str]:
    """Return common first names, folded. Faker has them from national statistics."""
    providers = (import_module(f"faker.providers.person.{locale}").Provider for locale in _FIRST_NAME_LOCALES)
    return frozenset(
        name_key(name) for provider in providers for name in provider.first_names if len(name) >= _SHORTEST
    )


@cache
def places(language: str) -> dict[str, str]:
    """Return countries and large towns as a language spells them, by their folded names."""
    locale = Locale.parse(language if language in ("en", "de") else "en")
    names = [name for code, name in locale.territories.items() if code not in ("001", "ZZ")]
    names += [
        zone.rpartition("/")[2].replace("_", " ") for zone in available_timezones() if "Europe/" in zone
    ]
    names += [zone["city"] for zone in locale.time_zones.values() if "city" in zone]
    if language == "de":
        for town_locale in _TOWN_LOCALES:
            names += import_module(f"faker.providers.address.{town_locale}").Provider.cities
    return {name_key(name): name for name in names}


@cache
def languages() -> frozenset[str]:
    """Return the English names of languages, which mostly name peoples too."""
    return frozenset(Locale("en").languages.values())
