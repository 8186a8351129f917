"""Take docs/screenshot.png: Capture, Search and Profile on a phone, from a new server with invented notes."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from io import BytesIO
from pathlib import Path

import httpx2
from PIL import Image, ImageDraw
from playwright.sync_api import Page, sync_playwright

from thoughtkeep.core.folders import default_cache_dir

PICTURE = Path(__file__).parents[1] / "docs/screenshot.png"
COMMAND = (sys.executable, "-m", "thoughtkeep")
EMAIL = "sam@example.org"
WIDTH, HEIGHT, GAP, MARGIN = 420, 560, 35, 20
PATIENCE = 600  # Seconds. The first run downloads the models.
# How many days ago each was written.
NOTES = {
    "I live in Leeds, in a flat on Cardigan Road": 330,
    "allergic to penicillin!!": 300,
    "started at Northwind as a data analyst": 280,
    "I drive a blue Fiesta": 110,
    "moved to York, new place is on Mill Lane": 12,
    "sold the Fiesta, got a used Leaf": 4,
}
TYPED = "dentist thurs 3pm, ask Dr Patel about the crown"


@contextmanager
def new_server(folder: Path) -> Iterator[dict[str, str]]:
    """Yields the environment in which commands find it. Only the cache is shared with a real store."""
    env = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("THOUGHTKEEP_", "DATABASE_"))
    } | {
        "THOUGHTKEEP_CACHE_DIR": os.environ.get("THOUGHTKEEP_CACHE_DIR", str(default_cache_dir())),
        "THOUGHTKEEP_DATA_DIR": str(folder / "data"),
        "XDG_CONFIG_HOME": str(folder / "config"),
    }
    serve = [*COMMAND, "serve", "--port", "0"]
    with subprocess.Popen(serve, env=env, stderr=subprocess.PIPE, text=True) as server:
        try:
            said = ""
            for line in server.stderr or ():
                if "is running at" in (said := said + line):
                    yield env
                    return
            sys.exit(said)
        finally:
            server.terminate()
            server.communicate()


def run(env: dict[str, str], *arguments: str) -> str:
    return subprocess.check_output([*COMMAND, *arguments], env=env, text=True).strip()


def fill(url: str, api_key: str) -> None:
    with httpx2.Client(base_url=url, headers={"Authorization": f"Bearer {api_key}"}, timeout=PATIENCE) as api:
        for text, days in NOTES.items():
            written = (datetime.now(UTC) - timedelta(days=days)).isoformat()
            api.post("/api/thoughts", json={"text": text, "captured_at": written}).raise_for_status()
        deadline = time.monotonic() + PATIENCE
        while (status := api.get("/api/status").json())["pending"] or status["degraded"]:
            if time.monotonic() > deadline:
                sys.exit(f"The server did not settle: {status}")
            time.sleep(1)


def screens(page: Page, link: str) -> Iterator[bytes]:
    page.goto(link)
    page.get_by_label("Password").fill("plum tree in summer")
    page.get_by_role("button", name="Continue").click()
    page.get_by_role("heading", name="Your memory").wait_for()

    page.goto("/capture")
    page.locator("#text").fill(TYPED)
    page.locator("#save").click()
    page.locator("#kept .chip").first.wait_for()
    page.locator("#kept .spinner").wait_for(state="detached")
    yield page.screenshot()

    page.goto("/search?q=where+do+I+live%3F")
    page.locator("#strong .outdated").wait_for()
    page.get_by_role("searchbox").blur()
    yield page.screenshot()

    page.goto("/profile")
    yield page.screenshot()


def side_by_side(shots: list[bytes]) -> Image.Image:
    picture = Image.new("RGB", (len(shots) * (WIDTH + GAP) + GAP, HEIGHT + 2 * MARGIN), "#d7e0d9")
    # Drawn large and shrunk, since Pillow does not smooth its edges.
    corners = Image.new("L", (4 * WIDTH, 4 * HEIGHT))
    ImageDraw.Draw(corners).rounded_rectangle((0, 0, *corners.size), radius=4 * 22, fill=255)
    for place, shot in enumerate(shots):
        picture.paste(Image.open(BytesIO(shot)), (GAP + place * (WIDTH + GAP), MARGIN), corners.reduce(4))
    return picture


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        new_server(Path(folder)) as env,
        sync_playwright() as driver,
    ):
        api_key = json.loads(run(env, "user", "add", EMAIL, "--json"))["api_key"]
        link = run(env, "link", EMAIL)
        url = link.partition("/link/")[0]
        fill(url, api_key)
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page(
            base_url=url,
            viewport={"width": WIDTH, "height": HEIGHT},
            is_mobile=True,
            has_touch=True,
            locale="en-GB",
            timezone_id="Europe/London",
        )
        side_by_side(list(screens(page, link))).save(PICTURE, optimize=True)


if __name__ == "__main__":
    main()
