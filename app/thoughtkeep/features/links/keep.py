"""Keep a link, or ask for the page of one that a thought mentions. No fetch stands before its storage."""

import re
from contextlib import suppress
from uuid import UUID

from thoughtkeep.core.errors import Conflict, Invalid, Problem
from thoughtkeep.core.fields import Input, Name
from thoughtkeep.core.jobs.kinds import Job
from thoughtkeep.core.jobs.queue import enqueue
from thoughtkeep.core.outbound import UrlRefused, parse_url
from thoughtkeep.core.tenant import Scope, Tenant
from thoughtkeep.language.addresses import split_at_addresses
from thoughtkeep.memory.capture.gates import check_writable
from thoughtkeep.memory.capture.store import CapturedThought, store
from thoughtkeep.memory.capture.write import capture, prepare_many
from thoughtkeep.memory.thoughts.labels import set_link
from thoughtkeep.memory.thoughts.progress import mark_undone
from thoughtkeep.memory.thoughts.read import load_thought, lock_thought, open_thought
from thoughtkeep.memory.thoughts.schemas import Draft, FullDraft, LinkInfo, Thought


class NewLink(Draft):
    """A link to keep."""

    url: str
    text: str = ""
    """Your own words about it."""
    title: Name | None = None
    """What the page is called, in case it cannot be fetched. It makes no task."""


class Written(Draft):
    """What the capture page saves, with the link that another app shared into it."""

    url: str | None = None
    title: Name | None = None


class Fetch(Input):
    url: str | None = None
    """Which of the thought's addresses. It may be left out if there is only one."""
    replace: bool = False
    """Fetch a page that is already kept, and give up that copy if it succeeds."""


async def keep_link(tenant: Tenant, new: NewLink) -> CapturedThought:
    """Make a thought of a link, and queue its fetch. On return it is committed."""
    tenant.require(Scope.WRITE)
    url = new.url.strip()
    parse_url(url)
    draft = FullDraft.model_construct(**{name: value for name, value in new if name != "url"})
    draft.text = new.text if url in new.text else f"{new.text.rstrip()}\n{url}".lstrip()
    draft.link = LinkInfo(url=url)
    (prepared,) = await prepare_many(tenant, [draft])
    if isinstance(prepared, Problem):
        raise prepared
    async with tenant.transaction() as db:
        (outcome,) = await store(db, tenant, [prepared])
        if isinstance(outcome, Problem):
            raise outcome
        if outcome.created:
            await enqueue(db, Job.FETCH_LINK, [outcome.thought.id])
    return outcome


async def keep_written(tenant: Tenant, written: Written) -> CapturedThought:
    """A link, if it is only an address or still holds the one that was shared. Otherwise a thought."""
    fields = {name: getattr(written, name) for name in Draft.model_fields}
    url = written.url if written.url and written.url in written.text else written.text.strip()
    if not re.search(r"\s", url):
        link = NewLink.model_construct(**fields, url=url)
        # The title stood in the box, but it is the page's word and not the user's.
        if (title := written.title) and url not in title and title in link.text:
            link.title, link.text = title, link.text.replace(title, "", 1).strip()
        with suppress(UrlRefused):
            return await keep_link(tenant, link)
    return await capture(tenant, Draft.model_construct(**fields))


async def ask_for_page(tenant: Tenant, thought_id: UUID, asked: Fetch) -> Thought:
    """Queue a fetch, and give the thought that will hold the page: this one, or a new link beside it."""
    tenant.require(Scope.WRITE)
    tenant.require(Scope.READ)  # The reply holds the thought.
    async with tenant.transaction() as db:
        row = await lock_thought(db, thought_id)
        check_writable(row.space_kind)
        thought = open_thought(tenant, row)
        url = _chosen(thought, asked.url)
        parse_url(url)
        if thought.link.url == url if thought.link else thought.form == "thought":
            if thought.link and thought.link.fetched_at and not asked.replace:
                raise Conflict(
                    "That page is already kept. Send `replace` to give up this copy for a new one.",
                    code="already_fetched",
                )
            link = (thought.link or LinkInfo(url=url)).model_copy(
                update={"state": "fetching", "problem": None}
            )
            await set_link(db, tenant, thought_id, link)
            await mark_undone(db, "embedded_version", [thought_id])
            await enqueue(db, Job.FETCH_LINK, [thought_id])
            return await load_thought(db, tenant, thought_id)
    return (await keep_link(tenant, NewLink(url=url, space=thought.space))).thought


def _chosen(thought: Thought, url: str | None) -> str:
    own = [thought.link.url] if thought.link else []
    mentioned = list({piece for piece, is_address in split_at_addresses(thought.text) if is_address})
    if url is None and len(choices := own or mentioned) == 1:
        return choices[0]
    if url is not None and (url in own or url in mentioned):
        return url
    raise Invalid("url: give one of the web addresses in the thought's text.", code="no_such_address")
