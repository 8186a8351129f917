"""Real Chromium. A script error or a breach of the content security policy fails the test."""

import shutil

import pytest
from axe_playwright_python.async_playwright import Axe
from playwright.async_api import async_playwright, expect

from thoughtkeep.accounts.sessions import open_session

PATIENCE_MS = 30_000
DISABLED_FEATURES = [
    # Chromium renders these unseen pages for every context, at five times the cost of the context itself.
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup"),
    # The flag replaces Playwright's own. These of its features keep the browser from calling out,
    *("AimEnabled", "LensOverlay", "MediaRouter", "NetworkTimeServiceQuerying", "OptimizationHints"),
    "PreconnectToSearch",
    # and these keep navigation as Playwright expects it.
    *("AvoidCorsURLLoaderRestartOnRedirect", "AvoidUnnecessaryBeforeUnloadCheckSync", "PaintHolding"),
    *("HttpsFirstBalancedModeAutoEnable", "HttpsUpgrades", "ThirdPartyStoragePartitioning"),
    *("DestroyProfileOnBrowserClose", "SuppressFullscreenFromUnfocusedView"),
]
FLAGS = [
    f"--disable-features={','.join(DISABLED_FEATURES)}",
    *("--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"),
    # A name for loopback that is no secure context, as on a home network.
    "--host-resolver-rules=MAP thoughtkeep.local 127.0.0.1",
    "--no-proxy-server",
    # A microphone that beeps, and needs no permission.
    *("--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"),
]

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="session")
async def browser():
    # With no Chromium on PATH, Playwright looks for the one from `playwright install chromium`.
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        yield browser
        await browser.close()


@pytest.fixture
async def new_page(browser, server):
    """Opens a browser of its own: `await new_page(user, **context_options)`, signed out with no user."""
    contexts, faults = [], []

    async def open_page(user=None, **options):
        context = await browser.new_context(**{"base_url": server.url, "service_workers": "block", **options})
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda error: faults.append(str(error.error)))
        context.on(
            "console", lambda line: "Content Security Policy" in line.text and faults.append(line.text)
        )
        if user:
            cookies = {
                "tk_session": await open_session(user.tenant, "tests"),
                "tk_account": str(user.tenant.id),
            }
            url = options.get("base_url", server.url)
            await context.add_cookies(
                [{"name": name, "value": cookies[name], "url": url} for name in cookies]
            )
        return await context.new_page()

    yield open_page
    for context in contexts:
        await context.close()
    assert faults == []


@pytest.fixture
async def page(new_page, user):
    """A page that is signed in as `user`."""
    return await new_page(user)


@pytest.fixture
def check_accessibility():
    """`await check_accessibility(page)` fails on what axe-core finds serious or critical."""

    async def check(page):
        violations = (await Axe().run(page)).response["violations"]
        serious = [
            f"{page.url} {each['id']}: {node['html']} {node['failureSummary']}"
            for each in violations
            for node in each["nodes"]
            if each["impact"] in ("serious", "critical")
        ]
        assert not serious, "\n".join(serious)

    return check
