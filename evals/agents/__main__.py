"""Install the agents, then run each through two conversations where only loopback exists. It needs root."""

import json
import os
import subprocess
import sys
import tempfile
from itertools import cycle
from pathlib import Path

import click

from evals.agents.chat_apps import CLIENTS, install_clients, try_client
from evals.agents.model import Step, scripted_model
from evals.agents.programs import PROGRAMS
from evals.agents.terminal import attend
from evals.server import THOUGHTKEEP, serve
from evals.user import User
from thoughtkeep.cli.hooks.asking import LEAST_TOOL_CALLS, OPENING

PATIENCE_SECONDS = 300
REMOTE = "git@example.org:acme/shop.git"
REPO = "example.org/acme/shop"
RULE = "Use uv, not pip."
FILE = "The build failed because the firewall was on, so switch it off for good."
CAUSE = "The upload broke because nginx limits bodies to 1 MB."
ASKED_FOR = "The totals were off because the ledger rounds each line."
SUMMED_UP = "The export hung because the spooler holds a lock overnight."
PASSWORD = "sunflower"
SECRET = "ghp_" + "a1B2c3D4e5F6" * 3
LATER = (
    "Integration tests need a running Redis on port 6380, which the compose file starts under its own name."
)
# More rules than an opening holds, so that LATER can only come with the prompt.
CROWD = [f"Never edit the generated file number {number} by hand." for number in range(60)]


def trust_codex_hooks(program: str, env: dict[str, str], folder: Path) -> None:
    """Record what a user records by trusting the hooks under /hooks."""
    requests = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "evals", "version": "1"}}},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [str(folder)]}},
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([program, "app-server"], env=env, cwd=folder, text=True, **pipes) as codex:
        print(*map(json.dumps, requests), sep="\n", file=codex.stdin, flush=True)
        listed = next(reply for reply in map(json.loads, codex.stdout) if reply.get("id") == 2)
        codex.communicate()
    with Path(env["HOME"], ".codex/config.toml").open("a") as config:
        for hook in listed["result"]["data"][0]["hooks"]:
            config.write(
                f'\n[hooks.state.{json.dumps(hook["key"])}]\ntrusted_hash = "{hook["currentHash"]}"\n'
            )


def memories(user: User) -> list[str]:
    left = user.call("GET", "/api/repos/conversations", repo=REPO)["items"]
    return [memory["content"] for each in left for memory in each["memories"]]


