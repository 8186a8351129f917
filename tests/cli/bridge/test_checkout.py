import subprocess

import pytest

from thoughtkeep.cli.bridge.checkout import find_checkout, remote_name, repository_meant
from thoughtkeep.cli.bridge.files import intake_content, write_export
from thoughtkeep.core.errors import Conflict, Invalid


def git(folder, *arguments):
    identity = ["-c", "user.name=Ana", "-c", "user.email=ana@example.com"]
    subprocess.run(["git", *identity, "-C", folder, *arguments], check=True, capture_output=True)


@pytest.mark.parametrize(
    "url",
    [
        "git@github.com:Acme/Shop.git",
        "https://github.com/acme/shop",
        "https://ana:hunter2@github.com/acme/shop.git/",
        "ssh://git@ssh.github.com:443/acme/shop.git",
    ],
)
def test_every_form_of_a_remote_gives_one_name(url):
    assert remote_name(url) == "github.com/acme/shop"


def test_azures_two_addresses_give_one_name():
    assert remote_name("git@ssh.dev.azure.com:v3/o/p/r") == remote_name("https://o@dev.azure.com/o/p/_git/r")


def test_clones_worktrees_and_subfolders_give_one_name(tmp_path):
    first = tmp_path / "shop"
    (first / "src").mkdir(parents=True)
    assert find_checkout(first).name == "shop"
    git(first, "init")
    git(first, "commit", "--allow-empty", "-m", "Start")
    git(first, "worktree", "add", "../feature")
    git(tmp_path, "clone", "shop", "copy")
    folders = [first / "src", tmp_path / "feature", tmp_path / "copy"]
    assert {find_checkout(folder).name for folder in folders} == {"shop"}

    git(first, "remote", "add", "origin", "git@example.com:acme/shop.git")
    assert {find_checkout(folder).name for folder in folders} == {"example.com/acme/shop"}
    assert find_checkout(first / "src").root == first


def test_intake_honours_gitignore_and_follows_no_link(tmp_path):
    root = tmp_path / "shop"
    names = "README.md AGENTS.md x.md src/App/App.csproj bin/A.csproj docs/a.md docs/draft.md docs/keep/b.md"
    for name in names.split():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("words")
    (root / ".gitignore").write_text("no pattern\\\n!\n[z-a]\nbin/\nAGENTS.md\ndraft.md\n")
    (tmp_path / "private").write_text("private")
    (root / "CLAUDE.md").symlink_to(tmp_path / "private")

    assert list(intake_content(root)["content"]) == ["README.md", "src/App/App.csproj"]
    assert list(intake_content(root, "docs")["content"]) == ["docs/a.md", "docs/keep/b.md"]
    assert list(intake_content(root, "docs", recursive=False)["content"]) == ["docs/a.md"]


def test_an_export_replaces_only_an_earlier_export(tmp_path):
    write_export(tmp_path / "out/memory.md", "# Memories of shop\nold")
    write_export(tmp_path / "out/memory.md", "# Memories of shop\nnew")
    (tmp_path / "README.md").write_text("Mine")
    with pytest.raises(Conflict):
        write_export(tmp_path / "README.md", "# Memories of shop")
    assert (tmp_path / "README.md").read_text() == "Mine"
    assert (tmp_path / "out/memory.md").read_text().endswith("new")
    with pytest.raises(Conflict):
        write_export(tmp_path / "out", "# Memories of shop")
    with pytest.raises(Invalid, match="Cannot write"):
        write_export(tmp_path / "README.md/memory.md", "# Memories of shop")


@pytest.mark.parametrize("target", ["../lib", "git@example.com:Acme/Lib.git", "example.com/acme/lib"])
def test_another_repository_is_meant_by_its_path_its_remote_or_its_name(tmp_path, target):
    git(tmp_path, "init", "shop")
    git(tmp_path, "init", "lib")
    git(tmp_path / "lib", "remote", "add", "origin", "https://example.com/acme/lib")
    assert repository_meant(find_checkout(tmp_path / "shop"), target) == "example.com/acme/lib"
