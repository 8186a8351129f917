"""`thoughtkeep repo`: a repository's memory, from a terminal."""

import json
from pathlib import Path
from typing import Any

import click

from thoughtkeep.cli.bridge import files
from thoughtkeep.cli.bridge.checkout import Checkout, find_checkout, repository_meant
from thoughtkeep.cli.bridge.intake import AutomaticIntake
from thoughtkeep.cli.client import call, connect, printable

TYPE = click.Choice(["observation", "insight", "procedure", "heuristic"], case_sensitive=False)
DRY_RUN = "That was a dry run: nothing was changed."
tags_option = click.option("--tag", "tags", multiple=True, help="May be given more than once.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Only say what would change.")
output_option = click.option("--output", type=click.Path(path_type=Path), help="A file, in place of stdout.")
repo_option = click.option("--repo", help="Its name. By default the git remote here, or else the folder.")


def _call(method: str, path: str, body: Any = None, **params: Any) -> Any:
    checkout: Checkout = click.get_current_context().obj
    return call(method, f"/api/repos/{path}", body, repo=checkout.name, **params)


def _say(text: str) -> None:
    click.echo(printable(text))


def _show_memory(memory: dict[str, Any]) -> None:
    state = "forgotten" if memory["forgotten_at"] else "superseded" if memory["superseded_by"] else None
    facts = [memory["id"], memory["type"], memory.get("layer"), state, memory.get("warning")]
    click.secho(printable("  ".join(filter(None, facts))), dim=True)
    _say("  " + memory["content"].replace("\n", "\n  "))


def _show_report(report: dict[str, Any], *counts: str) -> None:
    _say(", ".join(f"{report[name]} {name}" for name in counts))
    if report.get("dry_run"):
        _say(DRY_RUN)
    for error in report["errors"]:
        click.secho(printable(error), fg="red", err=True)


def _show_run(run: dict[str, Any]) -> None:
    lines = [
        f"{step['name']}: {count} {name}".replace("_", " ")
        for step in run["steps"]
        for name, count in step["counts"].items()
        if count
    ]
    _say("\n".join(lines) or "There was nothing to do.")
    if run["dry_run"]:
        _say(DRY_RUN)


def _deliver(exported: dict[str, Any], output: Path | None) -> None:
    if output:
        files.write_export(output, exported["content"])
        _say(f"Wrote {exported['memories']} memories to {output}.")
    else:
        _say(exported["content"])


@click.group("repo")
@repo_option
@click.pass_context
def command(ctx: click.Context, repo: str | None) -> None:
    """Work with the memory of the repository that you are in."""
    ctx.obj = find_checkout(Path.cwd(), repo)


@command.command("list")
def list_repositories() -> None:
    """List your repositories."""
    for each in call("GET", "/api/repos")["items"]:
        _say(f"{sum(each['counts'].values()):>7}  {each['name']}")


@command.command()
@click.option("--max-tokens", type=int)
@click.pass_obj
def context(checkout: Checkout, max_tokens: int | None) -> None:
    """Print what an agent reads first."""
    # Under another repository's name, the files here are not that one's.
    if checkout == find_checkout(Path.cwd()):
        with connect() as client:
            AutomaticIntake(client, checkout).catch_up()
    _say(_call("GET", "context", max_tokens=max_tokens)["text"])


@command.command()
@click.argument("query", nargs=-1, required=True)
@click.option("--type", type=TYPE)
@tags_option
@click.option("--limit", type=int)
@click.option("--include-expired", is_flag=True)
@click.option("--cross-repo", is_flag=True, help="Search your other repositories too.")
def recall(query: tuple[str, ...], **fields: Any) -> None:
    """Search its memories."""
    found = _call("POST", "recall", {"query": " ".join(query), **fields})
    for warning in found["degraded"] + ["Nothing found."] * (not found["results"]):
        click.secho(warning, fg="yellow", err=True)
    for memory in found["results"]:
        _show_memory(memory)


@command.command()
@click.argument("content", nargs=-1, required=True)
@click.option("--type", type=TYPE, default="observation", show_default=True)
@tags_option
@click.option("--importance", type=float)
@click.option("--supersedes", metavar="ID")
@click.option("--forget-after", metavar="TIME")
@click.option("--agent", is_flag=True, help="As an agent's: the noise gate applies, and it can expire.")
def store(content: tuple[str, ...], agent: bool, **fields: Any) -> None:
    """Store a memory of your own, which never expires or is folded unasked."""
    own = {} if agent else {"author": "user", "provenance": "user_stated"}
    stored = _call("POST", "memories", {"content": " ".join(content), **own, **fields})
    _say(stored["id"])
    if stored["note"]:
        click.echo(stored["note"], err=True)