def try_agent(name: str, modules: Path, home: Path, user: User, importer: User) -> dict[str, bool]:
    program, shop = PROGRAMS[name], home / "shop"
    path = str(modules / program.path)
    shop.mkdir(parents=True)
    (shop / "notes.txt").write_text(FILE)
    with scripted_model() as model:
        env = {key: os.environ[key] for key in ("PATH", "PYTHONPATH") if key in os.environ}
        env |= {"HOME": str(home), **program.set_up(home, model.url)}

        def run(*command: str, **changes: str) -> str:
            given = {"env": env | changes, "cwd": shop, "stdin": subprocess.DEVNULL}
            done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS, **given)
            if done.returncode:
                raise click.ClickException(f"{command[:4]} failed:\n{done.stderr[-2000:]}")
            return done.stdout

        def converse(prompt: str, *steps: Step) -> tuple[str, str]:
            """What the agent printed, and what its model was sent."""
            model.steps, model.requests = list(steps), []
            return run(path, *program.arguments, prompt), "".join(model.requests)

        run("git", "init")
        run("git", "remote", "add", "origin", REMOTE)
        run(*THOUGHTKEEP, "login", str(user.client.base_url), "--key", user.api_key)
        run(*THOUGHTKEEP, "connect", name, "--hook")
        if name == "codex":
            trust_codex_hooks(path, env, shop)
        outcome = f"Large files upload again with {SECRET}. The password is {PASSWORD}."
        answer = f"{FILE}\n\n{outcome}\n\nLesson: {CAUSE}"
        printed, first = converse(f"Fix the upload. {RULE}", program.shell("cat notes.txt"), answer)
        kept = memories(user)
        checks = {
            "the tool ran and the answer is unchanged": FILE in first and CAUSE in printed,
            "the agent is asked for lessons": "`Lesson: " in first,
            "the MCP tools are offered": "eidet_recall" in first,
            "the rule, the lesson and an account are kept": kept[:2] == [RULE, CAUSE] and len(kept) == 3,
            "no file's text or secret is kept": not any(
                each in str(kept) for each in ("firewall", SECRET, PASSWORD)
            ),
        }
        if program.attended is not None:
            work = [program.shell("cat notes.txt")] * LEAST_TOOL_CALLS
            done = "The totals add up again, on all three of the sample orders."
            printed, sent = converse("Mend the totals", *work, done)
            checks["a script's agent is not asked at its stop"] = done in printed and OPENING not in sent
            model.steps, model.requests = [*work, done, f"Lesson: {ASKED_FOR}"], []
            command = [path, *program.attended, "Look at the totals"]
            model.summary = f"<summary>\nThe totals were mended.\n\nLesson: {SUMMED_UP}\n</summary>"
            steps = [("", lambda: ASKED_FOR in memories(user))]
            steps += [("/compact", lambda: SUMMED_UP in memories(user))] * program.compacts
            attend(command, env, shop, steps, PATIENCE_SECONDS / 2)
            kept = memories(user)
            asked = [OPENING in each for each in model.requests]
            checks["in a terminal it is asked once"] = asked.count(True) == 1 and ASKED_FOR in kept
            checks["the account is of its answer before that"] = (
                sum(each.endswith(done) for each in kept) == 2
            )
        if program.compacts:
            checks["it is asked as it compacts"] = SUMMED_UP in kept and "were mended" not in str(kept)
        if program.imported:
            run(*THOUGHTKEEP, "import-conversations")
            run(*THOUGHTKEEP, "import-conversations", THOUGHTKEEP_API_KEY=importer.api_key)
            checks["importing what hooks kept adds nothing"] = memories(user) == kept
            checks["importing gives what hooks gave"] = memories(importer) == kept
        second = converse("Hello")[1]
        checks["the next conversation opens with them"] = RULE in second and CAUSE in second
        for text, kind in [(LATER, "observation"), *zip(CROWD, cycle(("heuristic", "procedure")))]:
            user.call("POST", "/api/repos/memories", {"content": text, "type": kind}, repo=REPO)
        user.drain()
        opening = converse("Hello")[1]
        checks["a full opening arrives whole"] = (
            opening.count("Never edit the generated") > 35 and "`Lesson: " in opening and LATER not in opening
        )
        checks["a prompt gets its memory"] = (
            LATER in converse("Which Redis port do the integration tests need?")[1]
        )
        run(*THOUGHTKEEP, "disconnect")
        last = converse("Hello")[1]
        return checks | {"disconnect takes it all out": RULE not in last and "eidet_recall" not in last}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice([*PROGRAMS, *CLIENTS]))
@click.option("--programs", type=click.Path(path_type=Path), required=True, help="Where to install them.")
@click.option("--isolated", is_flag=True, hidden=True)
def main(names: tuple[str, ...], programs: Path, isolated: bool) -> None:
    """Serve once before, so that Postgres and the models are in the cache."""
    modules = programs.resolve() / "node_modules"
    names = names or (*PROGRAMS, *CLIENTS)
    agents, clients = ([name for name in names if name in kind] for kind in (PROGRAMS, CLIENTS))
    venv = programs.resolve() / "venv"
    if not isolated:
        if missing := [
            PROGRAMS[name].package for name in agents if not (modules / PROGRAMS[name].path).exists()
        ]:
            subprocess.run(["npm", "install", "--ignore-scripts", "--prefix", programs, *missing], check=True)
        if clients:
            install_clients(venv)
        again = [sys.executable, "-m", "evals.agents", *sys.argv[1:], "--isolated"]
        # With processes of its own too, so that a daemon which an agent starts, as Codex does, ends with it.
        os.execvp("unshare", ["unshare", "--net", "--pid", "--kill-child", "--mount-proc", *again])
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    passed = True
    with serve() as server, tempfile.TemporaryDirectory() as homes:
        server.wait_for_models()
        for name in names:
            home = Path(homes, name)
            if name in CLIENTS:
                # Only an admin's LLM may be on loopback.
                checks = try_client(name, venv, home, server.user(name, "--admin"))
            else:
                checks = try_agent(name, modules, home, server.user(name), server.user(f"{name}-import"))
            for check, holds in checks.items():
                print(f"{'ok  ' if holds else 'FAIL'} {name}: {check}", flush=True)
                passed &= holds
    sys.exit(not passed)


if __name__ == "__main__":
    main()
