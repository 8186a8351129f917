#!/usr/bin/env bash
# Pins pyproject.toml's dependencies, with no download addresses. Pass --upgrade to move the pins.
set -euo pipefail
cd "$(dirname "$0")/.."

compile=(uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate)
"${compile[@]}" pyproject.toml --extra dev --output-file requirements-dev.lock "$@"
"${compile[@]}" pyproject.toml --constraints requirements-dev.lock --output-file requirements.lock "$@"
"${compile[@]}" --constraints requirements-dev.lock --output-file requirements-client.lock --group client "$@"
