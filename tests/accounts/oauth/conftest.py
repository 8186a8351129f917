import pytest

from tests.accounts.oauth.app import App
from tests.users import http_client
from thoughtkeep.accounts.sessions import open_session


@pytest.fixture
async def app(server, user, admin_db):
    """A registered public client, and `user`'s browser."""
    await admin_db.execute("DELETE FROM allowance")
    async with http_client(server.url) as http, http_client(server.url) as browser:
        browser.cookies.set("tk_session", await open_session(user.tenant, "tests"))
        app = App(http, browser, server.url)
        await app.register()
        yield app
