#!/usr/bin/env bash
# Tries each use of an LLM against a real llama-server (on PATH, or the first argument) and a GGUF model (optional).
set -euo pipefail
server=$(realpath "$(command -v "${1:-llama-server}")")
model=${2:+$(realpath "$2")}
cd "$(dirname "$0")/.."
. scripts/dev-env.sh

uv pip install --quiet --python "$venv" gguf
python -m evals.real_llm "$server" ${model:+"$model"}
