WAYS = ("I prefer small commits.", "No emoji in commit messages.", "Keep your answers short.")
PRIVATE = (
    "I am allergic to peanuts.",
    "I prefer linen shirts and dark colours.",
    "Mum's operation is on Friday.",
    "My salary is 61,000 a year.",
    "Write the letter to the landlord.",
)


async def context(caller, repo, **query):
    return await caller.call("GET", "/api/repos/context", repo=repo, **query)


async def test_ways_of_working_reach_every_repository_and_nothing_else_personal_does(user):
    ids = {text: (await user.capture(text))["id"] for text in (*WAYS, *PRIVATE)}
    await user.capture("Never use bullet points with me.", space="diary")
    await user.capture("Run the migrations before the worker.", space="repo:acme/shop", author="agent")
    await user.settled()
    for repo in ("acme/shop", "acme/new"):
        lines = (await context(user, repo))["text"].splitlines()
        assert {each for each in lines if each.startswith("[User]")} == {f"[User] {text}" for text in WAYS}
    assert (await context(user, "acme/shop", max_tokens=40))["tokens"] <= 40
    assert "[User]" not in (await context(await user.with_key(spaces=["acme/shop"]), "acme/shop"))["text"]
    await user.call("DELETE", f"/api/thoughts/{ids[WAYS[0]]}")
    assert "small commits" not in (await context(user, "acme/shop"))["text"]
