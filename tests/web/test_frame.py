"""What every page shares."""

from playwright.async_api import expect


async def test_a_missing_page_is_a_page(page, check_accessibility):
    response = await page.goto("/nothing/here")
    assert response.status == 404
    assert "unsafe" not in response.headers["content-security-policy"]
    await expect(page.get_by_role("heading", name="Not found")).to_be_visible()
    await check_accessibility(page)
