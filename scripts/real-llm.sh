#!/usr/bin/env bash
# Tries the LLM gateway and the chat against a real llama-server: the one on PATH, or the one given.
set -euo pipefail
server=$(realpath "$(command -v "${1:-llama-server}")")
cd "$(dirname "$0")/.."
. scripts/dev-env.sh

uv pip install --quiet --python "$venv" gguf
python -m evals.real_llm "$server"
