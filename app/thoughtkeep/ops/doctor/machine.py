"""Checks of what surrounds the database: the disk, the models, the provider and the addresses."""

import shutil

from thoughtkeep.core.errors import Problem
from thoughtkeep.core.inference.gist import ADAPTERS
from thoughtkeep.core.inference.prepared import ModelError, prepared_folder
from thoughtkeep.core.inference.reranker import adapter_for
from thoughtkeep.core.llm.connection import post
from thoughtkeep.core.llm.providers import Provider
from thoughtkeep.core.outbound import fetch
from thoughtkeep.core.settings import Settings
from thoughtkeep.core.settings.models import OFF
from thoughtkeep.features.files.readers import ffmpeg
from thoughtkeep.ops.doctor.finding import Finding

LEAST_FREE_BYTES = 2**30
PATIENCE_SECONDS = 10
# A local LLM may first have to load.
LLM_SECONDS = 60


async def examine_machine(settings: Settings, address: str) -> list[Finding]:
    """Check everything but the database. The address is where the server listens on this machine."""
    return [
        _disk(settings),
        check_models(settings),
        check_ffmpeg(),
        await _provider(settings),
        await _server(address),
        await _public_url(settings),
    ]


def check_models(settings: Settings) -> Finding:
    """Whether the models that every start loads are in the cache."""
    embedder = OFF if settings.remote_embedding_url else settings.embedding_model
    adapters = dict.fromkeys((embedder, settings.rerank_model, settings.entity_model))
    adapters[settings.rerank_model] = adapter_for(settings.rerank_model)
    adapters[settings.gist_model] = ADAPTERS / "english.npz"
    sources = [source for source in adapters if source != OFF]
    try:
        missing = [
            each for each in sources if not prepared_folder(settings.cache_dir, each, adapters[each]).exists()
        ]
    except ModelError as error:
        return Finding("models", "failed", f"A local model is unusable: {error}.", "Correct its setting.")
    if missing:
        fix = "The server downloads them; its log shows how far it is. With no network, name local folders."
        return Finding("models", "warning", f"Not downloaded yet: {', '.join(missing)}.", fix)
    return Finding("models", "ok", ", ".join(sources))


def check_ffmpeg() -> Finding:
    if ffmpeg.is_installed():
        return Finding("ffmpeg", "ok", "It is there to decode recordings.")
    return Finding("ffmpeg", "warning", ffmpeg.MISSING, ffmpeg.REMEDY)


async def answers(address: str) -> bool:
    """Whether a healthy Thoughtkeep is at this address."""
    try:
        reply = await fetch(f"{address}/api/health", seconds=PATIENCE_SECONDS, allow_private=True)
    except Problem:
        return False
    return reply.is_success and reply.headers.get("content-type", "").startswith("application/json")


def _disk(settings: Settings) -> Finding:
    folder = next(each for each in (settings.data_dir, *settings.data_dir.parents) if each.exists())
    free = shutil.disk_usage(folder).free
    detail = f"{free / 2**30:.1f} GiB free for {settings.data_dir}"
    if free < LEAST_FREE_BYTES:
        return Finding("disk", "warning", detail, "Free some space: on a full disk, captures are refused.")
    return Finding("disk", "ok", detail)


async def _provider(settings: Settings) -> Finding:
    if not (settings.llm_url and settings.llm_model):
        return Finding("provider", "ok", "No LLM is set for the server; the local models do the work.")
    key = settings.llm_api_key.get_secret_value() if settings.llm_api_key else None
    try:
        provider = Provider(str(settings.llm_url), settings.llm_model, key)
        greeting = {"messages": [{"role": "user", "content": "Say OK."}]}
        async with post(provider, "chat/completions", greeting, LLM_SECONDS) as reply:
            await reply.aread()
            reply.json()
    except Problem as problem:
        fix = "Check llm_url, llm_model and llm_api_key. From Docker, the host is host.docker.internal."
        return Finding("provider", "failed", problem.detail, fix)
    return Finding("provider", "ok", f"{settings.llm_model} answers.")


async def _server(address: str) -> Finding:
    if await answers(address):
        return Finding("server", "ok", f"It answers at {address}.")
    return Finding("server", "warning", f"Nothing answers at {address}.", "Run `thoughtkeep serve`.")


async def _public_url(settings: Settings) -> Finding:
    url = settings.public_url
    if url is None:
        return Finding("public URL", "ok", "None is set.")
    if not await answers(url):
        fix = "Point its DNS name and proxy at this server, restart after changing it, or correct public_url."
        return Finding("public URL", "failed", f"Thoughtkeep does not answer at {url}.", fix)
    if not url.startswith("https://"):
        fix = "Put an HTTPS proxy in front: `./install.sh --domain NAME` does so with Docker."
        return Finding("public URL", "warning", f"{url} sends keys and thoughts unencrypted.", fix)
    return Finding("public URL", "ok", f"It answers at {url}.")
