"""The job that fetches a link's page, and makes it the thought's file. However that goes, the link stays."""

import asyncio
from contextlib import suppress
from datetime import UTC, datetime
from uuid import UUID

import httpx2

from thoughtkeep.core.errors import DatabaseUnavailable, NotFound, Problem
from thoughtkeep.core.jobs.kinds import Job
from thoughtkeep.core.jobs.queue import enqueue
from thoughtkeep.core.outbound import Unreachable
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.files.chunks import Upload, Uploads
from thoughtkeep.features.files.keep import attach_file, describe
from thoughtkeep.features.links.download import body, file_name, open_page
from thoughtkeep.memory.thoughts.labels import set_link
from thoughtkeep.memory.thoughts.read import get_thought, lock_thought
from thoughtkeep.memory.thoughts.schemas import LinkInfo


async def fetch_links(tenant: Tenant, thought_ids: list[UUID]) -> None:
    for thought_id in thought_ids:
        with suppress(NotFound):  # It was purged meanwhile.
            link = (await get_thought(tenant, thought_id)).link
            if link and link.state == "fetching":
                await _fetch(tenant, thought_id, link)


async def _fetch(tenant: Tenant, thought_id: UUID, link: LinkInfo) -> None:
    try:
        async with Uploads(tenant) as uploads:
            upload, name = await _download(tenant, uploads, link)
            fetched = {"state": "fetched", "fetched_at": tenant.localize(datetime.now(UTC))}
            async with tenant.transaction() as db:
                await lock_thought(db, thought_id)
                await set_link(db, tenant, thought_id, link.model_copy(update=fetched))
                await attach_file(db, tenant, thought_id, upload, describe(upload, name))
    except (DatabaseUnavailable, NotFound):
        raise
    except Problem as problem:
        failed = {"state": "failed", "problem": problem.detail}
        async with tenant.transaction() as db:
            await lock_thought(db, thought_id)
            await set_link(db, tenant, thought_id, link.model_copy(update=failed))
            await enqueue(db, Job.EMBED, [thought_id])


async def _download(tenant: Tenant, uploads: Uploads, link: LinkInfo) -> tuple[Upload, str]:
    settings = tenant.settings
    # Not even for an admin: agents hold admins' keys, and would read the server's network with them.
    page = open_page(
        link.url,
        tenant.language,
        max_bytes=settings.max_link_bytes,
        allow_private=settings.link_allow_private,
    )
    try:
        async with asyncio.timeout(settings.link_seconds), page as reply:
            return await uploads.receive(body(reply, settings.max_link_bytes)), file_name(reply)
    except (TimeoutError, httpx2.TimeoutException):
        raise Unreachable("The site took too long to answer. Try again later.") from None
    except httpx2.ConnectError as error:
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            raise Unreachable("The site's certificate is not trusted. Check the URL.") from None
        raise Unreachable("The site cannot be reached. Try again later.") from None
    except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError):
        raise Unreachable("The site's answer was broken or cut off. Try again later.") from None
