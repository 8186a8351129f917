"""Real clients of OpenAI's format, pointed at `/v1`."""

import json
import subprocess
import sys
from pathlib import Path

import click

from evals.agents.model import Call, Step, scripted_model
from evals.user import User

CLIENTS = {"llm": "llm==0.36", "openai-agents": "openai-agents==0.24.0"}
PATIENCE_SECONDS = 300
KEY = "The spare key is under the blue flower pot"
TOLD = "I'm vegetarian."
ANSWER = "Look under the pot."

_AGENT = """
import asyncio, os, sys
from agents import Agent, OpenAIChatCompletionsModel, Runner, set_tracing_disabled
from agents.mcp import MCPServerStreamableHttp
from openai import AsyncOpenAI

async def main(url, key):
    set_tracing_disabled(True)
    model = OpenAIChatCompletionsModel("any", AsyncOpenAI(base_url=f"{url}/v1"))
    address = {"url": f"{url}/api/mcp", "headers": {"Authorization": f"Bearer {key}"}}
    async with MCPServerStreamableHttp(address, client_session_timeout_seconds=60) as tools:
        run = Runner.run_streamed(Agent(name="Helper", model=model, mcp_servers=[tools]), sys.argv[1])
        async for _ in run.stream_events():
            pass
    print(run.final_output)

asyncio.run(main(os.environ["URL"], os.environ["OPENAI_API_KEY"]))
"""


def install_clients(venv: Path) -> None:
    uv = (sys.executable, "-m", "uv")
    subprocess.run([*uv, "venv", "--allow-existing", "--python", sys.executable, venv], check=True)
    subprocess.run([*uv, "pip", "install", "--python", venv, *CLIENTS.values()], check=True)


def try_client(name: str, venv: Path, home: Path, user: User) -> dict[str, bool]:
    url = str(user.client.base_url).rstrip("/")
    env = {"HOME": str(home), "LLM_USER_PATH": str(home), "URL": url, "OPENAI_API_KEY": user.api_key}
    home.mkdir()
    if name == "llm":
        entry = {"model_id": "memory", "model_name": "any", "api_base": f"{url}/v1", "supports_tools": True}
        (home / "extra-openai-models.yaml").write_text(json.dumps([entry | {"api_key_name": "memory"}]))
        (home / "keys.json").write_text(json.dumps({"memory": user.api_key}))
        command = [str(venv / "bin/llm"), "--model", "memory", "--tool", "llm_time"]
        call, result = Call("llm_time", {}), "utc_time"
    else:
        command = [str(venv / "bin/python"), "-c", _AGENT]
        call, result = Call("retrieve_thoughts", {"query": "spare key"}), "createdAt"

    def run(prompt: str) -> subprocess.CompletedProcess[str]:
        given = {"env": env, "cwd": home, "stdin": subprocess.DEVNULL, "timeout": PATIENCE_SECONDS}
        return subprocess.run([*command, prompt], capture_output=True, text=True, **given)

    checks = {"with no LLM, it shows why": "No LLM is set" in run("Hello").stderr}
    user.capture(KEY)
    user.drain()
    with scripted_model() as model:

        def converse(prompt: str, *steps: Step) -> tuple[str, list[str]]:
            model.steps, model.requests = list(steps), []
            if (done := run(prompt)).returncode:
                raise click.ClickException(f"{name} failed:\n{done.stderr[-2000:]}")
            return done.stdout, model.requests

        user.call("PUT", "/api/llm", {"url": f"{model.url}/v1", "model": "scripted", "purposes": ["chat"]})
        printed, sent = converse(f"{TOLD} Where is the spare key?", call, ANSWER)
        user.drain()
        kept = [each["text"] for each in user.call("GET", "/api/thoughts")["items"]]
        return checks | {
            "a streamed tool call and the answer pass": result in sent[-1] and ANSWER in printed,
            "the model is told the memory": KEY in sent[0],
            "what lasts is kept once": kept == [TOLD, KEY],
            "the next conversation has the profile": TOLD in converse("Name a prime number")[1][0],
        }
