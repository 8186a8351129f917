"""Two tabs edit one project, milestone or repository."""


async def cross(user, path, first, other, base):
    """Gives what stands after a second tab has saved one other field, and was refused the same one."""
    assert (await user.client.patch(path, json=first | {"base": base})).is_success
    name = next(iter(first))
    refused = await user.client.patch(path, json={name: other.pop(name), "base": base})
    assert (refused.status_code, refused.json()["code"]) == (409, "stale_version")
    return await user.call("PATCH", path, base | other | {"base": base})


async def test_a_project_and_a_milestone_keep_what_the_other_tab_saved(user):
    path = f"/api/projects/{(await user.call('POST', '/api/projects', {'label': 'Shed'}))['id']}"
    milestone = await user.call("POST", f"{path}/milestones", {"label": "Shed"})
    for each in (path, f"{path}/milestones/{milestone['id']}"):
        other, base = {"label": "Hut", "target_date": "2099-05-01"}, {"label": "Shed", "target_date": None}
        saved = await cross(user, each, {"label": "Barn"}, other, base)
        assert (saved["label"], saved["target_date"]) == ("Barn", "2099-05-01")


async def test_a_repositorys_settings_keep_what_the_other_tab_saved(user):
    saved = await cross(
        user,
        "/api/repos/settings?repo=acme/shop",
        {"context_tokens": 900},
        {"context_tokens": 300, "automatic_intake": False},
        {"context_tokens": 600, "automatic_intake": True},
    )
    assert (saved["context_tokens"], saved["automatic_intake"]) == (900, False)


async def test_a_second_project_of_one_name_does_not_move_the_firsts_date(user):
    first = await user.call("POST", "/api/projects", {"label": "Shed", "target_date": "2099-05-01"})
    refused = await user.client.post("/api/projects", json={"label": "shed", "target_date": "2099-06-01"})
    assert (refused.status_code, refused.json()["code"]) == (409, "name_taken")
    for again in ({}, {"target_date": "2099-05-01"}):
        found = await user.call("POST", "/api/projects", {"label": "Shed"} | again)
        assert (found["id"], found["target_date"]) == (first["id"], "2099-05-01")