@command.command()
@click.argument("id", type=click.UUID)
@click.option("--used/--unused", default=True, help="Whether it helped.")
def feedback(id: object, used: bool) -> None:
    """Say whether a memory was of use."""
    standing = _call("POST", f"memories/{id}/feedback", {"used": used})
    _say(f"importance {standing['importance']}, confidence {standing['confidence']}")


@command.command()
@click.argument("id", type=click.UUID)
@click.option("--reason")
def forget(id: object, reason: str | None) -> None:
    """Move a memory to the trash."""
    _show_memory(_call("POST", f"memories/{id}/forget", {"reason": reason}))


@command.command()
@click.argument("id", type=click.UUID)
def history(id: object) -> None:
    """Show what a memory replaced, and what replaced it."""
    for memory in _call("GET", f"memories/{id}/history")["chain"]:
        _show_memory(memory)


@command.command()
@click.argument("path", required=False, type=click.Path(exists=True, resolve_path=True))
@click.option("--pattern", default="*.md", show_default=True)
@click.option("--recursive/--no-recursive", default=True)
@click.option("--importance", type=float)
@tags_option
@dry_run_option
@click.pass_obj
def intake(checkout: Checkout, /, path: str | None, pattern: str, recursive: bool, **fields: Any) -> None:
    """Take in the project's own files, or those under PATH."""
    report = _call("POST", "intake", files.intake_content(checkout.root, path, pattern, recursive) | fields)
    for section in report["sections"]:
        _say(section)
    _show_report(report, "added", "superseded", "retired", "unchanged")


@command.command()
@click.argument("relation")
@click.argument("target_repo")
@click.option("--memory", "target_memory_id", metavar="ID", help="Link to this memory alone.")
@click.pass_obj
def link(checkout: Checkout, /, target_repo: str, **fields: Any) -> None:
    """Link to another repository: depends-on, uses-library, forked-from, related, and so on."""
    made = _call("POST", "links", {"target_repo": repository_meant(checkout, target_repo), **fields})
    _say(f"{checkout.name} {made['relation']} {made['target']['name']}")


@command.command()
@dry_run_option
def consolidate(dry_run: bool) -> None:
    """Draw insights from related observations."""
    _show_run(_call("POST", "consolidate", {"dry_run": dry_run}))


@command.command()
@dry_run_option
def maintenance(dry_run: bool) -> None:
    """Expire what is past its time, and fold near-duplicates."""
    _show_run(_call("POST", "maintenance", {"dry_run": dry_run}))


@command.command()
@output_option
def export(output: Path | None) -> None:
    """Export its memories as Markdown."""
    _deliver(_call("GET", "export"), output)


@command.command("pack-export")
@click.argument("pack_id")
@click.option("--name")
@click.option("--version")
@click.option("--author")
@click.option("--description")
@click.option("--type", "types", type=TYPE, multiple=True, help="By default all but observations.")
@tags_option
@output_option
def pack_export(output: Path | None, **fields: Any) -> None:
    """Make an .eidet pack of its memories."""
    _deliver(_call("POST", "packs/export", fields), output)


@command.command("pack-import")
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--as-own", is_flag=True, help="Make them its own, writable memories.")
def pack_import(path: Path, as_own: bool) -> None:
    """Mount an .eidet pack as a read-only layer."""
    content = files.read_text(path, files.MAX_PACK_BYTES)
    _show_report(
        _call("POST", "packs", {"content": content, "as_own": as_own}), "imported", "skipped", "removed"
    )


@command.command()
@click.pass_obj
def layers(checkout: Checkout) -> None:
    """List its layers."""
    for layer in call("GET", "/api/layers", space=f"repo:{checkout.name}")["items"]:
        _say(f"{layer['kind']:<7} {layer['space']['name']}")


@command.command()
@click.argument("layer")
@click.pass_obj
def mount(checkout: Checkout, layer: str) -> None:
    """Read another space, or a pack, along with it."""
    _call("PATCH", "settings", {})  # A repository that holds nothing yet has no space to mount on.
    call("POST", "/api/layers", {"space": f"repo:{checkout.name}", "layer": layer})
    _say(f"{checkout.name} now reads {layer}.")


@command.command()
@click.argument("layer")
@click.pass_obj
def unmount(checkout: Checkout, layer: str) -> None:
    """Stop reading a layer."""
    call("DELETE", "/api/layers", space=f"repo:{checkout.name}", layer=layer)


@command.command()
@click.option("--context-tokens", type=int)
@click.option("--automatic-intake/--no-automatic-intake", default=None)
@click.option("--duplicate-threshold", type=float)
def settings(**fields: Any) -> None:
    """Show its settings, after changing any that are given."""
    changing = any(value is not None for value in fields.values())
    _say(json.dumps(_call("PATCH", "settings", fields) if changing else _call("GET", "settings"), indent=2))
